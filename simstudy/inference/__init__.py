"""Tests and effect estimates for two arms. Each works on many trials at once; one trial is a block of one."""

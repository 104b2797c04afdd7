"""Judging a study's declared claims from its stored results."""

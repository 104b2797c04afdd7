"""The built-in configs: one folder per group."""

"""Survival models and pseudo-outcomes: arrays in, arrays out."""

"""Estimators of individualised treatment rules: arrays in, arrays out."""

"""Measures of prediction accuracy and of fit: arrays in, numbers out."""

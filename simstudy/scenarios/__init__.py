"""Scenarios: how samples are drawn, and what is true of their population."""

"""Adapters that make a method of a function, a survival model, a treatment rule or a two-arm analysis."""

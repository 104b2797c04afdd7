"""Data-generating scenarios, and the truth that follows from them."""

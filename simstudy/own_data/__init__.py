"""Both papers' methods on users' own data."""

"""Making a scenario that resembles a user's own data."""

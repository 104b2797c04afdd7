"""Reading a user's table from a file or DataFrame, as numbers, labels and dates."""

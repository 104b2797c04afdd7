"""What is true in a scenario: the values that estimates are held to, each with a name."""

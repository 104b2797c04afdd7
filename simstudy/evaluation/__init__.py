"""How well a method does over many replicates: bias, precision, coverage and rejection, with Monte Carlo errors."""

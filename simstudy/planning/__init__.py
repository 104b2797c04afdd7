"""Planning a trial: the sample size at which each method reaches a given power."""

"""From a study to tasks, stored results and summaries. The engine knows neither paper."""

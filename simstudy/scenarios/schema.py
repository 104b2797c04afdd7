"""The keys of a scenario's config."""

SCENARIO_KEYS = (
    "name",
    "description",
    "origin",
    "assumptions",
    "parameters",
    "covariates",
    "correlation",
    "treatment",
    "survival",
    "censoring",
    "horizon",
    "scale",
    "rho2",
    "solve",
    "bases",
    "truth",
)

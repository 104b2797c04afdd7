"""What `AutoRule` expects of a trial before it sees one. The data revise every rate and spread of a term."""

import numpy as np

from simstudy.rules.additive_terms import Shape, Term
from simstudy.rules.spike_slab import Prior

# Beta parameters of the chance that a term counts when switched on: as a main effect, and with treatment.
_RATES = {
    Shape.LINE: [(4, 2), (3, 2)],
    Shape.CURVE: [(3, 3), (2, 2)],
    Shape.WAVE: [(1, 5), (1, 7)],
    Shape.STEP: [(1, 9), (1, 14)],
    Shape.PRODUCT: [(1, 29), (1, 29)],
    Shape.CORNER: [(1, 999), (1, 399)],  # low, because those offered are the best of hundreds
    Shape.SCORE: [(1, 2), (2, 2)],
    Shape.FAINT: [(1, 1), (1, 1)],
}
_BASELINES_DIFFER = (1, 19)
# Of the chance that a covariate matters, that it bends and that it jumps: in general, and if it does for censoring.
_SWITCHES = [[(1, 19), (3, 2)], [(1, 3), (3, 1)], [(1, 5), (1, 2)]]
UNINFORMED_FAVOUR = 0.15

# Typical sizes, as log hazard ratios for one standard deviation with the arms at ±1.
_SPREADS = {
    "main": 0.22,
    "interaction": 0.13,
    "faint main": 0.04,
    "faint interaction": 0.03,
    "baselines": 0.25,
}
ARM_SPREAD = 0.25
BEND_SPREAD = 0.25
PROPENSITY_SPREAD = 0.3


def term_prior(terms: list[Term], favour: np.ndarray, unused: int, timed: int, unit: float) -> Prior:
    """For the terms, then their interactions, then `timed` differences between the arms' baselines.

    Each covariate has three switches, and `favour` holds the chance that each is on for censoring.
    """
    covariates = len(favour) // 3

    def switches(term: Term) -> tuple[int, int]:
        matters = 1 + term.first
        bends, jumps, other = matters + covariates, matters + 2 * covariates, 1 + term.second
        second = {Shape.LINE: 0, Shape.CURVE: bends, Shape.WAVE: bends, Shape.STEP: jumps}
        second |= {Shape.PRODUCT: other, Shape.CORNER: other}
        return (matters, second[term.shape]) if term.shape in second else (0, 0)

    kinds = 2 * np.array([term.shape for term in terms], int)
    families = [role + 2 * (shape is Shape.FAINT) for shape in Shape for role in (0, 1)]
    switch_rates = np.vstack(_SWITCHES).astype(float)
    switch_rates[0, 1] += unused  # they count as covariates that do not matter
    return Prior(
        kind=np.r_[kinds, kinds + 1, np.full(timed, len(families))],
        switches=np.array([*map(switches, terms + terms), *[(0, 0)] * timed]),
        switch_kind=np.r_[0, np.repeat([0, 2, 4], covariates)],
        favour=np.r_[0.0, favour * covariates / (covariates + unused)],
        rates=np.vstack([*(_RATES[shape] for shape in Shape), _BASELINES_DIFFER]).astype(float),
        switch_rates=switch_rates,
        family=np.array([*families, 4]),
        spreads=unit * np.array(list(_SPREADS.values())),
    )


def correction_prior(terms: int, unused: int) -> Prior:
    """For a constant and then the terms, in standard deviations of the outcome. Most corrections are nil."""
    return Prior(
        kind=np.r_[0, np.ones(terms, int)],
        switches=np.zeros((1 + terms, 2), int),
        switch_kind=np.zeros(1, int),
        favour=np.zeros(1),
        rates=np.array([(3.0, 10.0), (1.0, 50.0 + 20 * unused)]),
        switch_rates=np.ones((2, 2)),
        family=np.zeros(2, int),
        spreads=np.array([0.25]),
    )

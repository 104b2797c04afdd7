"""Posterior means of a regression in which most coefficients are zero.

The log-likelihood is the quadratic b'β − ½ β'Gβ. Each coefficient has a kind and two switches. While both
are on, it is non-zero with its kind's inclusion rate, and is then normal with its kind's variance. Terms of
one covariate share a switch, so evidence for one of them lends weight to the others. The rates, the
variances and the share of switches that are on are learnt from the data.
"""

from typing import NamedTuple

import numpy as np

from simstudy.compiled import kernel

STRAY_RATE = 2e-4  # the inclusion rate while a switch is off


class Prior(NamedTuple):
    kind: np.ndarray  # of each coefficient
    switches: np.ndarray  # two for each coefficient; switch 0 is always on
    switch_kind: np.ndarray
    favour: np.ndarray  # for each switch, the chance that it is of the favoured kind, which is the next one
    rates: np.ndarray  # beta parameters for each kind of coefficient
    switch_rates: np.ndarray  # and for each kind of switch
    family: np.ndarray  # for each kind, which of the variances it takes
    spreads: np.ndarray  # the prior guess at each family's standard deviation


class Posterior(NamedTuple):
    mean: np.ndarray
    inclusion: np.ndarray
    switched_on: np.ndarray
    spread: float  # the mean of (β − mean)'G(β − mean), which counts the effective parameters


def sample(
    G: np.ndarray, b: np.ndarray, prior: Prior, start: np.ndarray, sweeps: int, rng: np.random.Generator
) -> Posterior:
    """Gibbs sampling from `start`, of which the first fifth is discarded."""
    owned = [np.flatnonzero((prior.switches == switch).any(axis=1)) for switch in range(len(prior.switch_kind))]
    offsets = np.cumsum([0, *map(len, owned)])
    return Posterior(*_gibbs(G, b, *prior, np.concatenate(owned), offsets, start.copy(), sweeps, rng))


@kernel
def _gibbs(
    G: np.ndarray,
    b: np.ndarray,
    kind: np.ndarray,
    switches: np.ndarray,
    switch_kind: np.ndarray,
    favour: np.ndarray,
    rates: np.ndarray,
    switch_rates: np.ndarray,
    family: np.ndarray,
    spreads: np.ndarray,
    owned: np.ndarray,
    offsets: np.ndarray,
    beta: np.ndarray,
    sweeps: int,
    rng: np.random.Generator,
) -> tuple:
    terms, weight = len(b), 4.0  # the guess at a variance counts as this many coefficients
    on = np.zeros(len(switch_kind), np.bool_)
    current = switch_kind.copy()
    on[switches[beta != 0].ravel()] = on[0] = True
    slack, mean, inclusion, second_moment = b - G @ beta, np.zeros(terms), np.zeros(terms), 0.0
    draws, switched_on, kept = np.zeros(terms), np.zeros(len(on)), sweeps - sweeps // 5
    for sweep in range(sweeps):
        counts, switch_counts = rates.copy(), switch_rates.copy()
        squares, used = weight * spreads**2, np.full(len(spreads), weight)
        for j in range(terms):
            counts[kind[j], int(beta[j] == 0)] += on[switches[j, 0]] and on[switches[j, 1]]
            squares[family[kind[j]]] += beta[j] ** 2
            used[family[kind[j]]] += beta[j] != 0
        for s in range(1, len(on)):
            switch_counts[current[s], int(not on[s])] += 1
        rate, switch_rate = _beta_draws(counts, rng), _beta_draws(switch_counts, rng)
        variance = np.array([squares[f] / rng.chisquare(used[f]) for f in range(len(spreads))])

        for s in range(1, len(on)):
            plain, favoured = switch_rate[switch_kind[s]], switch_rate[switch_kind[s] + 1]
            chance = plain + favour[s] * (favoured - plain)
            odds = chance / (1 - chance)
            for j in owned[offsets[s] : offsets[s + 1]]:
                if on[switches[j, 0] + switches[j, 1] - s]:
                    odds *= rate[kind[j]] / STRAY_RATE if beta[j] != 0 else (1 - rate[kind[j]]) / (1 - STRAY_RATE)
            on[s] = rng.random() * (1 + odds) < odds
            share = favoured / chance if on[s] else (1 - favoured) / (1 - chance)
            current[s] = switch_kind[s] + (rng.random() < favour[s] * share)

        keep = sweep >= sweeps - kept
        for j in range(terms):
            chance = rate[kind[j]] if on[switches[j, 0]] and on[switches[j, 1]] else STRAY_RATE
            slab = variance[family[kind[j]]]
            precision = G[j, j] + 1 / slab
            centre = (slack[j] + G[j, j] * beta[j]) / precision
            against = (1 - chance) / chance * np.sqrt(precision * slab) * np.exp(-0.5 * precision * centre**2)
            chance = 1 / (1 + against)
            new = centre + rng.standard_normal() / np.sqrt(precision) if rng.random() < chance else 0.0
            if new != beta[j]:
                change, beta[j] = new - beta[j], new
                for k in range(terms):
                    slack[k] -= change * G[j, k]
            if keep:  # conditional means vary less than the draws
                mean[j] += chance * centre / kept
                inclusion[j] += chance / kept
        if keep:
            draws += beta / kept
            switched_on += on / kept
            second_moment += beta @ (b - slack) / kept
    return mean, inclusion, switched_on, second_moment - draws @ G @ draws


@kernel
def _beta_draws(counts: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return np.array([min(max(rng.beta(row[0], row[1]), 1e-3), 0.999) for row in counts])

"""Fitting the transformation model with a sparse prior on its terms and their treatment interactions."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from simstudy.rules import auto_prior, spike_slab
from simstudy.rules.additive_terms import Term
from simstudy.rules.clock import Clock
from simstudy.survival.links import Likelihood, Link


class SparseFit(NamedTuple):
    """Posterior means of the coefficients in

    z = clock·{baseline + a·(1, modifiers)·baseline_by_arm} + intercept + a·arm + terms·(main + a·interaction).
    """

    baseline: np.ndarray
    baseline_by_arm: np.ndarray
    intercept: float
    arm: float
    main: np.ndarray
    interaction: np.ndarray
    inclusion: np.ndarray  # of each term, in either role
    switched_on: np.ndarray
    residuals: np.ndarray  # the slope of each row's log-likelihood in z
    score: float  # the log-likelihood, less half the effective number of parameters

    def curves(self, clock_columns: np.ndarray, a: int) -> np.ndarray:
        """The part of z that changes with time in one arm: a row for the constant, and one for each modifier."""
        curves = a * self.baseline_by_arm @ clock_columns.T
        curves[0] += clock_columns @ self.baseline + self.intercept + a * self.arm
        return curves


class SparseSurvival:
    """One set of times, ready to be fitted with any link and terms.

    `adjust` is always in the model. `unused` counts the covariates that were screened out.
    """

    def __init__(
        self,
        time: np.ndarray,
        event: np.ndarray,
        a: np.ndarray,
        adjust: np.ndarray,
        unused: int,
        rng: np.random.Generator,
    ) -> None:
        self.event = event
        self.a = a
        self.rng = rng
        self.clock = Clock(time, event)
        self.unused = unused
        self.time, self.slopes = self.clock.columns(self.clock.position(time))
        self.fixed = np.column_stack([self.time, np.ones(len(a)), a, adjust])
        bends = [auto_prior.BEND_SPREAD] * len(self.clock.knots)
        self.spreads = np.array([3, *bends, 10, auto_prior.ARM_SPREAD, auto_prior.PROPENSITY_SPREAD])

    def residuals(self, link: Link) -> np.ndarray:
        """Those of the model without terms."""
        return link.terms(self.fixed @ self._without_terms(link), self.event)[1]

    def _likelihood(self, link: Link, design: np.ndarray, slopes: np.ndarray, timed: np.ndarray) -> Likelihood:
        return Likelihood(link.law, design.T.copy(), slopes[self.event].T.copy(), timed, self.event)

    def _without_terms(self, link: Link) -> np.ndarray:
        timed = self.time.shape[1]
        likelihood = self._likelihood(link, self.fixed, self.slopes, np.arange(timed))
        theta = 0.5 * np.eye(self.fixed.shape[1])[0]
        for _ in range(8):
            G, b = likelihood.quadratic(theta)
            theta = likelihood.toward(theta, np.linalg.solve(G + self._precision(link), b), 1)
        return theta

    def fit(
        self,
        link: Link,
        F: np.ndarray,
        terms: list[Term],
        favour: np.ndarray,
        rounds: Sequence[int],
        modifying: Sequence[int] = (),
    ) -> SparseFit:
        """Each round expands the likelihood about the last posterior mean, and samples for so many sweeps.

        The `modifying` columns of F may change the effect of treatment over time.
        """
        timed, fixed = self.time.shape[1], self.fixed.shape[1]
        a = self.a[:, None]
        factors = [a, *(a * F[:, [j]] for j in modifying)]
        varying = timed * len(factors)
        design = np.hstack([self.fixed, F, F * a, *(self.time * factor for factor in factors)])
        slopes = np.hstack([self.slopes, *(self.slopes * factor for factor in factors)])
        likelihood = self._likelihood(link, design, slopes, np.r_[:timed, -varying:0])
        prior = auto_prior.term_prior(terms, favour, self.unused, varying, link.unit)
        start = np.zeros(design.shape[1] - fixed)
        theta = np.r_[self._without_terms(link), start]
        for sweeps in rounds:
            G, b = likelihood.quadratic(theta)
            # The fixed columns are integrated out before sampling, and recovered after it.
            block = G[:fixed, :fixed] + self._precision(link)
            alone, given = np.linalg.solve(block, b[:fixed]), np.linalg.solve(block, G[:fixed, fixed:])
            rest = G[fixed:, fixed:] - G[fixed:, :fixed] @ given, b[fixed:] - b[:fixed] @ given
            posterior = spike_slab.sample(*rest, prior, start, sweeps, self.rng)
            theta = likelihood.toward(theta, np.r_[alone - given @ posterior.mean, posterior.mean], 5)
            start = posterior.mean * (posterior.inclusion > 0.5)
        baseline, (intercept, arm, _), main, interaction, by_arm = np.split(
            theta, np.cumsum([timed, 3, len(terms), len(terms)])
        )
        residuals = link.terms(design @ theta, self.event)[1]
        score = likelihood.value(theta) - posterior.spread / 2
        coefficients = baseline, by_arm.reshape(-1, timed), intercept, arm, main, interaction
        inclusion = posterior.inclusion[:-varying].reshape(2, len(terms)).max(axis=0)
        return SparseFit(*coefficients, inclusion, posterior.switched_on[1:], residuals, score)

    def _precision(self, link: Link) -> np.ndarray:
        return np.diag((link.unit * self.spreads) ** -2)

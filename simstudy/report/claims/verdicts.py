"""From a claim's comparisons to its verdict."""

from dataclasses import dataclass, replace

from simstudy.config.claims import Claim
from simstudy.config.papers import Alternative, Assumption
from simstudy.engine.results import StoredResults
from simstudy.report.claims.comparisons import Comparison, Evidence, gather

FEWEST_REPLICATES = 10  # with fewer, a standard error is itself too uncertain to decide anything
REPRODUCED = "reproduced"
NOT_REPRODUCED = "not reproduced"
DEPENDS = "depends on an assumption"
INCONCLUSIVE = "inconclusive"
NOT_JUDGED = "not judged"
VERDICTS = (REPRODUCED, NOT_REPRODUCED, DEPENDS, INCONCLUSIVE, NOT_JUDGED)


@dataclass(frozen=True)
class Check:
    """A claim's verdict under another reading of an assumption. It has none if that was not run."""

    assumption: Assumption
    alternative: Alternative
    verdict: str | None


@dataclass(frozen=True)
class Judgement:
    results: StoredResults
    claim: Claim
    evidence: Evidence
    holding: list[Comparison]
    refuted: list[Comparison]
    checks: tuple[Check, ...] = ()

    @property
    def as_run(self) -> str:
        """The verdict under this run's own settings."""
        if self.refuted:
            return NOT_REPRODUCED
        comparisons, absent = self.evidence
        return REPRODUCED if comparisons and len(self.holding) == len(comparisons) and not absent else INCONCLUSIVE

    @property
    def changed_by(self) -> list[Check]:
        return [check for check in self.checks if check.verdict not in (None, self.as_run)]

    @property
    def verdict(self) -> str:
        if self.results.manifest["overridden"]:
            return NOT_JUDGED
        return DEPENDS if self.changed_by else self.as_run

    @property
    def worst(self) -> Comparison | None:
        """The least favourable comparison."""

        def room(comparison: Comparison) -> float:
            estimate = comparison.interval.estimate
            return (
                -abs(comparison.z)
                if self.claim.published
                else min(estimate - self.claim.low, self.claim.high - estimate)
            )

        holding = set(map(id, self.holding))
        unsettled = [comparison for comparison in self.evidence.comparisons if id(comparison) not in holding]
        return min(self.refuted or unsettled or self.holding, key=room, default=None)

    @property
    def scenarios(self) -> set[str]:
        entries = (entry for comparison in self.evidence.comparisons for entry in comparison[:2] if entry)
        return {entry.labels["scenario"] for entry in entries} or set(self.results.study["scenarios"])

    @property
    def on_stand_ins(self) -> bool:
        return any(self.results.study["scenarios"][name].get("origin") == "assumed" for name in self.scenarios)

    def with_checks(self, checks: list[Check]) -> "Judgement":
        return replace(self, checks=tuple(checks))


def judge(results: StoredResults) -> list[Judgement]:
    return [_judge(results, Claim.parse(name, config)) for name, config in results.study["claims"].items()]


def _judge(results: StoredResults, claim: Claim) -> Judgement:
    evidence = gather(results, claim)
    decidable = [c for c in evidence.comparisons if c.replicates >= FEWEST_REPLICATES and not c.without_interval]
    if claim.published:
        refuted = [c for c in decidable if c.interval.lower > 0 or c.interval.upper < 0]
        holding = [c for c in decidable if c.interval.lower <= 0 <= c.interval.upper and c.is_precise]
    else:
        refuted = [c for c in decidable if c.interval.upper < claim.low or c.interval.lower > claim.high]
        holding = [c for c in decidable if claim.low <= c.interval.lower and c.interval.upper <= claim.high]
    return Judgement(results, claim, evidence, holding, refuted)

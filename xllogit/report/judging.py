"""The scores that a report judges its model by: a holdout's, or else cross-validated ones."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from xllogit.analysis.cross_validation import Selector, cross_validate
from xllogit.analysis.ranking import Ranking
from xllogit.analysis.residuals import fitted_probabilities
from xllogit.arrays import Floats, Ints
from xllogit.design.cases import Cases
from xllogit.design.sample import Sample
from xllogit.errors import LogitError, counted
from xllogit.fitting.fit import Fit


@dataclass(frozen=True, eq=False)
class Judged:
    """`basis` is holdout, folds or (where neither is possible) fitted. `how` says that as a phrase."""

    cases: Cases
    probabilities: Floats
    basis: str
    how: str
    warnings: Sequence[str] = ()
    fold: Ints | None = None

    @cached_property
    def ranking(self) -> Ranking:
        """Of the event, or of being chosen."""
        return Ranking.of(self.probabilities[0], *self.cases.population())

    def ranking_within_folds(self) -> Ranking:
        """By percentile in a row's own fold, so that rows alike in all but their fold are not told apart."""
        assert self.fold is not None
        edges, totals = np.linspace(0, 1, 101), np.zeros((2, 100))
        rows = np.array([self.probabilities[0], *self.cases.population()])
        for fold in np.unique(self.fold):
            one = Ranking.of(*rows[:, self.fold == fold])
            totals += np.diff(
                [one.at_depth(part, edges) for part in (one.running_events, one.running_others)]
            )
        return Ranking(1 - edges[1:], *totals)

    def ranking_of(self, outcome: int) -> Ranking:
        """Of one of several outcomes against the rest."""
        sizes = self.cases.mass
        events = sizes * (self.cases.outcome.y == outcome)
        return Ranking.of(self.probabilities[outcome], events, sizes - events)


def judge(fit: Fit, candidates: Sample, select: Selector | None) -> Judged:
    """`candidates` has the terms that `select` chooses from, which it does again inside each fold."""
    warnings: list[str] = []
    for attempt in ("holdout", "folds") if fit.sample.holdout is not None else ("folds",):
        try:
            found = _held_out(fit) if attempt == "holdout" else _out_of_fold(fit, candidates, select)
            return replace(found, warnings=[*warnings, *found.warnings])
        except LogitError as error:
            name = "The holdout" if attempt == "holdout" else "Cross-validation"
            warnings.append(f"{name} could not judge the model. {error}")
    return replace(on_fitted_rows(fit), warnings=warnings)


def on_fitted_rows(fit: Fit) -> Judged:
    how = "on the rows that it was fitted to, which flatters it"
    return Judged(fit.sample.cases, fitted_probabilities(fit), "fitted", how)


def units_of(cases: Cases) -> tuple[float, str]:
    """How many rows, individuals or occasions there are, and which."""
    if cases.sets is not None:
        return float(cases.outcome.y.sum()), "occasion"
    return cases.outcome.individuals, "row" if cases.outcome.size is None else "individual"


def _held_out(fit: Fit) -> Judged:
    cases, aligned = fit.sample.holdout, fit.sample.aligned
    assert cases is not None
    probabilities = fit.model.predict(fit.model.read_aligned(aligned, "X", cases.positions))
    unusable = cases.with_occasions(np.logical_or.reduce(list(cases.blanks(aligned).values())))
    found = _scored(Judged(cases, np.where(unusable, np.nan, probabilities), "holdout", ""), "a blank, or ")
    return replace(found, how=f"on a holdout of {counted(*units_of(found.cases))} that it was not fitted to")


def _out_of_fold(fit: Fit, candidates: Sample, select: Selector | None) -> Judged:
    found = cross_validate(candidates, fit.options, select=select)
    how = f"by {found.fold.max() + 1}-fold cross-validation, on rows that it was not fitted to"
    return _scored(Judged(found.cases, found.probabilities, "folds", how, fold=found.fold), "")


def _scored(judged: Judged, other_cause: str) -> Judged:
    """Without the rows that have no score, which are counted."""
    kept = np.flatnonzero(~np.isnan(judged.probabilities[0]))
    cases, left_out = judged.cases.take(kept), len(judged.cases) - len(kept)
    if np.count_nonzero(cases.outcome.totals()) < 2:
        raise LogitError("The rows that could be scored do not have two different outcomes.")
    warning = (
        f"Judging left out {counted(left_out, 'row')} with {other_cause}a level that the fitted rows lack."
    )
    fold, warnings = None if judged.fold is None else judged.fold[kept], [warning] * bool(left_out)
    return Judged(cases, judged.probabilities[:, kept], judged.basis, judged.how, warnings, fold)

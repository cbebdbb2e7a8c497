"""Reading outcomes and scores, in one way for every function that judges them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from xllogit.analysis.population import percent, rate_from_model, undersampling_warning
from xllogit.analysis.ranking import Ranking
from xllogit.arrays import Floats
from xllogit.cells.grid import Grid, RawColumn
from xllogit.cells.text import key
from xllogit.design.alignment import Aligned, Field, align
from xllogit.design.cases import UNUSED, Cases, companions, read_cases
from xllogit.design.columns import read_levels
from xllogit.design.settings import TWO_VALUED, OutcomeOptions
from xllogit.errors import LogitError, counted, listed, quoted, shortened
from xllogit.functions.scores import ScoreOptions, Scores, model_scores, refuse_several, scores_of
from xllogit.model import Model
from xllogit.table import Table

_PLAIN_LABELS = (("0", "1"), ("Non-event", "Event"))

_OTHER_HOLDOUT = (
    "These are not the rows that the model held out. If it was fitted on this data, the results flatter it: "
    'give the fit and the judging the same "rows", or the same "holdout" and "seed".'
)


@dataclass(frozen=True)
class JudgeOptions(OutcomeOptions, ScoreOptions):
    def __post_init__(self) -> None:
        super().__post_init__()
        if self.coefs and self.model not in ("binary", self.coefs.kind):
            raise LogitError(f'"coefs" is a {self.coefs.kind} model, not {self.model}. Leave out "model".')

    @property
    def kind(self) -> str:
        return self.coefs.kind if self.coefs else self.model


@dataclass(frozen=True, eq=False)
class Judged:
    """The complete rows to judge, with each score column's values for them.

    `unscored` has the individuals with each outcome who were left out for want of a score.
    """

    aligned: Aligned
    cases: Cases
    scores: Mapping[str, Floats]
    held_out: bool
    unscored: Floats
    left_out: int
    notes: Sequence[str]

    @property
    def score(self) -> Floats:
        return next(iter(self.scores.values()))

    def ranking(self) -> Ranking:
        return Ranking.of(self.score, *self.cases.population())

    def field(self, role: str) -> Field:
        return self.aligned.one(role).take(self.cases.rows)

    def shown(self, table: Table) -> Table:
        """The table, with which rows it is about."""
        facts = [
            ("Judged on", "Holdout" if self.held_out else "Rows given"),
            ("Rows used", len(self.cases)),
            ("Rows left out", self.left_out),
            ("Population rate", self.cases.population_rate),
        ]
        return Table(table.columns, [*table.facts, *facts], [*self.notes, *table.notes])


def read_judged(
    y: Grid, p: Grid, options: JudgeOptions, extra: Mapping[str, Grid | str | None] | None = None
) -> Judged:
    """One score for a two-valued outcome, with the rows reweighted to the population where need be."""
    return reweighted(read_scored(y, p, options, extra), options)


def read_scored(
    y: Grid, p: Grid, options: JudgeOptions, extra: Mapping[str, Grid | str | None] | None = None
) -> Judged:
    """As `read_judged`, for a statistic that the event rate does not affect."""
    refuse_several(options.kind)
    aligned = align_judged(y, p, options, extra)
    if not options.coefs and (width := len(aligned.fields["p"])) > 1:
        raise LogitError(
            f'p has {width:,} columns. Give one column of scores, or add "coefs" if they are predictors. '
            "For rival scores use LOGIT_COMPARE, and for several outcomes LOGIT_CONFUSION."
        )
    return judge(aligned, options, lambda cases: scores_of(aligned, options, cases.rows))


def align_judged(
    y: Grid,
    p: Grid,
    options: JudgeOptions,
    extra: Mapping[str, Grid | str | None] | None = None,
    detect: Callable[[Sequence[RawColumn]], bool] | None = None,
) -> Aligned:
    beside = {**companions(options), "offset": options.offset, **(extra or {})}
    return align({"y": y, "p": p}, beside, options.headers, detect=detect)


def judge(aligned: Aligned, options: JudgeOptions, read: Callable[[Cases], Scores]) -> Judged:
    """The holdout, or else the rows in use, less those with no outcome or without every score."""
    options = _as_fitted(options)
    train, holdout = read_cases(aligned, options)
    cases, notes = train if holdout is None else holdout, list[str]()
    if holdout is not None and _is_events_only(holdout, aligned):
        cases, notes = _against_non_events(aligned, options, train, holdout)
    if holdout is not None and options.coefs and options.coefs.facts.get("Holdout") != holdout.checksum():
        notes += [_OTHER_HOLDOUT] * bool(options.coefs.facts)
    if not len(cases):
        raise LogitError('There are no rows to judge. Select the data, and check "rows" and "holdout".')
    if options.coefs and not cases.outcome.by_class:
        _check_event(options.coefs, cases)
    scores = read(cases)
    gaps = np.logical_or.reduce([np.isnan(values) for values in scores.columns.values()])
    blanks = {name: mask for name, mask in cases.blanks(aligned).items() if mask.any()}
    columns, unscored, left_out = scores.columns, np.zeros(len(cases.outcome.labels)), 0
    if blanks or gaps.any():
        unknown = np.logical_or.reduce([np.zeros(len(cases), bool), *blanks.values()])
        # A row with nothing in it is a gap in the sheet, not a lost case.
        empty = gaps & np.isnan(cases.outcome.y)
        gone, lacking = cases.with_occasions(unknown | gaps), np.flatnonzero(gaps & ~unknown)
        if cases.sets is not None:
            notes.append("An occasion with an incomplete row is left out whole.")
        if len(lacking):
            notes.append(scores.gap_note(lacking, aligned.layout.place(int(cases.positions[lacking[0]]))))
        if causes := [f"{name} in {n:,}" for name, mask in blanks.items() if (n := (mask & ~empty).sum())]:
            notes.append(f"Rows left out for a blank, or a count or weight of zero: {listed(causes, 3)}.")
        if gone.all():
            raise LogitError(f"No row has both an outcome and a score. {' '.join(notes[-1:])}")
        unscored, left_out = cases.outcome.take(lacking).totals(), int((gone & ~empty).sum())
        kept = np.flatnonzero(~gone)
        cases, columns = cases.take(kept), {name: values[kept] for name, values in columns.items()}
    if np.count_nonzero(cases.outcome.totals()) < 2:
        raise LogitError(
            f"The {counted(len(cases), 'row')} to judge all have the same outcome in "
            f'{shortened(cases.outcome.name)}. Include rows with another, or check "rows" and "holdout".'
        )
    return Judged(aligned, cases, columns, holdout is not None, unscored, left_out, notes)


def reweighted(judged: Judged, options: JudgeOptions) -> Judged:
    """Settles the population rate: the option's, the split's, or a corrected model's."""
    cases, notes = judged.cases, list[str]()
    if cases.weights is not None:
        return judged
    if cases.population_rate is None and options.coefs:
        rate, notes = rate_from_model(options.coefs, cases, judged.score)
        cases = replace(cases, population_rate=rate)
    if cases.population_rate is None:
        notes += undersampling_warning(cases, judged.score)
    else:
        own = cases.outcome.y.sum() / cases.outcome.individuals
        notes.append(
            f"Reweighted from the rows' event rate of {percent(own)} to a population rate of "
            f"{percent(cases.population_rate)}: counts are those of a fair sample of the same size."
        )
    return replace(judged, cases=cases, notes=[*notes, *judged.notes])


def rival_scores(aligned: Aligned, options: JudgeOptions, rival: Model | None, cases: Cases) -> Scores:
    """Every score to compare: p's columns, or those of the one or two models."""
    own = scores_of(aligned, options, cases.rows)
    if rival is None:
        return replace(own, columns={"Model": own.first}) if options.coefs else own
    _check_event(rival, cases)
    other = model_scores(rival, aligned, options, cases.rows)
    return Scores({"Model": own.first, "Rival": other.first}, [*own.faults, *other.faults])


def _as_fitted(options: JudgeOptions) -> JudgeOptions:
    """The options, with what the block already says about the outcome."""
    model = options.coefs
    if model is None:
        return options
    options = replace(options, model=model.kind)
    if model.kind == "ordinal":
        return replace(options, order=options.order or model.labels)
    if model.kind == "multinomial":
        # The same seed picks the same holdout only if the outcomes are in the same order.
        needed = options.baseline is None and options.holdout
        return replace(options, baseline=model.labels[0]) if needed else options
    is_counted = options.trials is not None or options.failures is not None
    if options.event is None and not is_counted and model.labels not in _PLAIN_LABELS:
        return replace(options, event=model.labels[1])
    return options


def _check_event(model: Model, cases: Cases) -> None:
    labels = cases.outcome.labels
    if model.facts and key(labels[1]) == key(model.labels[0]):
        raise LogitError(
            f"The model gives the probability of {quoted(model.labels[1])}, but the event here is "
            f'{quoted(labels[1])}. Leave out "event", or fit the model with the same one.'
        )


def _is_events_only(holdout: Cases, aligned: Aligned) -> bool:
    outcome = holdout.outcome
    if "rows" not in aligned.fields or outcome.model not in TWO_VALUED or holdout.weights is not None:
        return False
    return bool(np.nansum(outcome.y) and not np.nansum(outcome.sizes - outcome.y))


def _against_non_events(
    aligned: Aligned, options: JudgeOptions, train: Cases, holdout: Cases
) -> tuple[Cases, list[str]]:
    """Held-out events are ranked among the Unused non-events or, failing that, among Train's."""
    roles = read_levels(aligned.one("rows"))
    spare = roles.position(UNUSED)
    unused = np.empty(0, np.intp) if spare is None else np.flatnonzero(roles.codes == spare)
    fields = {role: found for role, found in aligned.fields.items() if role != "rows"}
    everyone = read_cases(replace(aligned, fields=fields), options)[0]
    whole = everyone.outcome.take(np.concatenate([train.positions, holdout.positions, unused]))
    rate = options.population_rate or float(np.nansum(whole.y) / whole.sizes[~np.isnan(whole.y)].sum())
    pool = unused if len(unused) else train.positions
    rows = np.sort(np.append(holdout.positions, pool[everyone.outcome.y[pool] == 0]))
    source = UNUSED if len(unused) else "Train"
    note = f"The holdout has only events, so they are ranked among the {source} rows' non-events."
    return replace(everyone.take(rows), population_rate=rate), [note]

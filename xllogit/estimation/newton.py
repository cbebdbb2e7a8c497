"""The one Newton loop. It knows nothing of the model that it maximises."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from xllogit.arrays import Floats
from xllogit.estimation.linear_algebra import cholesky

MAX_STEPS = 300
# A change of score too small to alter a standard error's sixth digit.
_TOLERANCE = 5e-7


@dataclass(frozen=True, eq=False)
class Point:
    """An objective's value and gradient; and minus its second derivative, if that was asked for."""

    value: float
    gradient: Floats
    information: Floats | None = None

    @classmethod
    def total(cls, parts: Sequence["Point"]) -> "Point":
        first, *rest = parts
        information = first.information
        for part in rest:
            if information is not None and part.information is not None:
                information += part.information
        gradient = sum((part.gradient for part in rest), first.gradient)
        return cls(sum(part.value for part in parts), gradient, information)


class Objective(Protocol):
    @property
    def exact(self) -> bool:
        """Whether `information` is the true curvature, rather than a stand-in."""

    def __call__(self, parameters: Floats, curvature: bool) -> Point: ...

    def reach(self, step: Floats) -> float:
        """A bound on how far the step can move any score."""


@dataclass(frozen=True, eq=False)
class Maximum:
    """`last_step` was the final Newton step. `settled` means that no further step gains anything.

    `pinned` means that the steps died away too. If they did not, the parameters may be running off
    to infinity, and `value` is the supremum.
    """

    parameters: Floats
    value: float
    information: Floats
    last_step: Floats
    settled: bool
    pinned: bool


def newton_step(_at: Floats, gradient: Floats, information: Floats) -> tuple[Floats, float, float]:
    """The step, the rise that the gradient promises along it, and the information's least pivot."""
    factor = cholesky(information)
    step = factor.solve(gradient)
    return step, float(step @ gradient), factor.least_pivot


Stepper = Callable[[Floats, Floats, Floats], tuple[Floats, float, float]]


def maximise(
    objective: Objective,
    start: Floats,
    information: Floats | None = None,
    *,
    gain: float | None = None,
    patient: bool = False,
    bounds: Floats | None = None,
    draft: Objective | None = None,
    stepper: Stepper = newton_step,
) -> Maximum:
    """Newton's method with a backtracking line search (Nocedal and Wright, sections 3.1 and 6.1).

    Curvature costs several gradients, so while steps shrink fast the last one is updated by BFGS instead;
    `information` is a guess to begin with. The result's is fresh, unless `gain` is given: the search then
    stops as soon as the value is that close to the maximum. A `patient` one does not stop on a plateau.
    With each column's `bounds`, a step is small once no one column moves a score, however many there are.
    `draft` is a cheaper, rougher copy of the objective, used until curvature is first needed.
    """
    parameters = start
    point = objective(start, True) if information is None else (draft or objective)(start, False)
    step, previous, settled, pinned = np.zeros(len(start)), np.inf, False, False
    for _ in range(MAX_STEPS):
        fresh = point.information is not None
        information = point.information if fresh else information
        assert information is not None
        step, decrement, pivot = stepper(parameters, point.gradient, information)
        reach, draft = objective.reach(step), None if fresh else draft
        if not np.isfinite(point.value + decrement + reach):
            break
        rate = decrement / previous if previous < np.inf else 0.0 if fresh else 0.01
        noise = 1e-13 * abs(point.value) + 1e-11
        sound = pivot > 1e-11
        if not objective.exact:
            # Such an objective holds a determinant, which loses digits as its matrix nears singularity.
            noise += 1e-14 / max(pivot, 1e-9)
        move = reach if bounds is None else float((np.abs(step) * bounds).max())
        # Without true curvature the last step leaves an error in proportion to itself, not to its square.
        close = move < _TOLERANCE if objective.exact else move * min(rate or 1, 1) ** 0.5 < _TOLERANCE / 500
        small = close or (decrement < 1e-16 + 1e-9 * noise and (rate > 0.6 or not objective.exact))
        pinned = small and sound and reach < 0.1 and (fresh or not objective.exact)
        plateau = (
            fresh
            and objective.exact
            and decrement < noise * (1 if sound else 100)
            and (small or (not patient and (reach > 0.1 or not sound)))
        )
        enough = gain is not None and decrement < gain and (fresh or rate < 0.02)
        if settled := pinned or plateau or enough or (small and not objective.exact):
            return Maximum(parameters + step, point.value + decrement / 2, information, step, True, pinned)
        if objective.exact:
            finishing = gain is None and move * max(rate, 1e-4) ** 0.5 < _TOLERANCE
            running_off = decrement < 1 and move > 0.5
            curvature = finishing or running_off or rate > 0.1 or (fresh and reach > 3 and previous == np.inf)
        else:
            curvature = reach > 0.5 and decrement > 0.05
        # One wild step can reach scores so extreme that their curvature is lost.
        size = min(1.0, (30 + 2 * objective.reach(parameters)) / max(reach, 1e-300))
        if objective.exact and fresh and decrement < 0.3 and move > 0.5 and 0.34 < rate < 0.4 and not patient:
            # Separated rows gain a factor of e at every step, so several steps can be taken at once.
            size = float(np.clip(np.log(decrement / noise), 1, 7))
        noise += 0 if draft is None else 1e-5 * abs(point.value)
        while size * reach > 1e-14:
            trial = (objective if curvature or draft is None else draft)(parameters + size * step, curvature)
            if trial.value >= point.value + 1e-4 * size * decrement - noise:
                break
            size, curvature = min(size / 3, 1), curvature or objective.exact
        else:
            if fresh:
                break
            point = objective(parameters, True)
            continue
        if trial.information is None:
            information = _updated(information, size * step, point.gradient - trial.gradient)
        parameters, point, previous = parameters + size * step, trial, max(decrement, 1e-300)
    assert information is not None
    return Maximum(parameters, point.value, information, step, settled, pinned)


def _updated(information: Floats, step: Floats, fall: Floats) -> Floats:
    expected = information @ step
    if not 0.01 * (step @ expected) < step @ fall < 100 * (step @ expected):
        return information
    return (
        information + np.outer(fall, fall / (step @ fall)) - np.outer(expected, expected / (step @ expected))
    )

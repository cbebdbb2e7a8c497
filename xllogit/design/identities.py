"""IDs of customers, clusters or occasions as codes. Unlike a category's levels, there may be a million."""

from dataclasses import dataclass

import numpy as np

from xllogit.arrays import Floats, Ints
from xllogit.cells.grid import NOT_AVAILABLE, CellError, RawColumn
from xllogit.cells.text import is_code, labels
from xllogit.design.alignment import Field
from xllogit.design.numbers import distinct_numbers, refuse_rows


@dataclass(frozen=True, eq=False)
class Identities:
    """`codes` are positions in `ids`, or -1 for a blank. `merged` counts IDs that differ only in case."""

    codes: Ints
    ids: RawColumn
    merged: int = 0

    def __getitem__(self, rows: Ints | slice) -> "Identities":
        return Identities(self.codes[rows], self.ids, self.merged)

    @property
    def counts(self) -> Ints:
        """Rows with each ID."""
        return np.bincount(self.codes + 1)[1:]


def read_identities(field: Field, match_case: bool = False) -> Identities:
    """Numbers in order, then text in order. 7 and "7" are one customer if both occur; "007" is another."""
    raw = field.raw
    if raw.codes is None and not np.isnan(raw.numbers).any():
        numbers, codes = distinct_numbers(raw.numbers)
        return Identities(codes, RawColumn(numbers))
    texts = _texts(field)
    numbered = ~np.isnan(raw.numbers)
    stored = raw.numbers
    if numbered.any() and raw.codes is not None:
        whole = [float(t) if t.isascii() and t.isdecimal() and not is_code(t) else np.nan for t in texts]
        stored = np.where(numbered, stored, np.array([*whole, np.nan])[raw.codes])
        texts = [text if number != number else "" for text, number in zip(texts, whole, strict=True)]
        numbered = ~np.isnan(stored)
    recode, names, merged = _distinct_texts(texts, match_case)
    codes = np.full(len(raw), -1) if raw.codes is None else recode[raw.codes]
    found: Floats = np.empty(0)
    if numbered.any():
        found, positions = distinct_numbers(stored[numbered])
        codes[codes >= 0] += len(found)
        codes[numbered] = positions
    places = np.append(np.full(len(found), -1), np.arange(len(names)))
    return Identities(codes, RawColumn(np.append(found, np.full(len(names), np.nan)), places, names), merged)


def _texts(field: Field) -> list[str]:
    """Each of the column's `others`, trimmed; empty for a blank."""
    raw = field.raw
    if raw.codes is None:
        return []
    odd = [i for i, cell in enumerate(raw.others) if type(cell) is not str]
    errors = [i for i in odd if isinstance(cell := raw.others[i], CellError) and cell != NOT_AVAILABLE]
    if errors:
        refuse_rows(field, np.isin(raw.codes, errors), "is not an ID. Correct the cell.")
    return labels(raw.others)


def _distinct_texts(texts: list[str], match_case: bool) -> tuple[Ints, list[str], int]:
    """Each text's position (and then -1, for no text), the sorted names, and how many were merged."""
    keys = texts if match_case else list(map(str.casefold, texts))
    order = np.array(sorted(range(len(keys)), key=keys.__getitem__), np.intp)
    ranked, spelt = np.array(keys, object)[order], np.array(texts, object)[order]
    is_new = np.append(ranked[:1] != "", ranked[1:] != ranked[:-1])
    recode = np.full(len(texts) + 1, -1)
    recode[order] = np.cumsum(is_new) - 1
    names = spelt[is_new].tolist()
    return recode, names, len(set(spelt[~is_new].tolist()) - {"", *names}) if not is_new.all() else 0

"""Writing a file so that a failure loses nothing, and CSV in which text stays text."""

import csv
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from xllogit.errors import LogitError

# What a spreadsheet would run. A signed number, amount or telephone number cannot call anything.
_FORMULA = re.compile(r"[\t\r ]*(=|@|[-+](?![-+0-9.,'() %$£€eE]*$))").match


def check_target(target: Path, inputs: Iterable[Path], suffixes: Sequence[str]) -> None:
    """Before the work rather than after it."""
    if target.exists() and any(target.samefile(one) for one in inputs):
        raise LogitError(f"{target.name} is an input, and would be overwritten. Give --out another name.")
    if target.suffix.lower() not in suffixes:
        raise LogitError(
            f"The name after --out must end in {' or '.join(suffixes)}, and {target.name} does not."
        )
    if target.is_dir() or not target.parent.is_dir():
        raise LogitError(f"{target} is not a file in a folder that exists. Give --out another name.")


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """A path to write to, which takes the target's place only if the writing succeeds."""
    target = target.resolve()
    partial = target.with_name(f".{target.stem[:100]}-{os.getpid()}{target.suffix}")
    try:
        partial.touch(target.stat().st_mode if target.exists() else 0o666)
        yield partial
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def write_csv(target: Path, rows: Iterable[Sequence[str]], delimiter: str) -> int:
    """Returns how many cells were given an apostrophe so that a spreadsheet will not run them."""
    guarded = 0

    def as_text(cell: str) -> str:
        nonlocal guarded
        guarded += 1
        return f"'{cell}"

    # Excel reads a CSV file as UTF-8 only if it starts with a byte-order mark.
    with target.open("w", encoding="utf-8-sig", newline="") as out:
        csv.writer(out, delimiter=delimiter).writerows(
            [as_text(cell) if cell[:1] in "\t\r =@-+" and _FORMULA(cell) else cell for cell in row]
            for row in rows
        )
    return guarded

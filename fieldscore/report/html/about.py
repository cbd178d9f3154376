"""What a reader must know before the figures: whose they are, the run's warnings and its options."""

import json
import os
import re
from collections.abc import Iterable
from pathlib import PurePath
from typing import Any

from markupsafe import Markup

from fieldscore.core.base.declarations import options_of
from fieldscore.core.base.options import Options
from fieldscore.core.base.wording import clip
from fieldscore.core.matching.matching_file import read_matching
from fieldscore.core.matching.rules import PUBLISHED
from fieldscore.core.results.comparison import failure_note
from fieldscore.core.results.result import Result, table_of
from fieldscore.readers import SUFFIXES
from fieldscore.report.html.page import fitting, render

UNNAMED = ("this system", "the baseline")
_LONGEST_NAME, _LONGEST_WARNING = 60, 2000
_MOST_BYTES = 100_000  # Of warnings, and of matching options.


def names_of(result: Result, baseline: Result | None, given: tuple[str, str] | None = None) -> tuple[str, str]:
    """The names of the system and the baseline. By default their files', with the folder if the names are equal."""
    if given:
        return clip(given[0], _LONGEST_NAME), clip(given[1], _LONGEST_NAME)
    files = [each._origin.predictions if each else None for each in (result, baseline)]
    paths = [PurePath(os.path.abspath(file)) if file else None for file in files]
    for spell in (_stem, lambda path: path.name, lambda path: f"{path.parent.name}/{_stem(path)}"):
        ours, theirs = (
            clip(spell(path), _LONGEST_NAME) if path else unnamed for path, unnamed in zip(paths, UNNAMED, strict=True)
        )
        if ours != theirs:
            return ours, theirs
    return UNNAMED


def _stem(path: PurePath) -> str:
    return path.stem if path.suffix.lower() in SUFFIXES else path.name  # A folder may be called gpt-4.1.


def without_folders(texts: Iterable[str], paths: Iterable[str]) -> list[str]:
    """The texts with each input's path cut to its name, since the page may be shared."""
    names = {path: PurePath(os.path.abspath(path)).name for path in paths if os.sep in path.strip(os.sep)}
    if not names:
        return list(texts)
    known = re.compile("|".join(map(re.escape, sorted(names, key=len, reverse=True))))
    return [known.sub(lambda found: names[found[0]], text) for text in texts]


def _warnings(result: Result, baseline: Result | None, names: tuple[str, str]) -> list[tuple[str, str]]:
    """The runs' warnings, each with its system's name, or with "" if every system has it."""
    runs = [(name, run) for name, run in zip(names, (result, baseline), strict=True) if run]
    heard = [dict.fromkeys(without_folders(run.warnings, run._origin.paths)) for _, run in runs]
    found = [("", note) for name, run in runs if (note := failure_note(name, run))]
    for (name, _), texts in zip(runs, heard, strict=True):
        found += [("" if all(text in each for each in heard) else name, text) for text in texts]
    return [(name, clip(text, _LONGEST_WARNING)) for name, text in dict.fromkeys(found)]


def _options(result: Result) -> list[str]:
    """The options that are not at their default, as flags, and the result's slice if it is one."""
    chosen, shown = result._origin.options, []
    for option in options_of(Options) if chosen else ():
        value = getattr(chosen, option.name)
        if value and value != option.default and option.name not in ("matching", "encoding"):
            spelt = ", ".join(map(str, value)) if isinstance(value, tuple | list) else value
            shown.append(option.flag if option.takes is bool else f"{option.flag} {spelt}")
    return shown + [part.replace(":", " ", 1) for part in result._options if part.startswith("where:")]


def _matching(result: Result) -> list[tuple[str, str]]:
    chosen = result._origin.options
    if not (chosen and chosen.matching) or table_of(result).rules is PUBLISHED:
        return []
    entries = read_matching(chosen.matching).items()
    return [(path, ", ".join(f"{name}: {_spelt(value)}" for name, value in own.items())) for path, own in entries]


def _spelt(value: Any) -> str:
    try:
        return json.dumps(value, ensure_ascii=False, default=lambda each: getattr(each, "__name__", str(each)))
    except TypeError:  # Aliases may have keys that JSON lacks.
        return str(value)


def warnings_view(warnings: list[str]) -> Markup:
    """Warnings alone, for a report that has no options to show."""
    drawn = fitting("about.html", "warning", (("", clip(text, _LONGEST_WARNING)) for text in warnings), _MOST_BYTES)
    return render("about.html", warnings=drawn, warning_count=len(warnings), options={}, matching_count=0)


def about_view(result: Result, baseline: Result | None, names: tuple[str, str]) -> Markup:
    warnings, matching, options = _warnings(result, baseline, names), _matching(result), _options(result)
    baseline_options = _options(baseline) if baseline else options
    return render(
        "about.html",
        warnings=fitting("about.html", "warning", warnings, _MOST_BYTES),
        warning_count=len(warnings),
        options={"Options": options}
        if options == baseline_options
        else {f"Options of {names[0]}": options, f"Options of {names[1]}": baseline_options},
        matching=fitting("about.html", "matching_entry", matching, _MOST_BYTES),
        matching_count=len(matching),
    )

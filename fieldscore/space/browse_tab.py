"""Browse the benchmark: a case's document with its gold highlighted, beside its schema."""

from functools import partial
from typing import Any

import gradio as gr
from markupsafe import Markup

from fieldscore import families
from fieldscore.core.base.errors import warn
from fieldscore.core.base.wording import show
from fieldscore.core.labels.case import read_cases
from fieldscore.report.html.case_view import case_view
from fieldscore.report.html.page import asset
from fieldscore.space.catalog import GENERATED, Cases, Catalog
from fieldscore.space.notices import noticing
from fieldscore.space.widgets import PRIVATE, menu, split_menu, view


def _found(cases: Cases, words: str) -> list[int]:
    """The positions of the cases that have every word, in any order and however it is spaced."""
    wanted = words.casefold().split()
    texts = ("".join(f"{case['id']} {case['state']}".casefold().split()) for case in cases) if wanted else ()
    return [at for at, text in enumerate(texts) if all(word in text for word in wanted)]


def _position(step: int | None, now: int, count: int, found: list[int]) -> int:
    """The position of the case to show. Previous and Next move between search results, if there are several."""
    if step is None:
        return found[0] if found else 0
    others = [at for at in found if at != now]
    return min(others, key=lambda at: (at - now) * step % count) if step and others else (now + step) % count


def turn_to(
    catalog: Catalog, step: int | None, family: str, split: str, words: str, number: float | None
) -> tuple[Any, Markup]:
    """Show the case `step` away from case `number`, wrapping around. With no step, show the first search result."""
    position, shown = 0, Markup()
    with noticing({}) as notices:
        cases = catalog.cases(family, split)
        found = _found(cases, words or "")
        if step is None and not found and (words or "").strip():
            warn(f"No case has {show(words)} in its id or document.")
        position = _position(step, min(max(int(number or 1), 1), len(cases)) - 1, len(cases), found)
        (case,) = read_cases([cases[position]])
        about, place = families.family(case.family), f"Case {position + 1:,} of {len(cases):,}"
        if position in found:
            place += f" · {found.index(position) + 1:,} of {len(found):,} found"
        credit = f"{about.title}. {about.credit} Licence: {about.licence}."
        offsets = catalog.offsets(cases[position], split)
        shown = case_view(case, offsets, place=place, credit=credit, sought=words if position in found else "")
    # While somebody types a number, it is not written back.
    return gr.skip() if step == 0 else position + 1, notices.view() + shown


def add(catalog: Catalog) -> None:
    with gr.Row():
        family = menu(list(catalog.splits), "Family")
        split = split_menu(catalog, family)
        words = gr.Textbox(label="Find", placeholder="An id or words", scale=2, max_lines=1)
        number = gr.Number(1, label="Case", precision=0, min_width=100)
    with gr.Row():
        previous, following = (gr.Button(label, size="md", min_width=120) for label in ("Previous", "Next"))
    shown = view(turn_to(catalog, None, GENERATED, "test", "", 1)[1], "case-shown")
    shown.js_on_load = f"{shown.js_on_load}\n{asset('case.js')}"
    steps = {
        None: [family.change, split.change, words.submit],
        0: [number.input, number.submit],
        -1: [previous.click],
        1: [following.click],
    }
    for step, triggers in steps.items():
        gr.on(
            triggers,
            partial(turn_to, catalog, step),
            [family, split, words, number],
            [number, shown],
            show_progress_on=shown,
            trigger_mode="always_last",
            **PRIVATE,
        )

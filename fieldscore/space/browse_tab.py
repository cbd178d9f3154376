"""Browse the benchmark: a case's document with its gold highlighted, beside its schema."""

from functools import partial
from typing import Any

import gradio as gr
from gradio.context import get_blocks_context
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

# A browser may forbid storage. Browsing works all the same.
_STORED = "'typed-extraction/1/browse'"
_KEEP = f"(...place) => {{ try {{ sessionStorage.setItem({_STORED}, JSON.stringify(place)); }} catch {{}} }}"
_RECALL = f"() => {{ try {{ return JSON.parse(sessionStorage[{_STORED}]); }} catch {{ return [0, 0, 0, 0]; }} }}"


def _found(cases: Cases, words: str) -> list[int]:
    """The positions of the cases that have every word, in any order and however it is spaced."""
    wanted = words.casefold().split()
    texts = ("".join(f"{case['id']} {case['state']}".casefold().split()) for case in cases) if wanted else ()
    return [at for at, text in enumerate(texts) if all(word in text for word in wanted)]


def _position(step: int | None, now: int, count: int, found: list[int]) -> int:
    """The position of the case to show. Previous and Next move between search results, if there are several."""
    if step is None:
        return found[0] if found else now
    others = [at for at in found if at != now]
    return min(others, key=lambda at: (at - now) * step % count) if step and others else (now + step) % count


def turn_to(
    catalog: Catalog, step: int | None, family: str, split: str, words: str, number: float | None
) -> tuple[Any, Markup]:
    """Show the case `step` away from case `number`, wrapping around. With no step, show the first match, if any."""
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


def _open(catalog: Catalog, family: str, split: str, words: str, listed: str) -> Any:
    """Show the first case or search result of another family or split. `listed` is the one being shown."""
    if listed == f"{family} {split}" or split not in catalog.splits[family]:  # The menu of splits is about to change.
        return gr.skip()
    return *turn_to(catalog, None, family, split, words, 1), f"{family} {split}"


def _reopen(catalog: Catalog, family: Any, split: Any, words: Any, number: Any) -> Any:
    """Go back to the place that the browser kept, if it is still offered."""
    if split not in catalog.splits.get(str(family), ()) or not isinstance(number, int | None):
        return gr.skip()
    splits, words = gr.Dropdown(catalog.splits[family], value=split), str(words or "")
    return family, splits, words, number or 1, turn_to(catalog, 0, family, split, words, number)[1], f"{family} {split}"


def add(catalog: Catalog) -> None:
    with gr.Row():
        family = menu(list(catalog.splits), "Family")
        split = split_menu(catalog, family, keeps_choice=True)
        words = gr.Textbox(label="Find", placeholder="An id or words", scale=2, max_lines=1)
        number = gr.Number(1, label="Case", precision=0, min_width=100)
    with gr.Row():
        previous, following = (gr.Button(label, size="md", min_width=120) for label in ("Previous", "Next"))
    shown = view(turn_to(catalog, None, GENERATED, "test", "", 1)[1], "case-shown")
    shown.js_on_load = f"{shown.js_on_load}\n{asset('case.js')}"
    steps = {
        None: [words.submit],
        0: [number.input, number.submit],
        -1: [previous.click],
        1: [following.click],
    }
    place: list[Any] = [family, split, words, number]
    listed = gr.Textbox(f"{GENERATED} test", visible=False)
    how: dict[str, Any] = {"show_progress_on": shown, "trigger_mode": "always_last", **PRIVATE}
    for step, triggers in steps.items():
        gr.on(triggers, partial(turn_to, catalog, step), place, [number, shown], **how)
    menus, chosen = [family.change, split.change], [family, split, words, listed]
    gr.on(menus, partial(_open, catalog), chosen, [number, shown, listed], preprocess=False, **how)
    gr.on([box.change for box in place], None, place, js=_KEEP, trigger_mode="multiple", **PRIVATE)
    context = get_blocks_context()
    assert context is not None
    context.root_block.load(
        partial(_reopen, catalog), place, [*place, shown, listed], js=_RECALL, preprocess=False, **how
    )

"""The page that holds the tabs, and the settings under which it is served."""

from collections.abc import Callable
from functools import partial
from importlib.resources import files

import gradio as gr
from starlette.middleware import Middleware

from fieldscore.core.base.errors import InputError
from fieldscore.leaderboard.page import board_view
from fieldscore.leaderboard.ranking import rankings
from fieldscore.leaderboard.reading import read_results
from fieldscore.report.html.page import asset, render
from fieldscore.space import browse_tab, case_tab, run_tab, tagging_tab
from fieldscore.space.catalog import Catalog, open_catalog
from fieldscore.space.guard import MAX_UPLOAD_BYTES, RequestGuard
from fieldscore.space.transfers import KEPT_SECONDS
from fieldscore.space.widgets import PRIVATE, view

MOST_WAITING = 32
_MOST_SESSIONS = 256  # Gradio remembers what each was last shown, which can be megabytes.
_SWEEP_SECONDS = 600
_THEME = gr.themes.Base(
    primary_hue="indigo",
    secondary_hue="indigo",
    neutral_hue="slate",
    font=["system-ui", "-apple-system", "Segoe UI", "Roboto", "Liberation Sans", "sans-serif"],
    font_mono=["ui-monospace", "SFMono-Regular", "Menlo", "Consolas", "Liberation Mono", "monospace"],
).set(
    body_background_fill="#f6f7fa",
    body_background_fill_dark="#0c101a",
    block_background_fill_dark="#151b29",
    body_text_color_subdued="*neutral_500",
    input_background_fill_dark="#222b3e",
    input_placeholder_color_dark="*neutral_400",
    link_text_color_dark="*primary_300",
    block_radius="10px",
    block_title_text_color="*body_text_color",
    block_title_text_weight="600",
    button_primary_background_fill="*primary_600",
    button_secondary_background_fill="white",
    button_secondary_background_fill_dark="#151b29",
    button_secondary_background_fill_hover="*neutral_100",
    button_secondary_background_fill_hover_dark="*neutral_800",
    button_border_width="1px",
    button_border_width_dark="1px",
    button_secondary_border_color="*neutral_300",
    button_secondary_border_color_dark="*neutral_700",
)


def build(catalog: Catalog) -> gr.Blocks:
    kept = (_SWEEP_SECONDS, KEPT_SECONDS)
    with gr.Blocks(title="typed-extraction", analytics_enabled=False, delete_cache=kept, fill_width=True) as page:
        view(render("space_masthead.html"))
        tabs: dict[str, Callable[[], object]] = {
            "Try a case": case_tab.add,
            "Score a run": partial(run_tab.add, catalog),
            "Browse": partial(browse_tab.add, catalog),
            "Tagging": tagging_tab.add,
            "Leaderboard": lambda: view(board_view(rankings(read_results())), "leaderboard"),
        }
        with gr.Tabs():
            for name, add in tabs.items():
                with gr.Tab(name):
                    add()
        page.load(None, js="() => fsReopenTab()", **PRIVATE)
    # With the API open, a caller could go round the queue and its bound.
    return page.queue(max_size=MOST_WAITING, default_concurrency_limit=2, api_open=False)


def _assets(kind: str) -> str:
    """The report's style sheet or script, and the Space's additions to it."""
    own = sorted((file for file in files(__package__).iterdir() if file.name.endswith(f".{kind}")), key=str)
    return "\n".join([asset(f"views.{kind}"), *(file.read_text(encoding="utf-8") for file in own)])


def launch() -> None:
    try:
        catalog = open_catalog()
    except InputError as error:
        raise SystemExit(f"error: {error}") from None
    build(catalog).launch(
        theme=_THEME,
        # Gradio would rewrite the selectors of a style sheet given as `css`.
        head=f"<style>{_assets('css')}</style><script>{_assets('js')}</script>",
        max_file_size=MAX_UPLOAD_BYTES,
        app_kwargs={"middleware": [Middleware(RequestGuard)]},
        state_session_capacity=_MOST_SESSIONS,
        footer_links=["api"],
        run_history=False,
        enable_monitoring=False,
        ssr_mode=False,
    )

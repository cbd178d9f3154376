"""What every form does in the browser: it keeps its values, and says when its result no longer matches them.

The script is forms.js. None of these listeners calls the server, so they work while the connection is down.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import gradio as gr
from gradio.context import get_blocks_context

from fieldscore.report.html.page import render
from fieldscore.space.widgets import PRIVATE, view


@dataclass(frozen=True)
class Form:
    """A tab's form. With `is_quick`, it is scored again automatically after a reload and while an error is fixed."""

    name: str
    boxes: dict[str, Any]
    is_quick: bool = False

    @contextmanager
    def answer(self) -> Iterator[None]:
        """The place of the result and its downloads."""
        with gr.Column(elem_id=f"{self.name}-answer", elem_classes="answer"):
            view(render("space_state.html"))
            yield

    def _script(self, step: str) -> str:
        return f"(...values) => fsForm({self.name!r}).{step}(values)"

    def keep(self) -> None:
        boxes = list(self.boxes.values())
        names = [box.elem_id if isinstance(box, gr.File) else name for name, box in self.boxes.items()]
        restore = f"(...values) => fsForm({self.name!r}).restore(values, {names!r}, {int(self.is_quick)})"
        context = get_blocks_context()
        assert context is not None
        context.root_block.load(None, boxes, boxes, js=restore, **PRIVATE)
        changes = [box.change for box in boxes]
        gr.on(changes, None, boxes, js=self._script("changed"), trigger_mode="multiple", **PRIVATE)

    def on(
        self,
        button: gr.Button,
        work: Callable[..., Any],
        outputs: Sequence[Any],
        *,
        reads: bool = True,
        also: Sequence[Any] = (),
        **more: Any,
    ) -> None:
        """Make `button` run `work` and fill `outputs`, a view first. An example sets `reads` to False.

        `work` gets the values of the boxes, and then those of `also`.
        """
        inputs = list(self.boxes.values()) if reads else []
        # The browser numbers each request and the number comes back with the result, so neither can pass for another.
        number = gr.Number(visible="hidden")

        def numbered(request: float, *values: Any) -> list[Any]:
            results = work(*values)
            return [request, *(results if len(outputs) > 1 else [results])]

        done = button.click(
            numbered,
            [number, *inputs, *also],
            [number, *outputs],
            js=self._script("sent" if reads else "sentExample"),
            show_progress_on=outputs[0],
            trigger_mode="always_last",
            **more,
            **PRIVATE,
        )
        number.change(None, number, js=self._script("answered"), trigger_mode="multiple", **PRIVATE)
        done.failure(None, js=self._script("failed"), **PRIVATE)

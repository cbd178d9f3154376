"""The Gradio Space. Run it with `python app.py`; docs/report.md describes it."""

from fieldscore.space.server import launch

if __name__ == "__main__":
    launch()

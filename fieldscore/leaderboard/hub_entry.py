"""The entry that a model's repository on the Hub holds in `.eval_results`."""

from fieldscore.core.measures.accuracy import HEADLINE
from fieldscore.leaderboard import cells
from fieldscore.leaderboard.submission import Submission

TASKS = ("all", "full")


def why_no_entry(run: Submission, has_own_gold: bool) -> str | None:
    """Why the run gets no entry for the Hub, or None. The Hub ranks by value alone, so all must be scored alike."""
    if run.cases not in TASKS or has_own_gold:
        return "its tasks are all and full, each on its whole test split, with its own schemas and gold"
    settings = (part for part in run.signature.split("|") if not part.startswith(("version:", "gold:")))
    if changed := [part for part in settings if part != "rules:benchmark"]:
        return f"it ranks only runs with the default options, and this one has {', '.join(changed)}"
    return None


def entry_yaml(run: Submission, dataset: str) -> str:
    facts = run.facts
    notes = f"{HEADLINE} in percent, 95% interval {cells.interval(run)}", run.signature, facts.settings
    entry = {
        "dataset": {"id": dataset, "task_id": run.cases},
        "value": round(100 * run.headline, 2),
        "date": facts.date,
        "source": facts.link and {"url": facts.link, "name": facts.by or facts.model},
        "notes": "; ".join(filter(None, notes)),
    }
    stated = {key: value for key, value in entry.items() if value is not None}
    import yaml

    return yaml.safe_dump([stated], sort_keys=False, allow_unicode=True, width=2000)

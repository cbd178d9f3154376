"""The words and figures that the page and the Markdown share. All of them are plain text."""

from fieldscore import families
from fieldscore.core.base.wording import counted, percent
from fieldscore.core.measures.measure import MEASURES
from fieldscore.leaderboard.ranking import Ranking, Row
from fieldscore.leaderboard.submission import Submission

_COLUMNS = ("f1", "hallucination", "miss", "cost_per_1000")
INTRODUCTION = (
    "The headline is the share of fields that are exactly right, averaged over families, with its 95% interval. "
    "A rank is a range where a paired test cannot separate systems. A floor uses no model: it shows what a "
    "score is worth. Runs are ranked together only if they have the same cases, rules and options."
)
KEY = (
    "A range of ranks runs from just below the systems that beat this one to just above those that it beats, by a "
    "paired permutation test over documents at 5%, with Holm's correction. "
    "F1, hallucination and miss count all fields together, "
    "so large families weigh more in them. Hallucination is the share of null fields that were given a value, and "
    "miss the share of stated values that were answered null: lower is better. A failed case counts at its worst: "
    "its nulls as invented, and its values as missed or wrong. Cost is for 1,000 documents, where a run states it. "
    "Results are as their submitters scored them."
)


def rank(row: Row) -> str:
    return str(row.rank) if row.rank == row.worst_rank else f"{row.rank}–{row.worst_rank}"


def title(table: Ranking) -> str:
    """What the cases are, in words, before their name. A user's own file has only its name."""
    name = table.cases.split(" ")[0].removesuffix(",")
    words = families.family(name).title if name in families.FAMILY_NAMES else families.GROUPS.get(name)
    return f"{words}: {table.cases}" if words else table.cases


def columns(table: Ranking) -> dict[str, str]:
    """The measures that some run has, with their titles."""
    known = (name for name in _COLUMNS if any(row.run.measures[name] is not None for row in table.rows))
    return {name: MEASURES[name].title for name in known}


def interval(run: Submission) -> str:
    return "–".join(percent(end).removesuffix("%") for end in run.interval)


def measure(run: Submission, name: str) -> str:
    return MEASURES[name].written(run.measures[name])


def about(run: Submission) -> str:
    failed = run.measures["failed"] and f"{percent(run.measures['failed'])} of fields had no usable reply"
    return " · ".join(filter(None, (run.facts.by, run.facts.date, run.facts.settings, failed)))


def scope(table: Ranking) -> str:
    cases, count = counted(int(table.rows[0].run.measures["cases"]), "case"), len(table.families)
    text = cases if count == 1 else f"{cases} in {count} families"
    remedy = "Submit these runs again to rank them with new ones"
    return f"{text}, under an earlier version of the rules. {remedy}" if table.is_outdated else text

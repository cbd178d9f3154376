"""The words and figures that the page and the Markdown share. All of them are plain text."""

from fieldscore.core.base.wording import counted, percent
from fieldscore.core.measures.measure import MEASURES
from fieldscore.leaderboard.ranking import Ranking, Row
from fieldscore.leaderboard.submission import Submission

COLUMNS = {name: MEASURES[name].title for name in ("f1", "hallucination", "miss", "cost_per_1000")}
INTRODUCTION = (
    "The headline is the share of fields that are exactly right, averaged over families, with its 95% interval. "
    "Systems that a paired test cannot separate share a rank, marked =. A floor uses no model: it shows what a "
    "score is worth. Runs are ranked together only if they have the same cases, rules and options."
)
KEY = (
    "A new rank begins only where every system above beats every system below, by a paired permutation test over "
    "documents at 5%, with Holm's correction. So ties can chain. F1, hallucination and miss count all fields together, "
    "so large families weigh more in them. Hallucination is the share of null fields that were given a value, and "
    "miss the share of stated values that were answered null: lower is better. A failed case counts at its worst: "
    "its nulls as invented, and its values as missed or wrong. Cost is for 1,000 documents, where a run states it. "
    "Results are as their submitters scored them."
)


def rank(row: Row) -> str:
    return f"{row.rank}=" if row.is_tied else str(row.rank)


def interval(run: Submission) -> str:
    return "–".join(percent(end).removesuffix("%") for end in run.interval)


def measure(run: Submission, name: str) -> str:
    return MEASURES[name].written(run.measures[name])


def about(row: Row, table: Ranking) -> str:
    run, beaten = row.run, [table.rows[at].run.facts.model for at in row.beats if table.rows[at].rank == row.rank]
    wins = f"Within its rank, it beats {', '.join(beaten)}" if beaten else None
    failed = run.measures["failed"] and f"{percent(run.measures['failed'])} of fields had no usable reply"
    return " · ".join(filter(None, (run.facts.by, run.facts.date, run.facts.settings, failed, wins)))


def scope(table: Ranking) -> str:
    cases, families = counted(int(table.rows[0].run.measures["cases"]), "case"), len(table.families)
    text = cases if families == 1 else f"{cases} in {families} families"
    remedy = "Submit these runs again to rank them with new ones"
    return f"{text}, under an earlier version of the rules. {remedy}" if table.is_outdated else text

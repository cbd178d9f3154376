"""`typed-extraction submit`."""

from pathlib import Path
from typing import Annotated

import typer

from fieldscore.cli.inputs import PredictionsArgument, ScoringInputs, takes_inputs
from fieldscore.core.base.errors import InputError
from fieldscore.core.base.wording import percent
from fieldscore.files import write_text
from fieldscore.hub import REPO_ID
from fieldscore.leaderboard import cells
from fieldscore.leaderboard.facts import Facts
from fieldscore.leaderboard.hub_entry import TASKS, entry_yaml, why_no_entry
from fieldscore.leaderboard.submission import Submission
from fieldscore.outputs import HUB_ENTRY, RESULT, check_outputs, write_output
from fieldscore.report.plain import plain
from fieldscore.trends.results import to_store


@takes_inputs
def submit(
    inputs: ScoringInputs,
    predictions: PredictionsArgument,
    model: Annotated[str, typer.Option(metavar="NAME", help="What the board calls the system.")],
    out: Annotated[Path, typer.Option(metavar="FILE.json", help="The result to write.")],
    by: Annotated[str | None, typer.Option(metavar="NAME", help="Who made the run.")] = None,
    date: Annotated[str | None, typer.Option(metavar="YYYY-MM-DD", help="When the run was made.")] = None,
    settings: Annotated[str | None, typer.Option(metavar="TEXT", help="What it takes to repeat the run.")] = None,
    link: Annotated[str | None, typer.Option(metavar="URL", help="Where to find the predictions or code.")] = None,
    floor: Annotated[bool, typer.Option("--floor", help="Mark a baseline that uses no model.")] = False,
    repo: Annotated[str, typer.Option(metavar="OWNER/NAME", help="The dataset that the Hub's entry names.")] = REPO_ID,
) -> None:
    """Score a run and write its result for a leaderboard. Nothing is sent anywhere."""
    facts = Facts(model, by, date, settings, link, floor)
    if out.suffix.lower() != ".json" or out.name.startswith("."):
        raise InputError("a board reads visible files that end in .json. Name the result so.", at=out)
    cases, entry = _title(inputs), out.parent / ".eval_results" / f"{out.stem}.yaml"
    check_outputs([(out, RESULT), (entry if cases in TASKS else None, HUB_ENTRY)], [*inputs.files, predictions])
    run = Submission.of(result := inputs.score(predictions), facts, cases)
    reason = why_no_entry(run, has_own_gold=any(inputs.files) or inputs.options.not_labelled is not None)
    write_text(out, run.to_json(trend=to_store(result)))
    print(plain(f"{model} scores {percent(run.headline)} ({cells.interval(run)}) on {cases}. Wrote {out}."))
    if reason:
        print(plain(f"There is no entry for the Hub: {reason}."))
    else:
        write_output(entry, HUB_ENTRY, entry_yaml(run, repo))
        print(plain(f"Wrote {entry}. Put it in .eval_results in the model's repository on the Hub."))


def _title(inputs: ScoringInputs) -> str:
    """The name of the cases on a leaderboard. It leaves out the file's folders, since results are shared."""
    name = Path(inputs.cases).resolve().name if Path(inputs.cases).name in ("", "..") else Path(inputs.cases).name
    split = None if inputs.split == "test" else f"{inputs.split} split"
    sample = None if inputs.options.limit is None else f"at most {inputs.options.limit:,} cases of each family"
    return ", ".join(filter(None, (name, split, sample)))

"""`typed-extraction publish`: one commit to the dataset and one to the Space."""

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from fieldscore.cli.commands.export import DataDirOption, RepoIdOption
from fieldscore.core.base.errors import Code, InputError, require, warn
from fieldscore.core.base.wording import counted, listed
from fieldscore.hub import REPO_ID
from fieldscore.report.plain import plain

if TYPE_CHECKING:
    from fieldscore.hub.remote import Plan

_NO_TOKEN = "There is no Hugging Face token. Run `hf auth login`, or set HF_TOKEN to one that can write."
_OFFER = "The Hub refused a Gradio Space. Publish the metric in a free static one, with the leaderboard as its page?"
_LISTED_FILES = 80


def publish(
    repo_id: RepoIdOption = REPO_ID,
    private: Annotated[bool, typer.Option("--private", help="Create the repositories as private ones.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would change, and change nothing.")] = False,
    data_dir: DataDirOption = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace other people's files and withdraw splits without asking.")
    ] = False,
    allow_unpinned: Annotated[
        bool, typer.Option("--allow-unpinned", help="Publish data built from files that differ from their pins.")
    ] = False,
    static: Annotated[
        bool | None,
        typer.Option(
            "--static/--gradio",
            help="A static Space is free, and shows the leaderboard. By default, as it is already, or else Gradio.",
            show_default=False,
        ),
    ] = None,
) -> None:
    """Publish the benchmark as a dataset, and the metric and app as a Space."""
    hub = require("huggingface_hub", "Publishing")
    from fieldscore.hub import remote
    from fieldscore.hub.dataset import build_dataset
    from fieldscore.hub.space import build_space, metric_name

    def stop(obstacle: str) -> None:
        if not dry_run:
            raise InputError(f"{obstacle} Nothing was published.")
        warn(f"A real run would stop here. {obstacle}")

    metric_name(repo_id)
    api = hub.HfApi()
    if hub.get_token():
        remote.check_token(api)
    else:
        stop(_NO_TOKEN)
    dataset = build_dataset(repo_id, data_dir)
    if (unpinned := dataset.record["unpinned"]) and not allow_unpinned:
        stop(f"The pins do not match {listed(unpinned)}. Use the upstream files, or pass --allow-unpinned.")
    space = build_space(repo_id, static=remote.is_static(api, repo_id) if static is None else static)
    plans = [remote.plan(api, repo_id, repository, private=private) for repository in (dataset, space)]
    print("\n".join(plain(line) for plan in plans for line in _described(plan)), flush=True)
    for plan in plans:
        if private and not plan.is_private:
            stop(f"The {plan.name} is public. Make it private in its settings, or leave out --private.")
    if f"{repo_id.partition('/')[2]}.py" in plans[0].changes.kept:
        warn(f"The {plans[0].name} holds a script of its own name, so load_dataset will refuse it. Remove the script.")
    losses = _losses(plans)
    if losses and not overwrite and (dry_run or not _confirmed(f"This would {losses}. Go on?")):
        stop(f"This would {losses}. Pass --overwrite to allow it.")
    if dry_run:
        print("This was a dry run. Nothing was published.")
        return
    for plan in plans:
        try:
            address = remote.carry_out(api, plan)
        except InputError as error:
            is_new_app = plan.parent is None and plan.repository.record.get("sdk") == "gradio"
            if not (error.code is Code.PAYMENT_REQUIRED and is_new_app and _confirmed(_OFFER)):
                raise
            address = remote.carry_out(
                api, remote.plan(api, repo_id, build_space(repo_id, static=True), private=private)
            )
        print(plain(f"Published the {plan.name}: {address}" if address else f"The {plan.name} is up to date."))


def _losses(plans: list["Plan"]) -> str:
    """What publishing would destroy, in words: other people's files, and splits that a wrong --data-dir left out."""
    foreign = sum(len(plan.changes.overwritten) for plan in plans)
    splits = sum(path.endswith(".parquet") for plan in plans for path in plan.changes.deleted)
    losses = {
        f"overwrite {counted(foreign, 'file')} that this command did not write": foreign,
        f"withdraw {counted(splits, 'published split')}": splits,
    }
    return " and ".join(loss for loss, count in losses.items() if count)


def _confirmed(question: str) -> bool:
    try:
        return sys.stdin.isatty() and typer.confirm(question, err=True)
    except typer.Abort:
        return False


def _described(plan: "Plan") -> Iterator[str]:
    changes = plan.changes
    yield f"{plan.name} ({'new, ' if plan.parent is None else ''}{'private' if plan.is_private else 'public'})"
    # Whatever is lost is named in full, however much it is.
    yield from (f"  overwrite  {path} (not written by this command)" for path in changes.overwritten)
    yield from (f"  delete     {path} (from an earlier publish)" for path in changes.deleted)
    yield from (f"  update     {path}" for path in changes.updated)
    for action, paths in (("add", changes.added), ("leave", changes.kept)):
        shown = paths if len(paths) <= _LISTED_FILES else [counted(len(paths), "file")]
        yield from (f"  {action:<11}{path}" for path in shown)
    if changes.unchanged:
        yield f"  unchanged  {counted(len(changes.unchanged), 'file')}"

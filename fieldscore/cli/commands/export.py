"""`typed-extraction export`: both Hub repositories as folders."""

from pathlib import Path
from typing import Annotated

import typer

from fieldscore.core.base.errors import InputError
from fieldscore.core.base.wording import counted
from fieldscore.hub import REPO_ID
from fieldscore.report.plain import plain

RepoIdOption = Annotated[str, typer.Option(metavar="OWNER/NAME", help="The name of both the dataset and the Space.")]
DataDirOption = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="Read upstream files from DIR/FAMILY, download nothing, and skip what is absent."),
]


def export(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write.", show_default=False)],
    data_dir: DataDirOption = None,
    repo_id: RepoIdOption = REPO_ID,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace files that no export wrote.")] = False,
    static: Annotated[bool, typer.Option("--static", help="Put the leaderboard in the Space, not the app.")] = False,
) -> None:
    """Write the benchmark to DIR/dataset, and the metric and app to DIR/space."""
    from fieldscore.hub.dataset import build_dataset
    from fieldscore.hub.folders import write_folders
    from fieldscore.hub.space import build_space

    for path in (folder, folder / "dataset", folder / "space"):
        if path.exists() and not path.is_dir():
            raise InputError("this is a file, where the export needs a folder. Choose another DIR.", at=path)
    space = build_space(repo_id, static=static)
    dataset = build_dataset(repo_id, data_dir)
    write_folders(folder, [dataset, space], overwrite=overwrite)
    cases = dataset.record["cases"]
    print(plain(f"{folder / 'dataset'}: {counted(sum(cases.values()), 'case')} in {counted(len(cases), 'split')}"))
    print(plain(f"{folder / 'space'}: the metric and the {'leaderboard' if static else 'app'}"))

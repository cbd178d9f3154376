"""The Space: the metric as `evaluate` fetches it, and the app with the package beside it, or the leaderboard."""

from contextlib import suppress
from importlib import metadata
from pathlib import Path

from fieldscore.core.base.errors import InputError, require
from fieldscore.core.base.wording import show
from fieldscore.hub.bundle import bundled_metric
from fieldscore.hub.cards import card
from fieldscore.hub.repository import STATIC, Files, Repository, with_manifest

_DISTRIBUTION = "typed-extraction"
_PACKAGE = Path(__file__).resolve().parents[1]
_SPACE_RUNS_ON = {"python_version": "3.11", "sys_platform": "linux", "platform_system": "Linux", "os_name": "posix"}
# What the wheel ships. Any other file that lies in a checkout must not be published.
_SHIPPED = {".py", ".pyi", ".css", ".html", ".jinja", ".js", ".json", ".md", ".txt", ".typed"}


def metric_name(repo_id: str) -> str:
    """The metric's module name, which is the repository's. Raises if evaluate could not import it."""
    owner, _, name = repo_id.rpartition("/")
    hub = require("huggingface_hub.utils", "Naming the repositories")
    is_valid = False
    with suppress(ValueError):
        hub.validate_repo_id(repo_id)
        is_valid = True
    if not (is_valid and owner and "." not in repo_id and repo_id.isascii() and repo_id.isprintable()):
        raise InputError(
            f"{show(repo_id)} cannot name the repositories. Write OWNER/NAME, each of letters, digits, _ and single -. "
            "evaluate cannot load an id with a dot."
        )
    if name in ("app", "fieldscore"):
        raise InputError(f"{show(repo_id)}: the Space needs the name {name} for its own code. Choose another.")
    return name


def build_space(repo_id: str, *, static: bool = False) -> Repository:
    """Build the Space's files. A `static` Space, which is free, holds the leaderboard in place of the app."""
    # A checkout and an installed wheel both keep the top-level modules beside the package.
    top, distribution = _PACKAGE.parent, metadata.distribution(_DISTRIBUTION)
    files = bundled_metric(top / "typed_extraction.py", _PACKAGE / "core", metric_name(repo_id))
    files["LICENSE"] = (distribution.read_text("licenses/LICENSE") or (top / "LICENSE").read_text("utf-8")).encode()
    if static:
        from fieldscore.leaderboard.page import board_page

        files["index.html"] = board_page().encode()
        runs_with = {"sdk": STATIC, "app_file": "index.html"}
    else:
        requirements = _requirements(distribution.requires or [], "space")
        files |= _package_files() | {"app.py": (top / "app.py").read_bytes()}
        files["requirements.txt"] = "".join(f"{line}\n" for line in requirements).encode()
        versions = {"sdk_version": _oldest_gradio(requirements), "python_version": _SPACE_RUNS_ON["python_version"]}
        runs_with = {"sdk": "gradio", **versions, "app_file": "app.py"}
    header = {
        "title": "Typed extraction",
        "short_description": "Score typed extractions: right, invented, missed",
        **runs_with,
        "license": "apache-2.0",
        "tags": ["evaluate", "metric"],
        "datasets": [repo_id],
    }
    files["README.md"] = card("space.md", header, repo_id=repo_id, version=distribution.version, static=static)
    return with_manifest("space", files, version=distribution.version, sdk=runs_with["sdk"])


def _package_files() -> Files:
    paths = (path.relative_to(_PACKAGE.parent) for path in sorted(_PACKAGE.rglob("*")) if path.suffix in _SHIPPED)
    return {
        path.as_posix(): (_PACKAGE.parent / path).read_bytes()
        for path in paths
        if not any(part.startswith(".") for part in path.parts)
    }


def _requirements(declared: list[str], extra: str) -> list[str]:
    """What installing an extra brings, with the extras that it names spelt out, since the Space installs no package."""
    from packaging.requirements import Requirement

    found: set[str] = set()
    for requirement in map(Requirement, declared):
        if requirement.marker and not requirement.marker.evaluate(_SPACE_RUNS_ON | {"extra": extra}):
            continue
        if requirement.name == _DISTRIBUTION:
            found.update(line for other in requirement.extras for line in _requirements(declared, other))
        else:
            requirement.marker = None
            found.add(str(requirement))
    return sorted(found)


def _oldest_gradio(requirements: list[str]) -> str:
    """The lowest Gradio release that is allowed, in the three parts that the card needs."""
    (floor,) = (line.removeprefix("gradio>=") for line in requirements if line.startswith("gradio>="))
    return floor + ".0" * (2 - floor.count("."))

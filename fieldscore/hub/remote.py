"""Reading what a Hub repository holds, and changing it in one commit."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi
from huggingface_hub.errors import RepositoryNotFoundError
from huggingface_hub.hf_api import RepoFile

from fieldscore.core.base.errors import Advice, Code, InputError
from fieldscore.core.base.wording import listed
from fieldscore.hub.repository import MANIFEST, STATIC, Changes, Repository, compare, recorded_digests

_TIMEOUT_SECONDS = 30
_STARTER_FILES = {".gitattributes", "README.md", "index.html", "style.css"}  # What the Hub puts in a new Space.
_PAYMENT_REQUIRED = 402
_REMEDIES = {
    401: "The token is not valid. Run `hf auth login`, or set HF_TOKEN to one that can write.",
    _PAYMENT_REQUIRED: "A Gradio Space needs a paid plan. {Add static} for a free one, which shows the leaderboard.",
    403: "Use a token that can write there, or give a name of your own with {repo_id}.",
    409: "The name is taken by a repository that this token cannot see, or it changed meanwhile. Check, then retry.",
    412: "Somebody changed it after it was read. Publish again to see what is there.",
}


@dataclass(frozen=True)
class Plan:
    """What publishing one repository would do. `parent` is the commit that was read, or None if there is none yet."""

    repo_id: str
    repository: Repository
    parent: str | None
    is_private: bool
    changes: Changes

    @property
    def name(self) -> str:
        return f"{self.repository.kind} {self.repo_id}"


def check_token(api: HfApi) -> None:
    """Raise if the Hub rejects the token. Other calls cannot tell a bad token from a missing repository."""
    with _asking(api, "accept the token"):
        api.whoami()


def plan(api: HfApi, repo_id: str, repository: Repository, *, private: bool) -> Plan:
    kind = repository.kind
    with _asking(api, f"show the {kind} {repo_id}"):
        try:
            info = api.repo_info(repo_id, repo_type=kind, timeout=_TIMEOUT_SECONDS)
        except RepositoryNotFoundError:
            return Plan(repo_id, repository, None, private, compare(repository.files, {}, {}))
        present, manifest = _listing(api, repo_id, kind, info.sha), None
        if MANIFEST in present:
            with tempfile.TemporaryDirectory() as cache:
                path = api.hf_hub_download(repo_id, MANIFEST, repo_type=kind, revision=info.sha, cache_dir=cache)
                manifest = Path(path).read_bytes()
        ours = _starter_files(api, repo_id, kind, present) or recorded_digests(manifest)
    changes = compare(repository.files, present, ours)
    return Plan(repo_id, repository, info.sha, bool(info.private), changes)


def _starter_files(api: HfApi, repo_id: str, kind: str, present: dict[str, str]) -> dict[str, set[str]]:
    """What the Hub wrote when it made the repository, if nobody has committed since, as after a failed publish."""
    if "README.md" not in present or not _STARTER_FILES.issuperset(present):
        return {}
    if [commit.title for commit in api.list_repo_commits(repo_id, repo_type=kind)] != ["initial commit"]:
        return {}
    return {path: {digest} for path, digest in present.items() if path != ".gitattributes"}


def is_static(api: HfApi, repo_id: str) -> bool:
    """Whether the Space exists and is a static one."""
    with _asking(api, f"show the space {repo_id}"):
        try:
            return api.space_info(repo_id, timeout=_TIMEOUT_SECONDS).sdk == STATIC
        except RepositoryNotFoundError:
            return False


def carry_out(api: HfApi, plan: Plan) -> str | None:
    """Make the commit and return its address, or None if nothing would change."""
    kind, files, changes = plan.repository.kind, plan.repository.files, plan.changes
    if not (changes.written or changes.deleted):
        return None
    if plan.parent is None:
        # Not `exist_ok`: a repository that the plan did not see may hold files that nobody was shown.
        with _asking(api, f"create the {plan.name}"):
            sdk = plan.repository.record.get("sdk")
            api.create_repo(plan.repo_id, repo_type=kind, private=plan.is_private or None, space_sdk=sdk)
    operations: list[CommitOperationAdd | CommitOperationDelete] = [
        *(CommitOperationAdd(path, files[path]) for path in changes.written),
        *(CommitOperationDelete(path, is_folder=False) for path in changes.deleted),
    ]
    with _asking(api, f"take the commit to the {plan.name}"):
        message = f"Publish version {plan.repository.record['version']}"
        commit = api.create_commit(
            plan.repo_id, operations, commit_message=message, repo_type=kind, parent_commit=plan.parent
        )
    with _asking(api, f"show the {plan.name} after the commit"):
        absent = compare(files, _listing(api, plan.repo_id, kind, commit.oid), {}).written
    # The client silently leaves out whatever the repository's .gitignore names.
    if absent:
        raise InputError(f"The commit to the {plan.name} lacks {listed(absent)}. Check its .gitignore, then retry.")
    return commit.commit_url


def _listing(api: HfApi, repo_id: str, kind: str, revision: str | None) -> dict[str, str]:
    entries = api.list_repo_tree(repo_id, repo_type=kind, revision=revision, recursive=True)
    return {
        entry.path: entry.lfs.sha256 if entry.lfs else entry.blob_id for entry in entries if isinstance(entry, RepoFile)
    }


@contextmanager
def _asking(api: HfApi, action: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # The client's errors share no class: they come from it, its HTTP library and Xet.
        cause = error if hasattr(error, "response") else error.__cause__  # A failed upload comes wrapped.
        status = getattr(getattr(cause, "response", None), "status_code", None)
        said = " ".join(str(getattr(cause, "server_message", None) or error).split())[:200].rstrip(".")
        remedy = _REMEDIES.get(status or 0, "Check the connection and HF_ENDPOINT, then retry.")
        reason = f"HTTP {status}: {said}" if status else said or type(error).__name__
        code = Code.PAYMENT_REQUIRED if status == _PAYMENT_REQUIRED else None
        raise InputError(f"{api.endpoint} did not {action} ({reason}). ", Advice(remedy), code=code) from error

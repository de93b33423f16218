"""Writing to a repository on the Hub. Every push, of a model or of a dataset, goes through here."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from huggingface_hub import CommitInfo, CommitOperationAdd, CommitOperationDelete, HfApi, get_token

from .errors import InputError

_WEIGHTS = re.compile(r"model(-\d+-of-\d+)?\.safetensors(\.index\.json)?|onnx/(export\.json|score_.*)")


class HubError(InputError):
    """The Hub refused a push, or could not be reached."""


@dataclass(frozen=True)
class HubRepository:
    """Where a push goes.

    Args:
        repo_id: `user/name`, or `name` for one of the token's owner.
        private: A new repository is private unless this is `False`. If it is `True`, a public one is refused.
        token: Default: `HF_TOKEN`, or the one that `hf auth login` stored.
        revision: A branch, which is made if it is not there.
        create_pr: Open a pull request instead of committing.
    """

    repo_id: str
    private: bool | None = None
    token: str | bool | None = field(default=None, repr=False)
    revision: str | None = None
    create_pr: bool = False
    repo_type: str = "model"

    def prepare(self) -> Self:
        """Make the repository and the branch, and see that they can be written to. The result has the full name."""
        with self._client("Check the name, the network, and that the token may write there") as hub:
            name = hub.create_repo(
                self.repo_id, private=self.private is not False, repo_type=self.repo_type, exist_ok=True
            ).repo_id
            # Making a repository that is already there succeeds for anyone who may read it.
            if not self.create_pr:
                hub.auth_check(name, repo_type=self.repo_type, write=True)
            if self.private and not hub.repo_info(name, repo_type=self.repo_type).private:
                raise HubError(f"{name} exists and is public: make it private in its settings, or choose another name")
            if self.revision and not self.create_pr and not self.revision.startswith("refs/pr/"):
                hub.create_branch(name, branch=self.revision, repo_type=self.repo_type, exist_ok=True)
        return replace(self, repo_id=name)

    def upload(self, folder: Path, message: str, description: str | None = None) -> CommitInfo:
        """Commit the folder's files, all or none. Earlier weights go, since they could be loaded in place of these."""
        files = {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*")) if path.is_file()}
        with self._client("The repository is as it was") as hub:
            present = hub.list_repo_files(self.repo_id, revision=self.revision, repo_type=self.repo_type)
            stale = [name for name in present if _WEIGHTS.fullmatch(name) and name not in files]
            return hub.create_commit(
                self.repo_id,
                [*map(CommitOperationDelete, stale), *(CommitOperationAdd(*file) for file in files.items())],
                commit_message=message,
                commit_description=description,
                repo_type=self.repo_type,
                revision=self.revision,
                create_pr=self.create_pr,
            )

    @contextmanager
    def _client(self, remedy: str) -> Iterator[HfApi]:
        token = self.token.strip() if isinstance(self.token, str) else self.token is not False and get_token()
        if not token:
            raise HubError(f"pushing to {self.repo_id} needs a token: run `hf auth login`, or set HF_TOKEN")
        try:
            yield HfApi(token=token)
        except HubError:
            raise
        except Exception as error:  # the Hub's client and its HTTP library share no narrower base
            reason = " ".join(str(error).split()) or type(error).__name__
            raise HubError(f"could not push to {self.repo_id} ({reason}). {remedy}") from error

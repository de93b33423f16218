"""A run's output folder, which a kill at any moment leaves fit to resume from.

`unfinished.json` is there from the first step until the model is whole. A checkpoint counts once it holds `complete`.
"""

import json
import shutil
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from hf_relex.models.errors import InputError

_MODEL_FILES = ("config.json", "model.safetensors", "tokenizer.json", "README.md", "results.json")
_COMPLETE = "complete"


class RunFolder:
    def __init__(self, path: str | Path, overwrite: bool) -> None:
        self.path, self.overwrite = Path(path), overwrite
        self._marker, self._staging = self.path / "unfinished.json", self.path / ".saving"

    def check_free(self) -> None:
        """Refuse a folder that holds a finished run, or anything else that this run would replace."""
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"{self.path} is a file: --output_dir must be a folder")
        if self.overwrite or self._marker.exists():
            return
        if taken := [path.name for path in (*map(self.path.joinpath, _MODEL_FILES), *self._all()) if path.exists()]:
            raise InputError(
                f"{self.path} already holds {taken[0]}, as a finished run does: choose another --output_dir, or add "
                "--overwrite_output_dir"
            )

    def resumable(self, settings: dict[str, Any]) -> Path | None:
        """The last complete checkpoint of an unfinished run with these settings."""
        self.check_free()
        complete = self._complete()
        if not complete or not self._marker.exists():
            return None
        earlier, settings = json.loads(self._marker.read_text("utf-8")), json.loads(json.dumps(settings))
        if not (changed := [name for name in earlier | settings if earlier.get(name) != settings.get(name)]):
            return complete[-1]
        if self.overwrite:
            return None
        raise InputError(
            f"{self.path} holds an unfinished run that differs in {', '.join(changed)}. To resume it, repeat its "
            "command; to start again, add --overwrite_output_dir"
        )

    def begin(self, settings: dict[str, Any], resuming: bool) -> None:
        self._remove([path for path in self._all() if not resuming or not (path / _COMPLETE).exists()])
        self.path.mkdir(parents=True, exist_ok=True)
        draft = self._marker.with_suffix(".part")
        draft.write_text(json.dumps(settings, indent=2), "utf-8")
        draft.replace(self._marker)

    def checkpoint(self, step: int) -> Path:
        return self.path / f"checkpoint-{step}"

    def complete_checkpoint(self, step: int, latest: int, best_step: int | None) -> None:
        """Mark this step's checkpoint, then remove all but the `latest` few and the best."""
        (self.checkpoint(step) / _COMPLETE).touch()
        self._remove([path for path in self._complete()[:-latest] if path != self.checkpoint(best_step or 0)])

    def finish(self, write: Callable[[Path], None]) -> None:
        """Have the model written aside and move it in, so that a model it replaces stays until it is whole."""
        shutil.rmtree(self._staging, ignore_errors=True)
        write(self._staging)
        for file in sorted(self._staging.iterdir(), key=lambda file: file.name == "config.json"):
            file.replace(self.path / file.name)
        self._staging.rmdir()
        self._marker.unlink()
        self._remove(self._all())

    def _all(self) -> list[Path]:
        steps = (path.name.removeprefix("checkpoint-") for path in self.path.glob("checkpoint-*/"))
        return [self.checkpoint(step) for step in sorted(int(step) for step in steps if step.isdecimal())]

    def _complete(self) -> list[Path]:
        return [path for path in self._all() if (path / _COMPLETE).exists()]

    def _remove(self, checkpoints: Collection[Path]) -> None:
        for path in reversed(list(checkpoints)):  # the latest first: an earlier one may hold its best weights
            (path / _COMPLETE).unlink(missing_ok=True)
            shutil.rmtree(path)

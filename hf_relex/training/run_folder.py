"""A run's output folder, which a kill at any moment leaves fit to resume from.

`unfinished.json` is there from the first step until the model is whole. A checkpoint counts once it holds `complete`.
"""

import json
import shutil
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from hf_relex.inference.loading import RESULTS_NAME, UNFINISHED_NAME
from hf_relex.models.errors import InputError

_MODEL_FILES = ("config.json", "model.safetensors", "tokenizer.json", "README.md", RESULTS_NAME)
_COMPLETE = "complete"


class RunFolder:
    def __init__(self, path: str | Path, overwrite: bool = False) -> None:
        self.path, self.overwrite = Path(path), overwrite
        self._marker, self._staging = self.path / UNFINISHED_NAME, self.path / ".saving"
        self._lock: FileLock | None = None

    def is_finished(self) -> bool:
        return (self.path / RESULTS_NAME).exists() and not self._marker.exists()

    def check_free(self) -> None:
        """Refuse a folder that holds a finished run, or anything else that this run would replace."""
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"{self.path} is a file: --output_dir must be a folder")
        if self.overwrite or self._marker.exists():
            return
        if taken := self._contents():
            raise InputError(
                f"{self.path} already holds {taken[0].name}, as a finished run does: choose another --output_dir, or "
                "add --overwrite_output_dir"
            )

    def begin(self, settings: dict[str, Any], resume: bool | Path) -> Path | None:
        """Take the folder until `release`, and give the checkpoint to go on from: the one named, or else the last."""
        self.check_free()
        self._acquire()
        checkpoint = self._starting_point(json.loads(json.dumps(settings)), resume)
        complete = self._complete()
        kept = complete[: complete.index(checkpoint) + 1] if checkpoint else []
        self._remove([path for path in self._all() if path not in kept])
        draft = self._marker.with_suffix(".part")
        draft.write_text(json.dumps(settings, indent=2), "utf-8")
        draft.replace(self._marker)
        return checkpoint

    def release(self) -> None:
        if self._lock is not None:
            Path(self._lock.lock_file).unlink(missing_ok=True)
            self._lock.release()
            self._lock = None

    def checkpoint(self, step: int) -> Path:
        return self.path / f"checkpoint-{step}"

    def last_checkpoint(self) -> Path | None:
        return next(reversed(self._complete()), None)

    def complete_checkpoint(self, step: int, latest: int) -> None:
        """Mark this step's checkpoint, then remove all but the `latest` few and those that hold their best weights."""
        (self.checkpoint(step) / _COMPLETE).touch()
        complete = self._complete()
        states = (json.loads((path / "trainer_state.json").read_text("utf-8")) for path in complete[-latest:])
        best = [self.checkpoint(state["best_global_step"] or 0) for state in states]
        self._remove([path for path in complete[:-latest] if path not in best])

    def finish(self, write: Callable[[Path], None]) -> None:
        """Have the model written aside and move it in, so that a model it replaces stays until it is whole."""
        shutil.rmtree(self._staging, ignore_errors=True)
        write(self._staging)
        # Without a config nothing loads, so the files of two models are never loaded as one.
        (self.path / "config.json").unlink(missing_ok=True)
        for file in sorted(self._staging.iterdir(), key=lambda file: file.name == "config.json"):
            file.replace(self.path / file.name)
        self._staging.rmdir()
        self._marker.unlink()
        self._remove(self._all())

    def _acquire(self) -> None:
        self.path.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.path / ".lock")
        try:
            lock.acquire(timeout=0)
        except Timeout:
            raise InputError(f"another run is writing to {self.path}: choose another --output_dir") from None
        self._lock = lock

    def _starting_point(self, settings: dict[str, Any], resume: bool | Path) -> Path | None:
        unfinished = self._marker.exists()
        usable = self._complete() if unfinished else []
        if isinstance(resume, Path):
            usable = [path for path in usable if path.resolve() == resume.resolve()]
            if not usable:
                raise InputError(
                    f"{resume} is not a whole checkpoint of an unfinished run in {self.path}. To resume, repeat the "
                    "run's command without --resume_from_checkpoint; to train a model further, give it as "
                    "--model_name_or_path"
                )
        earlier = json.loads(self._marker.read_text("utf-8")) if unfinished else settings
        if not (changed := [name for name in earlier | settings if earlier.get(name) != settings.get(name)]):
            return usable[-1] if usable and resume else None
        nothing_to_lose = not self._complete() and not (self.path / "model.safetensors").exists()
        if nothing_to_lose or (self.overwrite and not isinstance(resume, Path)):
            return None
        raise InputError(
            f"{self.path} holds an unfinished run that differs in {', '.join(changed)}. To resume it, repeat its "
            "command; to start again, add --overwrite_output_dir"
        )

    def _contents(self) -> list[Path]:
        return [path for path in (*map(self.path.joinpath, _MODEL_FILES), *self._all()) if path.exists()]

    def _all(self) -> list[Path]:
        steps = (path.name.removeprefix("checkpoint-") for path in self.path.glob("checkpoint-*/"))
        return [self.checkpoint(step) for step in sorted(int(step) for step in steps if step.isdecimal())]

    def _complete(self) -> list[Path]:
        return [path for path in self._all() if (path / _COMPLETE).exists()]

    def _remove(self, checkpoints: Collection[Path]) -> None:
        for path in reversed(list(checkpoints)):  # the latest first: an earlier one may hold its best weights
            (path / _COMPLETE).unlink(missing_ok=True)
            shutil.rmtree(path)

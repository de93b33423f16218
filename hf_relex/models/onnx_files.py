"""A model's ONNX export: a folder `onnx/` of graphs, and a manifest that says which weights they were made from."""

import hashlib
import json
import shutil
from pathlib import Path
from typing import Any

import torch
from transformers.utils import cached_file

EXPORT_FOLDER = "onnx"
MANIFEST_NAME = "export.json"


def weights_digest(model: torch.nn.Module) -> str:
    digest = hashlib.sha256()
    for name, weights in sorted(model.named_parameters()):
        digest.update(name.encode())
        digest.update(weights.detach().cpu().reshape(-1).view(torch.uint8).numpy().data)
    return digest.hexdigest()


class SavedExport:
    """The export beside a saved model, in a folder or on the Hub. Graphs are downloaded only when they are needed."""

    def __init__(self, name_or_path: str, manifest: dict[str, Any], source: dict[str, Any]) -> None:
        self.name_or_path, self.manifest, self.source = name_or_path, manifest, source

    def fits(self, model: torch.nn.Module) -> bool:
        return self.manifest["weights"] == weights_digest(model)

    def files(self) -> dict[str, Path]:
        names = [Path(name).name for name in self.manifest["files"]]
        return {name: Path(str(cached_file(self.name_or_path, _place(name), **self.source))) for name in names}

    def copy_to(self, model_folder: Path) -> None:
        (folder := model_folder / EXPORT_FOLDER).mkdir(exist_ok=True)
        for name, path in self.files().items():
            if not (folder / name).exists() or not path.samefile(folder / name):
                shutil.copyfile(path, folder / name)
        write_manifest(folder, self.manifest)


def find_export(name_or_path: Any, **source: Any) -> SavedExport | None:
    try:
        path = cached_file(name_or_path, _place(MANIFEST_NAME), **source)
    except OSError:
        return None
    name = Path(name_or_path).resolve() if Path(name_or_path).exists() else name_or_path
    return SavedExport(str(name), json.loads(Path(str(path)).read_text("utf-8")), source)


def write_manifest(folder: Path, manifest: dict[str, Any]) -> None:
    (folder / MANIFEST_NAME).write_text(json.dumps(manifest, indent=2) + "\n", "utf-8")


def _place(name: str) -> str:
    return f"{EXPORT_FOLDER}/{name}"

"""What `results.json` says of a run's data and settings. The card is made from it, so it holds no path and no text."""

from pathlib import Path
from typing import Any

from hf_relex.corpora.sources import Source
from hf_relex.training.arguments import RelexTrainingArguments
from hf_relex.training.data import TrainingData

LOCAL = "(local files)"

_MAY_BE_PATHS = ("model_name_or_path", "teacher_model", "word_vectors")


def describe_data(
    args: RelexTrainingArguments,
    data: TrainingData,
    train: Source | None = None,
    validation: Source | None = None,
    test: Source | None = None,
) -> dict[str, Any]:
    """`corpus` names a known one, and `hub_dataset` any other on the Hub. A split is `own` if it is from neither."""
    source = (args.train_file or args.dataset_name) if train is None else train
    on_hub = data.corpus is None and isinstance(source, str) and source != "-" and not _is_local(source)
    given_apart = {"validation": (validation, args.validation_file), "test": (test, args.test_file)}
    return {
        "corpus": data.corpus.name if data.corpus else None,
        "hub_dataset": source if on_hub else None,
        "language": data.corpus.language if data.corpus else data.language,
        "labelled_by_teacher": list(data.taught),
        "splits": {
            split: {
                "texts": len(records),
                "triples": sum(len(record["triples"]) for record in records),
                "own": not (data.corpus or on_hub) or any(one is not None for one in given_apart.get(split, ())),
            }
            for split, records in data.splits.items()
        },
    }


def describe_settings(args: RelexTrainingArguments) -> dict[str, Any]:
    settings = args.decisive_settings() | {"mixed_precision": args.mixed_precision, "device": args.device.type}
    return settings | {name: LOCAL for name in _MAY_BE_PATHS if name in settings and _is_local(settings[name])}


def _is_local(name: str | Path) -> bool:
    return Path(name).expanduser().exists()

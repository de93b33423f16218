"""The model card: a function of a finished run's `config.json` and `results.json`."""

import json
import re
from importlib.resources import files
from pathlib import Path
from typing import Any

from huggingface_hub import EvalResult, ModelCardData
from jinja2 import Environment, StrictUndefined

from hf_relex.corpora.catalog import CORPORA, Corpus
from hf_relex.inference.loading import RESULTS_NAME
from hf_relex.models.card_text import CARD_NAME, TAGS, loading_code
from hf_relex.models.errors import InputError
from hf_relex.training.results import LOCAL

_MODEL_NAMES = {"triple-extraction": "SPO tagger", "relation-classification": "ACNN"}
_SCORE_NAMES = {"precision": "Precision", "recall": "Recall", "f1": "F1", "macro_f1": "Macro F1"}
_EXAMPLES = {
    ("triple-extraction", "en"): "Tidewater Looms, a firm based in Porto, bought Larkspur Mills in 2011.",
    ("triple-extraction", "zh"): "《雾河》由青禾工作室出品",
    ("relation-classification", "en"): "The <e1>fire</e1> was caused by leaking <e2>fuel</e2>.",
    ("relation-classification", "zh"): "《<e1>雾河</e1>》由<e2>青禾工作室</e2>出品",
}
# Besides Markdown and HTML: mathematics, emoji, and addresses that would become links.
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$#!:@{}]|(?<=www)\.")


def write_card(folder: str | Path) -> str:
    """Write the run's README.md, and give its text."""
    card = model_card(folder)
    Path(folder, CARD_NAME).write_text(card, "utf-8")
    return card


def model_card(folder: str | Path) -> str:
    """The text of the run's README.md."""
    config, results = (json.loads(Path(folder, name).read_text("utf-8")) for name in ("config.json", RESULTS_NAME))
    if "data" not in results:
        raise InputError(f'{Path(folder, RESULTS_NAME)} has no "data", which a card needs: train the model again')
    (task,), data = config["custom_pipelines"], results["data"]
    corpus = CORPORA.get(data["corpus"])
    dataset = data["corpus"] or data["hub_dataset"]
    title = _MODEL_NAMES[task] + (f" for {dataset}" if dataset else "")
    bases = [results["settings"].get(name) for name in ("model_name_or_path", "word_vectors")]
    base = next((name for name in bases if name not in (None, LOCAL)), None)

    environment = Environment(undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True)
    environment.filters |= {"text": _as_text, "percent": lambda share: f"{100 * share:.2f}", "number": "{:,}".format}
    return environment.from_string(files(__package__).joinpath("card.md.jinja").read_text("utf-8")).render(
        metadata=_metadata(title, task, base, corpus, results),
        title=title,
        task=task,
        base=base,
        corpus=corpus,
        config=config,
        loading_code=loading_code(task),
        example=_EXAMPLES.get((task, data["language"]), _EXAMPLES[task, "en"]),
        score_names=_SCORE_NAMES,
        **results,
    )


def _metadata(title: str, task: str, base: str | None, corpus: Corpus | None, results: dict[str, Any]) -> str:
    data = results["data"]
    name = data["corpus"] or data["hub_dataset"]
    hub_name = corpus.hub_name if corpus else data["hub_dataset"]
    scores = []
    for split, values in results["scores"].items():
        size = data["splits"][split]
        dataset_type, dataset_name = ("custom", "Own data") if size["own"] else (hub_name or name, name)
        scores += [
            EvalResult(
                task_type=task,
                dataset_type=dataset_type,
                dataset_name=f"{dataset_name} ({size['texts']:,} {split} texts)",
                dataset_split=split,
                metric_type=metric,
                metric_name=metric_name,
                metric_value=round(100 * values[metric], 2),
            )
            for metric, metric_name in _SCORE_NAMES.items()
        ]
    return ModelCardData(
        library_name="transformers",
        tags=[*TAGS, task],
        language=[data["language"]],
        license=corpus.license if corpus else None,
        base_model=base,
        datasets=[hub_name] if hub_name else None,
        inference=False,
        model_name=title,
        eval_results=scores,
    ).to_yaml()


def _as_text(value: Any) -> str:
    """The value on one line, with nothing left that Markdown would read as markup."""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))

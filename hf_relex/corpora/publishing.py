"""A known corpus as a dataset repository: Parquet files and a card, saved in a folder or pushed to the Hub."""

import argparse
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from datasets import DatasetDict
from huggingface_hub import DatasetCard, DatasetCardData

from hf_relex.corpora.catalog import CORPORA, Corpus
from hf_relex.corpora.loading import load_corpus
from hf_relex.models.errors import InputError
from hf_relex.models.hub import HubRepository


def publish_corpus(
    name: str,
    *,
    data_dir: str | Path | None = None,
    cache_dir: str | Path | None = None,
    output_dir: str | Path | None = None,
    repo_id: str | None = None,
    private: bool | None = None,
) -> None:
    """Saves the corpus in `output_dir`, pushes it to `repo_id`, or both."""
    corpus = CORPORA[name]
    if not output_dir and not repo_id:
        raise InputError("give --output_dir to save Parquet files, or --push_to_hub USER/NAME")
    if repo_id and corpus.research_only:
        raise InputError(f"{name} may not be pushed. {corpus.terms}. Use --output_dir for a copy of your own")
    if output_dir and Path(output_dir).exists() and (Path(output_dir).is_file() or any(Path(output_dir).iterdir())):
        raise InputError(f"{output_dir} is not an empty folder: choose another --output_dir")

    repository = HubRepository(repo_id, private, repo_type="dataset").prepare() if repo_id else None
    dataset = load_corpus(name, data_dir=data_dir, cache_dir=cache_dir)
    with TemporaryDirectory() as scratch:
        folder = Path(output_dir or scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for split, rows in dataset.items():
            rows.to_parquet(folder / f"{split}.parquet")
        _card(corpus, dataset).save(folder / "README.md")
        if repository:
            repository.upload(folder, f"Upload {name}")


def main(name: str, argv: Sequence[str] | None = None) -> None:
    """The command line of each script in `dataset_scripts/`."""
    description = f"Build the {name} corpus, then save it as Parquet or push it to the Hub, with a dataset card."
    parser = argparse.ArgumentParser(description=description, allow_abbrev=False)
    parser.add_argument("--data_dir", help=f"the folder of its files (default: $HF_RELEX_CORPORA/{name})")
    parser.add_argument("--cache_dir", help="the cache folder of the datasets library")
    parser.add_argument("--output_dir", help="a new folder for the Parquet files and the card")
    parser.add_argument("--push_to_hub", dest="repo_id", metavar="USER/NAME", help="the dataset repository")
    parser.add_argument(
        "--public", dest="private", action="store_false", default=None, help="make a new repository public"
    )
    arguments = parser.parse_args(argv)
    try:
        publish_corpus(name, **vars(arguments))
    except InputError as error:
        parser.exit(2, f"error: {error}\n")
    print(f"{name} is in {' and '.join(filter(None, [arguments.output_dir, arguments.repo_id]))}")


def _card(corpus: Corpus, dataset: DatasetDict) -> DatasetCard:
    files = [{"split": split, "path": f"{split}.parquet"} for split in dataset]
    metadata = DatasetCardData(
        pretty_name=corpus.name,
        language=[corpus.language],
        license=corpus.license,
        task_categories=["token-classification"],
        tags=["relation-extraction", "hf_relex"],
        configs=[{"config_name": "default", "data_files": files}],
    )
    sizes = []
    for split, rows in dataset.items():
        counts = Counter(triple["predicate"] for triples in rows["triples"] for triple in triples)
        sizes.append(f"| {split} | {len(rows):,} | {counts.total():,} | {len(counts):,} |")
    lines = [
        f"---\n{metadata.to_yaml()}\n---\n",
        f"# {corpus.name}\n",
        "Texts labelled with (subject, predicate, object) triples, converted by hf_relex.\n",
        f"- Credit: {corpus.credit}\n- Terms: {corpus.terms}\n- Source: {corpus.where}\n",
        "| Split | Texts | Triples | Predicates |\n|---|---|---|---|",
        *sizes,
        "\nEach row has `text` and `triples`, and `id` and `entities` where the source gives them. Offsets count "
        "characters from 0, and ends are exclusive. `source` is the row's place in the original file.",
    ]
    if corpus.cut_validation:
        lines.append("\nThe validation split is cut from the official training split, by distinct text.")
    return DatasetCard("\n".join(lines) + "\n")

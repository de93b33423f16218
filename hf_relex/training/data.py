"""The splits and the schema of a training run."""

import hashlib
import logging
from collections.abc import Sequence
from dataclasses import dataclass

from hf_relex.corpora.catalog import CORPORA, Corpus, corpus_schema
from hf_relex.corpora.findings import check_splits
from hf_relex.corpora.languages import detect_language
from hf_relex.corpora.loading import load_given_splits
from hf_relex.corpora.notices import report
from hf_relex.corpora.schema import learn_schema, read_schema
from hf_relex.corpora.sources import Source
from hf_relex.corpora.splits import training_splits
from hf_relex.models.errors import InputError
from hf_relex.models.records import Record, Schema
from hf_relex.training.arguments import RelexTrainingArguments
from hf_relex.training.unlabelled import teachers_records, with_irrelevant_texts

logger = logging.getLogger(__name__)

DEFAULT_CORPUS = "starter_en"


@dataclass(frozen=True)
class TrainingData:
    splits: dict[str, list[Record]]  # train, validation, and perhaps test
    schema: Schema
    language: str
    corpus: Corpus | None  # if it is a known one
    taught: Sequence[str] = ()  # the splits that hold a teacher's labels

    def digest(self) -> str:
        """Changes with the content of what is trained and validated on, but not with where it was read."""
        digest = hashlib.sha256(ascii(self.schema).encode())
        for split in ("train", "validation"):
            for record in self.splits[split]:
                digest.update(ascii((split, record["text"], record["triples"], record.get("entities"))).encode())
        return digest.hexdigest()


def load_training_data(
    args: RelexTrainingArguments, train: Source | None, validation: Source | None, test: Source | None
) -> TrainingData:
    """Data given in Python comes before the files that `args` names."""
    if args.dataset_name and args.train_file:
        raise InputError("give --dataset_name or --train_file, not both")
    if bool(args.teacher_model) != bool(args.text_file):
        raise InputError("--teacher_model and --text_file go together: the one labels the other")
    train = (args.train_file or args.dataset_name) if train is None else train
    if train is None and not args.text_file:
        if args.data_dir or args.validation_file or args.test_file or args.irrelevant_file:
            raise InputError("there is nothing to train on: add --train_file or --dataset_name")
        train = DEFAULT_CORPUS
    validation = args.validation_file if validation is None else validation
    test = args.test_file if test is None else test
    given, repairs = load_given_splits(train, validation, test, args, args.data_dir, args.cache_dir)
    report(repairs)
    seed = args.seed if args.data_seed is None else args.data_seed
    if args.irrelevant_file:
        given = with_irrelevant_texts({"train": [], **given}, args, seed)
    taught = teachers_records(given, args) if args.text_file else []
    given = {**given, "train": given.get("train", []) + taught}
    report([finding.summary() for finding in check_splits(given)])

    corpus = CORPORA.get(train) if isinstance(train, str) else None
    used = training_splits(given, seed, published_test=corpus is not None and test is None)
    report(used.notes)
    splits = used.splits
    logger.info("Texts: %s.", ", ".join(f"{len(records):,} {split}" for split, records in splits.items()))
    taught_texts = {record["text"] for record in taught}
    taught_splits = [split for split, records in splits.items() if any(r["text"] in taught_texts for r in records)]
    schema = _schema(args, splits["train"], corpus)
    return TrainingData(splits, schema, detect_language(splits["train"]), corpus, taught_splits)


def _schema(args: RelexTrainingArguments, records: list[Record], corpus: Corpus | None) -> Schema:
    """The given schema, with the data's types where it gives a predicate none; or else the data's."""
    learned = learn_schema(records)
    if args.schema:
        given = read_schema(args.schema, args.encoding)
        if unknown := learned.keys() - given.keys():
            first = next(r for r in records if any(triple["predicate"] in unknown for triple in r["triples"]))
            raise InputError(
                f"{first.get('source')}: the schema lacks {', '.join(sorted(unknown))}: correct the data, add to the "
                "schema, or leave out --schema"
            )
    else:
        given = (corpus_schema(corpus.name, args.data_dir) if corpus else None) or {}
    return {predicate: given.get(predicate) or learned.get(predicate, []) for predicate in given | learned}

"""What is in labelled data, and what training would make of it. `dataclasses.asdict` of it is the JSON report."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

from hf_relex.corpora.alignment import Unplaced
from hf_relex.corpora.catalog import Corpus
from hf_relex.corpora.findings import Finding, check_splits
from hf_relex.corpora.languages import detect_language, unknown_rate
from hf_relex.corpora.notices import counted
from hf_relex.corpora.placement import find_unplaced, not_in_text
from hf_relex.corpora.reading import source_of
from hf_relex.corpora.splits import VALIDATION_SEED, Splits, TrainingSplits, training_splits
from hf_relex.corpora.statistics import SplitStatistics, describe_split
from hf_relex.models.errors import InputError
from hf_relex.models.records import Record
from hf_relex.models.windows import WindowSettings
from hf_relex.reports.encoder_view import EncoderView, view_encoder
from hf_relex.training.data import TrainingData


@dataclass(frozen=True)
class SplitReport(SplitStatistics):
    unplaced: int
    unknown_token_rate: float | None


@dataclass(frozen=True)
class UnplacedTriple:
    split: str
    source: str | None
    subject: str
    predicate: str
    object: str
    reason: str


@dataclass(frozen=True)
class TrainingPlan:
    """What the tagger trains on under default settings."""

    texts: int
    validation_texts: int
    triples: int
    unplaced: int
    windows: WindowSettings | None
    notes: list[str]


@dataclass(frozen=True)
class Inspection:
    language: str
    encoder: str | None  # None if none was named, and training's choice is not downloaded
    splits: dict[str, SplitReport]  # as they were given
    training: TrainingPlan | None  # None if training would refuse the splits
    findings: list[Finding]
    unplaced: list[UnplacedTriple]


def inspect_splits(
    given: Splits,
    repairs: Sequence[str],
    corpus: Corpus | None,
    published_test: bool,
    encoder_name: str | None = None,
    cache_dir: str | None = None,
) -> Inspection:
    """`repairs` is what reading left out or repaired."""
    findings = [Finding("reading", line) for line in repairs]
    try:
        used = training_splits(given, VALIDATION_SEED, published_test)
    except InputError as refusal:
        used = None
        findings.append(Finding("refused", f"Training would stop: {refusal}"))
    splits = used.splits if used else dict(given)
    language = detect_language(splits["train"])
    encoder, about_encoder = view_encoder(encoder_name, TrainingData(splits, {}, language, corpus), cache_dir)

    trained = set(map(id, splits["train"]))
    others = [record for record in chain(*given.values()) if id(record) not in trained]
    if encoder:
        found, windows = find_unplaced(splits["train"], others, encoder.tokenizer, encoder.max_window_size)
    else:
        found, windows = [triple for record in (*splits["train"], *others) for triple in not_in_text(record)], None
    by_split = {split: _of_records(found, records) for split, records in given.items()}
    unplaced = [_located(split, triple) for split, triples in by_split.items() for triple in triples]
    if unplaced:
        message = f"{counted(len(unplaced), 'triple')} cannot be placed: none is learned, and in scores each is a miss."
        findings.append(Finding("unplaced", message))

    plan = _plan(used, found, windows) if used else None
    if plan and plan.unplaced == plan.triples:
        findings.append(Finding("refused", "Training would stop: none of its triples can be placed."))

    return Inspection(
        language=language,
        encoder=encoder.name if encoder else None,
        splits={split: _split_report(records, len(by_split[split]), encoder) for split, records in given.items()},
        training=plan,
        findings=[*findings, *about_encoder, *check_splits(given)],
        unplaced=unplaced,
    )


def _plan(used: TrainingSplits, unplaced: list[Unplaced], windows: WindowSettings | None) -> TrainingPlan:
    records = used.splits["train"]
    return TrainingPlan(
        texts=len(records),
        validation_texts=len(used.splits["validation"]),
        triples=sum(len(record["triples"]) for record in records),
        unplaced=len(_of_records(unplaced, records)),
        windows=windows,
        notes=used.notes,
    )


def _split_report(records: list[Record], unplaced: int, encoder: EncoderView | None) -> SplitReport:
    rate = unknown_rate(records, encoder.tokenizer) if encoder else None
    return SplitReport(**vars(describe_split(records)), unplaced=unplaced, unknown_token_rate=rate)


def _of_records(unplaced: list[Unplaced], records: list[Record]) -> list[Unplaced]:
    """Those that belong to these records, in the records' order."""
    positions = {id(record): position for position, record in enumerate(records)}
    return sorted((one for one in unplaced if id(one.record) in positions), key=lambda one: positions[id(one.record)])


def _located(split: str, unplaced: Unplaced) -> UnplacedTriple:
    triple = unplaced.triple
    source = source_of(unplaced.record, triple)
    return UnplacedTriple(split, source, triple["subject"], triple["predicate"], triple["object"], unplaced.reason)

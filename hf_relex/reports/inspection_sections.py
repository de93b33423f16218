"""An inspection as tables of plain strings, which the terminal and the page both show."""

from collections import Counter
from collections.abc import Callable

from hf_relex.corpora.notices import counted
from hf_relex.reports.inspection import Inspection, SplitReport
from hf_relex.reports.tables import Section

OVERLAP_NAMES = {"normal": "No overlap", "shared_entity": "Shared entity", "shared_pair": "Shared pair"}


def overview(inspection: Inspection) -> Section:
    figures: dict[str, Callable[[SplitReport], str]] = {
        "Texts": lambda split: f"{split.texts:,}",
        "Texts without a triple": lambda split: f"{split.negative_texts:,}",
        "Triples": lambda split: f"{split.triples:,}",
        "Triples that cannot be placed": lambda split: f"{split.unplaced:,}",
        "Predicates": lambda split: f"{len(split.predicates):,}",
        "Imbalance": lambda split: f"{_trimmed(split.imbalance, 1)} to 1" if split.imbalance else "-",
    }
    if inspection.encoder:
        figures["Unknown-token rate"] = lambda split: f"{split.unknown_token_rate:.2%}"
    rows = [[name, *map(figure, inspection.splits.values())] for name, figure in figures.items()]
    return Section("Counts", ["", *inspection.splits], rows)


def quartiles(inspection: Inspection) -> Section:
    rows = [
        [f"{name}, {split}", *(_trimmed(value, 2) for value in getattr(report, key).values())]
        for key, name in (("text_length", "Characters"), ("triples_per_text", "Triples"))
        for split, report in inspection.splits.items()
    ]
    return Section("Per text", ["", "Least", "25%", "Median", "75%", "Most"], rows)


def overlaps(inspection: Inspection) -> Section:
    rows = [
        [name, *(f"{split.overlap_patterns[pattern]:,}" for split in inspection.splits.values())]
        for pattern, name in OVERLAP_NAMES.items()
    ]
    return Section("Texts by overlap of their triples", ["", *inspection.splits], rows)


def predicate_order(inspection: Inspection) -> list[str]:
    """The predicates of all splits, the most frequent first."""
    totals = sum((Counter(split.predicates) for split in inspection.splits.values()), Counter[str]())
    return [name for name, _ in totals.most_common()]


def predicates(inspection: Inspection) -> Section:
    rows = [
        [name, *(f"{split.predicates.get(name, 0):,}" for split in inspection.splits.values())]
        for name in predicate_order(inspection)
    ]
    return Section("Triples by predicate", ["Predicate", *inspection.splits], rows)


def unplaced(inspection: Inspection) -> Section:
    rows = [
        [one.source or one.split, one.subject, one.predicate, one.object, one.reason] for one in inspection.unplaced
    ]
    return Section("Triples that cannot be placed", ["Where", "Subject", "Predicate", "Object", "Why"], rows, False)


def training_lines(inspection: Inspection) -> list[str]:
    """What a training run with default settings would do."""
    if (plan := inspection.training) is None:
        return []
    lines = [
        f"The tagger trains on {counted(plan.texts, 'text')} and validates on {plan.validation_texts:,}.",
        *plan.notes,
        f"{plan.unplaced:,} of its {counted(plan.triples, 'training triple')} cannot be placed.",
    ]
    if windows := plan.windows:
        cut = f"in windows of about {windows.size} that overlap by {windows.overlap}"
        lines.append(
            f"With {inspection.encoder}, it reads a text of up to {windows.max_whole} tokens whole, and a longer one "
            f"{'a sentence at a time' if windows.size == 1 else cut}."
        )
    return lines


def _trimmed(value: float, decimals: int) -> str:
    return f"{value:,.{decimals}f}".rstrip("0").rstrip(".")

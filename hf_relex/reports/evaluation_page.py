"""A model's scores and errors as one HTML page."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from markupsafe import Markup

from hf_relex.corpora.alignment import MentionFinder
from hf_relex.corpora.languages import detect_language
from hf_relex.inference.acnn_evaluation import Answer, pair_input
from hf_relex.models.records import Record, Triple
from hf_relex.models.relation_labels import NEGATIVE_LABEL, parse_label
from hf_relex.reports.charts import Figure, confusion_chart, curve_chart, line_chart
from hf_relex.reports.error_causes import CAUSES, Mistake, find_mistakes, precision_recall
from hf_relex.reports.highlighting import marked_triples, shaded_words, triple_spans
from hf_relex.reports.pages import render_page
from hf_relex.reports.tables import breakdown_sections, summary_section

ERRORS_SHOWN = 1000  # of each cause

_CONTEXT_CHARS = 200
_LABELS_CHARTED = 60


@dataclass(frozen=True)
class ErrorRow:
    cause: str
    score: float | None
    predicates: list[str]
    source: str
    views: list[tuple[str, Markup]]  # each under its caption


@dataclass(frozen=True)
class Evaluation:
    name: str
    records: Sequence[Record]
    scores: Mapping[str, Any]
    history: Sequence[Mapping[str, Any]] = ()  # the trainer's log


def triples_page(
    evaluation: Evaluation,
    predictions: Sequence[Sequence[Triple]],
    candidates: Sequence[Sequence[Triple]],
    threshold: str,
    case_sensitive: bool,
) -> str:
    """`candidates` are the `predictions`, and those below the threshold."""
    mistakes = find_mistakes(predictions, evaluation.records, case_sensitive)
    charts = {}
    if any(triple.get("score") is not None for triples in candidates for triple in triples):
        curve = precision_recall(candidates, evaluation.records, case_sensitive)
        charts["Precision and recall"] = curve_chart(curve, evaluation.scores, threshold)
    causes = [mistake.cause for mistake in mistakes]
    return _page(evaluation, charts, Counter(causes), [_triple_row(mistakes[index]) for index in _shown(causes)])


def labels_page(evaluation: Evaluation, all_answers: Sequence[Sequence[Answer]], pipeline: Any = None) -> str:
    """With ACNN's pipeline, the words of each error are shaded by its attention."""
    pairs = zip(evaluation.records, all_answers, strict=True)
    answers = [(record, answer) for record, record_answers in pairs for answer in record_answers]
    confusions = Counter((answer.reference, answer.prediction or "no answer") for _, answer in answers)
    frequent = Counter(label for pair in confusions.elements() for label in pair).most_common(_LABELS_CHARTED + 1)
    title = "Confusion matrix" + (f" of the {_LABELS_CHARTED} most frequent labels" * (len(frequent) > _LABELS_CHARTED))
    charts = {title: confusion_chart(confusions, sorted(label for label, _ in frequent[:_LABELS_CHARTED]))}

    wrong = [(record, answer) for record, answer in answers if answer.prediction != answer.reference]
    wrong.sort(key=lambda error: -(error[1].score or 0))
    causes = [_label_cause(answer) for _, answer in wrong]
    shown = [wrong[index] for index in _shown(causes)]
    inputs = (pair_input(record, answer.pair) for record, answer in shown if answer.pair)
    attended = pipeline and pipeline(inputs, top_k=1, return_attention=True)
    rows = []
    text: Markup
    for record, answer in shown:
        if attended and answer.pair:
            text = shaded_words(record["text"], next(attended)[0]["attention"], answer.pair)
        else:
            text = _excerpts(record["text"], record["triples"][:1], listed=False)[0] if record["triples"] else Markup()
        labels = [label for label in (answer.prediction, answer.reference) if label]
        views = [("Text", text or Markup.escape(record["text"][: 2 * _CONTEXT_CHARS]))]
        views += [
            ("Found", Markup.escape(answer.prediction or "no answer")),
            ("Labelled", Markup.escape(answer.reference)),
        ]
        predicates = [parsed[0] for parsed in map(parse_label, labels) if parsed]
        rows.append(ErrorRow(_label_cause(answer), answer.score, predicates, record.get("source") or "", views))
    return _page(evaluation, charts, Counter(causes), rows)


def _page(evaluation: Evaluation, charts: dict[str, Figure], causes: Counter[str], rows: list[ErrorRow]) -> str:
    curves = {"Validation scores in training": ("eval_f1", "eval_macro_f1"), "Training loss": ("loss",)}
    for title, names in curves.items():
        lines = {name: {step["epoch"]: step[name] for step in evaluation.history if name in step} for name in names}
        if any(lines.values()):
            charts[title] = line_chart({name.removeprefix("eval_"): line for name, line in lines.items()}, "Epoch")
    return render_page(
        "evaluation.html.jinja",
        title=f"Evaluation on {evaluation.name}",
        language=detect_language(evaluation.records),
        summary=summary_section({evaluation.name: evaluation.scores}),
        breakdowns=breakdown_sections(evaluation.scores),
        charts=charts,
        causes=[(cause, causes[cause], meaning) for cause, meaning in CAUSES.items() if causes[cause]],
        errors=rows,
        predicates=sorted({predicate for row in rows for predicate in row.predicates}),
        errors_shown=ERRORS_SHOWN,
    )


def _shown(causes: Sequence[str]) -> list[int]:
    """The indices of each cause's first errors, in order."""
    groups = groupby(sorted(range(len(causes)), key=causes.__getitem__), causes.__getitem__)
    return sorted(index for _, indices in groups for index in list(indices)[:ERRORS_SHOWN])


def _triple_row(mistake: Mistake) -> ErrorRow:
    triples = {caption: one for caption, one in (("Found", mistake.found), ("Labelled", mistake.labelled)) if one}
    views = list(zip(triples, _excerpts(mistake.record["text"], list(triples.values())), strict=True))
    score = mistake.found.get("score") if mistake.found else None
    predicates = [triple["predicate"] for triple in triples.values()]
    return ErrorRow(mistake.cause, score, predicates, mistake.record.get("source") or "", views)


def _excerpts(text: str, triples: Sequence[Triple], listed: bool = True) -> list[Markup]:
    """Each triple in the text around it, so that a long document is not repeated for each of its errors."""
    finder = MentionFinder(text)
    excerpts: list[Markup] = []
    for triple in triples:
        spans = dict(zip(("subject", "object"), triple_spans(triple, finder), strict=True))
        edges = [edge for span in spans.values() for edge in span or ()] or [0]
        start, end = max(min(edges) - _CONTEXT_CHARS, 0), max(edges) + _CONTEXT_CHARS
        before, after = "… " * (start > 0), " …" * (end < len(text))
        moved: Any = dict(triple)
        for side, span in spans.items():
            for name, edge in zip(("start", "end"), span or (), strict=False):
                moved[f"{side}_{name}"] = edge - start + len(before)
        excerpts.append(marked_triples(before + text[start:end] + after, [moved], listed))
    return excerpts


def _label_cause(answer: Answer) -> str:
    if answer.prediction is None or answer.prediction == NEGATIVE_LABEL:
        return "missed"
    found, labelled = parse_label(answer.prediction), parse_label(answer.reference)
    if labelled is None:
        return "spurious"
    return "direction" if found and found[0] == labelled[0] else "predicate"

"""Scoring ACNN through its pipeline."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from tqdm.auto import tqdm

from hf_relex.corpora.entity_pairs import Pair, labelled_pairs
from hf_relex.metrics.relations import score_semeval
from hf_relex.models.pair_inputs import OFFSET_KEYS
from hf_relex.models.pair_windows import PairCutter
from hf_relex.models.records import Record
from hf_relex.models.relation_labels import NEGATIVE_LABEL, format_label


class Answer(NamedTuple):
    prediction: str | None
    reference: str
    pair: Pair | None = None  # where the entities stand, if they could be placed
    score: float | None = None


def pair_input(record: Record, pair: Pair) -> dict[str, Any]:
    return {"text": record["text"], **dict(zip(OFFSET_KEYS, (*pair[0], *pair[1]), strict=True))}


def predict_labels(pipeline: Any, records: Sequence[Record]) -> list[list[Answer]]:
    """Each record's answers. A triple that cannot be placed has none, and a pair with several labels has one."""
    tokenized = zip(records, pipeline.text_tokenizer([record["text"] for record in records]), strict=True)
    all_pairs = [labelled_pairs(r, PairCutter(r["text"], tokens, pipeline.model.config)) for r, tokens in tokenized]
    inputs = (
        pair_input(record, pair)
        for record, pairs in zip(records, all_pairs, strict=True)
        for pair in (*pairs.related, *pairs.unrelated)
    )
    results, all_answers = pipeline(inputs, top_k=1), []
    for pairs in tqdm(all_pairs, "Scoring", leave=False, unit=" texts", disable=None):
        answers = [Answer(None, format_label(lost.triple["predicate"], False)) for lost in pairs.unplaced]
        for pair, references in (*pairs.related.items(), *((pair, [NEGATIVE_LABEL]) for pair in pairs.unrelated)):
            [best] = next(results)
            answered = best["label"] if best["label"] in references else references[0]
            answers.append(Answer(best["label"], answered, pair, best["score"]))
            answers += [Answer(None, reference, pair) for reference in references if reference != answered]
        all_answers.append(answers)
    return all_answers


def score_classification(all_answers: Sequence[Sequence[Answer]]) -> dict[str, Any]:
    """Micro and macro scores without the negative class. On SemEval, `macro_f1` is the official score."""
    answers = [answer for record_answers in all_answers for answer in record_answers]
    return score_semeval(
        [answer.prediction for answer in answers],
        [answer.reference for answer in answers],
        count_absent_predicates=True,
    )

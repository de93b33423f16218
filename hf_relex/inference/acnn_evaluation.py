"""Scoring ACNN through its pipeline."""

from collections.abc import Sequence
from typing import Any

from tqdm.auto import tqdm

from hf_relex.corpora.entity_pairs import labelled_pairs
from hf_relex.metrics.relations import score_semeval
from hf_relex.models.pair_inputs import OFFSET_KEYS
from hf_relex.models.pair_windows import PairCutter
from hf_relex.models.records import Record
from hf_relex.models.relation_labels import NEGATIVE_LABEL, format_label

Answer = tuple[str | None, str]  # the prediction, if there is one, and the reference


def predict_labels(pipeline: Any, records: Sequence[Record]) -> list[list[Answer]]:
    """Each record's answers. A triple that cannot be placed has none, and a pair with several labels has one."""
    tokenized = zip(records, pipeline.text_tokenizer([record["text"] for record in records]), strict=True)
    all_pairs = [labelled_pairs(r, PairCutter(r["text"], tokens, pipeline.model.config)) for r, tokens in tokenized]
    results = pipeline(
        (
            {"text": record["text"], **dict(zip(OFFSET_KEYS, (*e1, *e2), strict=True))}
            for record, pairs in zip(records, all_pairs, strict=True)
            for e1, e2 in (*pairs.related, *pairs.unrelated)
        ),
        top_k=1,
    )
    all_answers = []
    for pairs in tqdm(all_pairs, "Scoring", leave=False, unit=" texts", disable=None):
        answers: list[Answer] = [(None, format_label(lost.triple["predicate"], False)) for lost in pairs.unplaced]
        for references in (*pairs.related.values(), *([NEGATIVE_LABEL] for _ in pairs.unrelated)):
            prediction = next(results)[0]["label"]
            answered = prediction if prediction in references else references[0]
            answers += [(prediction if reference == answered else None, reference) for reference in references]
        all_answers.append(answers)
    return all_answers


def score_classification(all_answers: Sequence[Sequence[Answer]]) -> dict[str, Any]:
    """Micro and macro scores without the negative class. On SemEval, `macro_f1` is the official score."""
    answers = [answer for record_answers in all_answers for answer in record_answers]
    return score_semeval(
        [answer[0] for answer in answers], [answer[1] for answer in answers], count_absent_predicates=True
    )

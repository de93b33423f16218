"""ACNN's training examples: a window for each labelled pair, and for a bounded number of unrelated ones."""

import logging
import random
from collections.abc import Sequence
from dataclasses import dataclass

from hf_relex.corpora.alignment import describe_unplaced
from hf_relex.corpora.entity_pairs import labelled_pairs
from hf_relex.corpora.notices import Notices, report
from hf_relex.models.configuration_acnn import AcnnConfig
from hf_relex.models.errors import InputError
from hf_relex.models.pair_windows import PairCutter, PairWindow
from hf_relex.models.records import Record
from hf_relex.models.relation_labels import NEGATIVE_LABEL
from hf_relex.models.tokens import TextTokenizer

logger = logging.getLogger(__name__)

_NEGATIVES_PER_MENTION = 4  # all pairs of up to nine mentions


@dataclass(frozen=True, slots=True)
class PairExample:
    window: PairWindow
    label: str

    def __len__(self) -> int:
        return len(self.window)


def pair_examples(
    records: Sequence[Record], tokenizer: TextTokenizer, config: AcnnConfig, seed: int
) -> list[PairExample]:
    """The examples. Whatever is left out is logged."""
    examples, unplaced = [], []
    notices, sampler = Notices(), random.Random(seed)
    for record, tokens in zip(records, tokenizer([record["text"] for record in records]), strict=True):
        cutter, notices.where = PairCutter(record["text"], tokens, config), record.get("source") or ""
        pairs = labelled_pairs(record, cutter)
        unplaced += pairs.unplaced
        if not (pairs.related or pairs.unrelated or pairs.unplaced):
            notices.add('texts with neither a triple nor two "entities" near each other, left out')
        for pair, labels in pairs.related.items():
            examples += [PairExample(cutter.cut(*pair), label) for label in labels]
            if len(labels) > 1:
                notices.add("pairs with several relations, each trained on, though only one can come first")
        negatives = pairs.unrelated
        if len(negatives) > (limit := _NEGATIVES_PER_MENTION * len({span for pair in negatives for span in pair})):
            notices.add(f"texts whose unrelated pairs were sampled, {_NEGATIVES_PER_MENTION} for each entity")
            negatives = sampler.sample(negatives, limit)
        examples += [PairExample(cutter.cut(*pair), NEGATIVE_LABEL) for pair in negatives]

    placement = describe_unplaced(unplaced, sum(len(record["triples"]) for record in records))
    negative_count = sum(example.label == NEGATIVE_LABEL for example in examples)
    if negative_count == len(examples):
        raise InputError(placement)
    logger.log(logging.WARNING if unplaced else logging.INFO, placement)
    report(notices.summary())
    logger.info("Pairs: %s related, %s unrelated.", f"{len(examples) - negative_count:,}", f"{negative_count:,}")
    if not negative_count:
        logger.warning("No pair is unrelated, so the model will not learn to answer %s.", NEGATIVE_LABEL)
    return examples

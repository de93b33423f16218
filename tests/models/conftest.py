import pytest
import torch
from transformers import AutoTokenizer, BertConfig

from hf_relex import SpoTaggerConfig, SpoTaggerForTripleExtraction, TripleExtractionPipeline
from hf_relex.corpora.alignment import align
from hf_relex.corpora.examples import tag_windows
from hf_relex.corpora.schema import learn_schema
from hf_relex.models.tokens import TextTokenizer
from hf_relex.training.spo_collator import SpoCollator

TOKENIZERS = {
    "wordpiece-uncased": "sentence-transformers/all-MiniLM-L6-v2",
    "wordpiece-chinese": "google-bert/bert-base-chinese",
    "byte-level-bpe": "FacebookAI/roberta-base",
    "sentencepiece": "FacebookAI/xlm-roberta-base",
}


@pytest.fixture(scope="session", params=TOKENIZERS)
def real_tokenizer(request):
    return AutoTokenizer.from_pretrained(TOKENIZERS[request.param])


@pytest.fixture(scope="session")
def text_tokenizer(real_tokenizer):
    return TextTokenizer(real_tokenizer)


class Oracle(SpoTaggerForTripleExtraction):
    """Gives perfect scores for the training targets of `self.batch`, so that all around the scores can be tested."""

    def score_spans(self, input_ids, attention_mask, start_mask, end_mask, capitals):
        length = input_ids.shape[1]
        rows = [
            self.rows[tuple(ids[mask.bool()].tolist())] for ids, mask in zip(input_ids, attention_mask, strict=True)
        ]
        logits = torch.full((len(rows), length, length), -20.0)
        for index, row in enumerate(rows):
            for start, end in self.batch["gold_spans"][row].tolist():
                if end and start_mask[index, start] and end_mask[index, end - 1]:
                    logits[index, start, end - 1] = 20.0
        return torch.tensor(rows), logits

    def score_pairs(self, rows, span_logits, spans):
        count = spans.shape[1]
        logits = torch.full((len(rows), count, count, self.config.num_labels), -20.0)
        for index, row in enumerate(rows):
            gold, found = self.batch["gold_spans"][row].tolist(), spans[index].tolist()
            for subject, object_, predicate, _ in self.batch["labels"][row].tolist():
                if subject >= 0:
                    logits[index, found.index(gold[subject]), found.index(gold[object_]), predicate] = 20.0
        return logits, torch.zeros(len(rows), count, len(self.config.entity_types))


@pytest.fixture(scope="session")
def perfect_triples(real_tokenizer, text_tokenizer):
    """What the pipeline returns for a record if the model has learned its training targets perfectly."""
    encoder = BertConfig(vocab_size=8, hidden_size=4, num_hidden_layers=0, num_attention_heads=1)
    oracle = Oracle(SpoTaggerConfig(encoder_config=encoder, head_size=4))
    extract = TripleExtractionPipeline(oracle, real_tokenizer, device="cpu")

    def perfect_triples(record, **settings):
        oracle.config = SpoTaggerConfig(schema=learn_schema([record]) or {"none": []}, **settings)
        examples, unplaced = tag_windows(align(record, next(text_tokenizer([record["text"]]))), oracle.config.windows)
        assert not unplaced
        batch = oracle.batch = SpoCollator(oracle.config, text_tokenizer)(examples)
        windows = zip(batch["input_ids"], batch["attention_mask"], strict=True)
        oracle.rows = {tuple(ids[mask.bool()].tolist()): row for row, (ids, mask) in enumerate(windows)}
        return extract(record["text"], all_mentions=True)

    return perfect_triples

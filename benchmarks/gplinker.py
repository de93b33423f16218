"""The peer: GPLinker (Su, 2022), on bert4torch's own encoder, `GlobalPointer` layers and loss.

It is given hf_relex's tokenizer and alignment, so that the two can reach the same triples and differ only in the model.
"""

import json
from dataclasses import dataclass
from itertools import product

import numpy as np
import torch
from bert4torch.layers import GlobalPointer
from bert4torch.losses import SparseMultilabelCategoricalCrossentropy
from bert4torch.models import build_transformer_model
from safetensors import safe_open
from safetensors.torch import load_model, save_model
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModel, AutoTokenizer, get_linear_schedule_with_warmup
from transformers.utils import cached_file

from hf_relex.corpora.alignment import align
from hf_relex.models.hardware import has_native_bfloat16
from hf_relex.models.pipeline_base import batches_within
from hf_relex.models.tokens import TextTokenizer
from hf_relex.training.sampling import FILLER, LengthSampler

HEAD_SIZE = 64
TOKENS_PER_BATCH = {"cpu": 1024, "cuda": 16384}
DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")


@dataclass(frozen=True)
class Setup:
    max_tokens: int
    is_tuned: bool  # batches by length, the hardware's best precision, and fused AdamW with warm-up and clipping

    def autocast(self):
        return torch.autocast(DEVICE.type, torch.bfloat16, enabled=self.is_tuned and has_native_bfloat16(DEVICE))


AS_SHIPPED, TUNED = Setup(128, False), Setup(512, True)


class GPLinker(torch.nn.Module):
    """Tables of subject and object spans, and for each predicate, of the pairs' first tokens and of their last."""

    def __init__(self, encoder, predicates, layers=None):
        super().__init__()
        self.bert = load_bert(encoder, layers)
        size, links = self.bert.hidden_size, {"RoPE": False, "tril_mask": False}
        self.tables = torch.nn.ModuleList([GlobalPointer(size, 2, HEAD_SIZE)])
        self.tables.extend(GlobalPointer(size, len(predicates), HEAD_SIZE, **links) for _ in range(2))
        self.predicates = list(predicates)
        self.settings = json.dumps([encoder, self.predicates, layers])
        self.tokenizer = TextTokenizer(AutoTokenizer.from_pretrained(encoder))
        self.to(DEVICE)

    def save(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        save_model(self, path, {"settings": self.settings})

    @classmethod
    def load(cls, path):
        with safe_open(path, "pt") as file:
            model = cls(*json.loads(file.metadata()["settings"]))
        load_model(model, path)
        return model

    def forward(self, texts_ids):
        wrapped = [torch.tensor([*self.tokenizer.prefix, *ids.tolist(), *self.tokenizer.suffix]) for ids in texts_ids]
        ids = pad_sequence(wrapped, batch_first=True).to(DEVICE)
        hidden = self.bert([ids, torch.zeros_like(ids)])
        return [table(hidden, ids.gt(0).long()).float() for table in self.tables]

    def examples(self, records, setup):
        """Token ids, and for each table the cells that are true. An entity stands at its first mention."""
        examples = []
        for record, tokens in zip(records, self.tokenizer([record["text"] for record in records]), strict=True):
            ids = tokens.ids[: setup.max_tokens - 2]
            spans, firsts, lasts = [set(), set()], *([set() for _ in self.predicates] for _ in range(2))
            for placed in align(record, tokens).triples:
                (s_start, s_end), (o_start, o_end) = placed.subjects[0], placed.objects[0]
                if max(s_end, o_end) <= len(ids):
                    predicate = self.predicates.index(placed.triple["predicate"])
                    spans[0].add((s_start + 1, s_end))
                    spans[1].add((o_start + 1, o_end))
                    firsts[predicate].add((s_start + 1, o_start + 1))
                    lasts[predicate].add((s_end, o_end))
            examples.append((ids, spans, firsts, lasts))
        return examples

    def loss(self, examples):
        texts_ids, *labels = zip(*examples, strict=True)
        losses = []
        for logits, cells in zip(self(texts_ids), labels, strict=True):
            width = logits.shape[-1]
            true = np.zeros((*logits.shape[:2], max(1, *(len(one) for row in cells for one in row))), np.int64)
            for text, row in enumerate(cells):
                for table, pairs in enumerate(row):
                    true[text, table, : len(pairs)] = [first * width + second for first, second in pairs]
            true = torch.from_numpy(true).to(DEVICE)
            loss = SparseMultilabelCategoricalCrossentropy(mask_zero=True)(logits.flatten(2), true)
            losses.append(loss.sum(1).mean())
        return sum(losses) / len(losses)

    @torch.no_grad()
    def extract(self, texts, setup):
        self.eval()
        tokens = list(self.tokenizer(texts))
        texts_ids = [one.ids[: setup.max_tokens - 2] for one in tokens]
        triples = [[] for _ in texts]
        budget = TOKENS_PER_BATCH[DEVICE.type] if setup.is_tuned else 0
        with setup.autocast():
            for batch in batches_within(list(map(len, texts_ids)), budget):
                tables = [(table > 0).numpy(force=True) for table in self([texts_ids[index] for index in batch])]
                for index, *own in zip(batch, *tables, strict=True):
                    triples[index] = list(self._decode(texts[index], tokens[index], len(texts_ids[index]), *own))
        return triples

    def _decode(self, text, tokens, length, spans, firsts, lasts):
        subjects, objects = (np.argwhere(table[1 : length + 1, 1 : length + 1]) + 1 for table in spans)
        for subject, object_ in product(subjects, objects):
            linked = firsts[:, subject[0], object_[0]] & lasts[:, subject[1], object_[1]]
            for predicate in np.flatnonzero(linked):
                names = [text[tokens.char_starts[a - 1] : tokens.char_ends[b - 1]] for a, b in (subject, object_)]
                yield {"subject": names[0], "predicate": self.predicates[predicate], "object": names[1]}


def train_epochs(model, records, setup, epochs, learning_rate, batch_size, seed=42):
    """Trains, and yields each epoch's mean loss."""
    examples = model.examples(records, setup)
    lengths = [len(ids) if setup.is_tuned else 0 for ids, *_ in examples]
    sampler = LengthSampler(lengths, batch_size, seed)
    if setup.is_tuned:
        optimizer = torch.optim.AdamW(model.parameters(), learning_rate, fused=True)
        steps = epochs * len(sampler) // batch_size
        schedule = get_linear_schedule_with_warmup(optimizer, steps // 10, steps)
    else:
        optimizer = torch.optim.Adam(model.parameters(), learning_rate)
    for sampler.epoch in range(epochs):
        model.train()
        losses = []
        for batch in np.reshape(list(sampler), (-1, batch_size)):
            with setup.autocast():
                loss = model.loss([examples[index] for index in batch if index != FILLER])
            loss.backward()
            losses.append(loss.detach())
            if setup.is_tuned:
                torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
            optimizer.zero_grad()
            if setup.is_tuned:
                schedule.step()
        yield torch.stack(losses).mean().item()


def load_bert(name, layers):
    """bert4torch's BERT with a Hub checkpoint's weights. It only warns of missing ones, so its output is checked."""
    config, weights = (cached_file(name, file) for file in ("config.json", "model.safetensors"))
    options = {"num_hidden_layers": layers} if layers else {}
    bert = build_transformer_model(config, keep_hidden_layers=layers and range(layers))
    with safe_open(weights, "pt") as file:
        has_prefix = any(key.startswith("bert.") for key in file.keys())  # noqa: SIM118
    bare_names = {own: key.removeprefix("bert.") for own, key in bert.variable_mapping().items()}
    bert.from_pretrained(weights, mapping=None if has_prefix else bare_names, verbose=0)
    ids = torch.arange(200, 208)[None]
    expected = AutoModel.from_pretrained(name, dtype=torch.float32, **options)(ids)[0]
    torch.testing.assert_close(bert.eval()([ids, torch.zeros_like(ids)]), expected, atol=1e-3, rtol=0)
    return bert

"""What the accuracy benchmarks share: parts of a corpus, runs that are kept as files, and the paired bootstrap."""

import json
import random
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from transformers import PrinterCallback, TrainerCallback
from transformers.utils import logging

from hf_relex import RelexTrainer, RelexTrainingArguments
from hf_relex.corpora.loading import load_splits
from hf_relex.corpora.schema import learn_schema
from hf_relex.inference.spo_evaluation import predict_triples, score_extraction
from hf_relex.metrics.triples import distinct_triples

RESAMPLES = 10_000
SPARE_TEXTS = 1_500

logging.set_verbosity_error()
logging.disable_progress_bar()


def corpus_part(corpus, texts=None):
    """A corpus's splits, with a seeded sample of its training texts. Up to 1,500 of the rest are the split `spare`."""
    splits = load_splits(corpus)
    if texts is not None:
        random.Random(0).shuffle(splits["train"])
        splits["train"], splits["spare"] = splits["train"][:texts], splits["train"][texts:][-SPARE_TEXTS:]
    return splits


def predicates_of(splits):
    return list(learn_schema(splits["train"]))


def kept(path, run):
    """The result of `run`, which is made only if its file is missing. So runs can be shared out, and taken up again."""
    path = Path(path)
    if not path.exists():
        result = json.dumps(run())
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(result)
    return json.loads(path.read_text())


class Clock(TrainerCallback):
    """Processor seconds in training steps, so without validation, and the validation F1 that they led to."""

    def __init__(self, now=time.process_time):
        self.now, self.seconds, self.history = now, 0.0, []

    def on_step_begin(self, *_, **__):
        self.started = self.now()

    def on_step_end(self, *_, **__):
        self.seconds += self.now() - self.started

    def on_evaluate(self, *_, metrics, **__):
        self.history.append((self.seconds, metrics["eval_f1"]))


def build_trainer(folder, splits, **settings):
    args = RelexTrainingArguments(str(folder), disable_tqdm=True, overwrite_output_dir=True, **settings)
    trainer = RelexTrainer(args) if args.dataset_name else RelexTrainer(args, splits["train"], splits["validation"])
    trainer.remove_callback(PrinterCallback)
    return trainer


def train_tagger(splits, scored, folder=None, change=None, **settings):
    """Train, after `change(trainer)` if given, and score on the split `scored`. Only a `folder` keeps the model."""
    with TemporaryDirectory() as scratch:
        trainer = build_trainer(folder or scratch, splits, **settings)
        if change:
            change(trainer)
        trainer.add_callback(clock := Clock())
        trainer.train()
    start = time.process_time()
    predictions = predict_triples(trainer.model.pipeline_class(trainer.model), splits[scored])
    seconds = time.process_time() - start
    return outcome(predictions, splits[scored], clock.history) | {"extraction_seconds": seconds}


def outcome(predictions, records, history):
    counts = []
    for triples, record in zip(predictions, records, strict=True):
        found, gold = distinct_triples(triples).keys(), distinct_triples(record["triples"]).keys()
        counts.append((len(found & gold), len(found) + len(gold)))
    return {"scores": score_extraction(predictions, records), "counts": counts, "history": history}


def paired_gap(first, second):
    """How far `first`'s F1 is above `second`'s, with its 95% interval from resampling the texts."""
    counts = np.array([first["counts"], second["counts"]])  # (runs, texts, correct or predicted and gold)
    texts = counts.shape[1]
    resamples = np.random.default_rng(0).multinomial(texts, np.full(texts, 1 / texts), RESAMPLES)
    correct, total = (resamples @ counts).transpose(2, 0, 1)
    low, high = np.percentile(np.subtract(*(200 * correct / total)), [2.5, 97.5])
    return f"{100 * (first['scores']['f1'] - second['scores']['f1']):+.1f} ({low:+.1f} to {high:+.1f})"

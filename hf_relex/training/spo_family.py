"""Training the SPO tagger."""

import copy
import logging
import warnings
from collections.abc import Sequence
from typing import Any

from torch import Tensor

from hf_relex.corpora.alignment import align, describe_unplaced
from hf_relex.corpora.examples import TaggedWindow, choose_windows, tag_windows
from hf_relex.inference.spo_evaluation import predict_triples, score_extraction
from hf_relex.models.configuration_spo import SpoTaggerConfig
from hf_relex.models.errors import InputError
from hf_relex.models.modeling_spo import SpoTaggerForTripleExtraction
from hf_relex.models.records import Record, Triple
from hf_relex.models.tokens import TextTokenizer
from hf_relex.training.arguments import RelexTrainingArguments
from hf_relex.training.calibration import LEAST_THRESHOLD, best_threshold
from hf_relex.training.data import TrainingData
from hf_relex.training.encoders import choose_encoder, load_encoder, max_window_size
from hf_relex.training.family import Family, config_overrides
from hf_relex.training.spo_collator import SpoCollator

logger = logging.getLogger(__name__)


class SpoFamily(Family):
    main_metric = "f1"

    def __init__(self, args: RelexTrainingArguments, data: TrainingData) -> None:
        if args.word_vectors:
            raise InputError("--word_vectors is for ACNN: the tagger needs an encoder")
        overrides = config_overrides(args, SpoTaggerConfig)
        args.model_name_or_path = args.model_name_or_path or choose_encoder(data)
        encoder, tokenizer = load_encoder(args.model_name_or_path, args, data)

        records, text_tokenizer = data.splits["train"], TextTokenizer(tokenizer)
        aligned = list(map(align, records, text_tokenizer([record["text"] for record in records])))
        windows = choose_windows(aligned, max_window_size(encoder, tokenizer))
        settings = {
            "head": args.head or "span",
            "schema": data.schema,
            "window_size": windows.size,
            "window_overlap": windows.overlap,
            "max_whole_tokens": windows.max_whole,
            "max_window_size": windows.max_size,
        }
        config = SpoTaggerConfig(encoder_config=copy.deepcopy(encoder.config), **settings | overrides)
        self.model = SpoTaggerForTripleExtraction(config, encoder)
        self.model.tokenizer = tokenizer
        self.collator = SpoCollator(config, text_tokenizer)

        tagged = [tag_windows(record, config.windows) for record in aligned]
        self.examples = [example for examples, _ in tagged for example in examples]
        unplaced = [triple for _, triples in tagged for triple in triples]
        report = describe_unplaced(unplaced, sum(len(record["triples"]) for record in records))
        if not any(example.pairs for example in self.examples):
            raise InputError(report)
        logger.log(logging.WARNING if unplaced else logging.INFO, report)

    def collate(self, examples: Sequence[TaggedWindow | None]) -> dict[str, Tensor]:
        return self.collator(examples)

    def predict(self, pipeline: Any, records: Sequence[Record]) -> list[list[Triple]]:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*confident mentions")  # as is to be expected of the first epochs
            return predict_triples(pipeline, records, LEAST_THRESHOLD)

    def calibrate(self, predictions: Sequence[list[Triple]], records: Sequence[Record]) -> None:
        threshold = best_threshold(predictions, [record["triples"] for record in records])
        self.model.config.thresholds = dict.fromkeys(self.model.config.labels, threshold)

    def score(self, predictions: Sequence[list[Triple]], records: Sequence[Record]) -> dict[str, Any]:
        least = self.model.config.threshold_for
        kept = [[t for t in triples if t["score"] >= least(t["predicate"])] for triples in predictions]
        return score_extraction(kept, records) | {"threshold": least(self.model.config.labels[-1])}

"""Training the SPO tagger."""

import copy
import logging
import warnings
from collections.abc import Sequence
from typing import Any

from hf_relex.corpora.alignment import AlignedRecord, align, describe_unplaced
from hf_relex.corpora.examples import TaggedWindow, choose_windows, tag_windows
from hf_relex.corpora.schema import learn_schema
from hf_relex.inference.spo_evaluation import LEAST_THRESHOLD, above_thresholds, predict_triples, score_extraction
from hf_relex.models.configuration_spo import SpoTaggerConfig
from hf_relex.models.errors import InputError
from hf_relex.models.modeling_spo import SpoTaggerForTripleExtraction
from hf_relex.models.records import Record, Triple
from hf_relex.models.tokens import TextTokenizer
from hf_relex.training.arguments import RelexTrainingArguments
from hf_relex.training.calibration import Scaling, calibrate
from hf_relex.training.data import TrainingData
from hf_relex.training.encoders import choose_encoder, load_encoder, load_trained, max_window_size, student_encoder
from hf_relex.training.family import Family, build_config, config_overrides, retained_predicates
from hf_relex.training.link_fitting import fit_links
from hf_relex.training.sampling import class_aware_weights
from hf_relex.training.spo_collator import SpoCollator
from hf_relex.training.spo_continuation import Retention, continued_settings, copy_head, with_own_labels

logger = logging.getLogger(__name__)


class SpoFamily(Family):
    name = "the tagger"
    own_options = ("head", "class_aware_sampling", "irrelevant_file", "teacher_model", "text_file")
    main_metric = "f1"

    def __init__(self, args: RelexTrainingArguments, data: TrainingData) -> None:
        overrides = config_overrides(args, SpoTaggerConfig)
        args.model_name_or_path = args.model_name_or_path or args.teacher_model or choose_encoder(data)
        trained = load_trained(args.model_name_or_path, SpoTaggerForTripleExtraction, args, data)
        is_student = args.model_name_or_path == args.teacher_model
        if trained is None:
            encoder, tokenizer = load_encoder(args.model_name_or_path, args, data)
        else:
            encoder = student_encoder(trained.encoder, args) if is_student else copy.deepcopy(trained.encoder)
            tokenizer = trained.tokenizer
        records = data.splits["train"]
        total = sum(len(record["triples"]) for record in records)
        retained = [] if trained is None or is_student else retained_predicates(trained.config.labels, records)
        self.retained = {name: _scaling(trained).inverse()(trained.config.threshold_for(name)) for name in retained}
        if retained:
            records = with_own_labels(trained.to(args.device), records, retained)

        text_tokenizer = TextTokenizer(tokenizer)
        aligned = list(map(align, records, text_tokenizer([record["text"] for record in records]), strict=True))
        windows = choose_windows(aligned, max_window_size(encoder, tokenizer))
        settings: dict[str, Any] = {
            "encoder_config": copy.deepcopy(encoder.config),
            "schema": data.schema,
            "embeds_capitals": text_tokenizer.loses_case and data.language != "zh",
            "window_size": windows.size,
            "window_overlap": windows.overlap,
            "looks_back": windows.looks_back,
            "joins_sentences": windows.joins_sentences,
            "max_whole_tokens": windows.max_whole,
            "max_window_size": windows.max_size,
        }
        settings = settings if trained is None else continued_settings(trained.config, settings)
        config = build_config(SpoTaggerConfig, settings | ({"head": args.head} if args.head else {}) | overrides)
        self.model = SpoTaggerForTripleExtraction(config, encoder)
        self.model.tokenizer = tokenizer
        if trained is not None:
            copy_head(trained, self.model)
        if windows.joins_sentences and self.model.sentence_links is not None:
            self.model.sentence_links = fit_links(aligned, self.model.sentence_links)
        if retained:
            Retention(trained, retained).attach(self.model)
        self.collate = SpoCollator(config, text_tokenizer)
        self.examples = self._examples(aligned, total)
        args.class_aware_sampling = args.class_aware_sampling is not False
        if args.class_aware_sampling:
            self.weights = class_aware_weights([{pair[2] for pair in example.pairs} for example in self.examples])

    def _examples(self, records: Sequence[AlignedRecord], labelled_triples: int) -> list[TaggedWindow]:
        tagged = [tag_windows(record, self.model.config.windows) for record in records]
        examples = [example for windows, _ in tagged for example in windows]
        unplaced = [one for _, lost in tagged for one in lost if one.triple["predicate"] not in self.retained]
        report = describe_unplaced(unplaced, labelled_triples)
        if not any(example.pairs for example in examples):
            raise InputError(report)
        logger.log(logging.WARNING if unplaced else logging.INFO, report)
        return examples

    def predict(self, pipeline: Any, records: Sequence[Record]) -> list[list[Triple]]:
        """With unscaled scores."""
        config, scaling = self.model.config, _scaling(self.model)
        thresholds = config.thresholds  # they decide where the pipeline looks back
        config.thresholds = {name: float(scaling.inverse()(config.threshold_for(name))) for name in config.labels}
        self._set_scaling(Scaling())
        try:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", ".*confident mentions")  # as is to be expected of the first epochs
                return predict_triples(pipeline, records, LEAST_THRESHOLD)
        finally:
            config.thresholds = thresholds
            self._set_scaling(scaling)

    def calibrate(self, predictions: Sequence[list[Triple]], records: Sequence[Record]) -> None:
        fit = calibrate(self._scored(predictions, records), [record["triples"] for record in records])
        self._set_scaling(fit.scaling)
        retained = {predicate: round(float(fit.scaling(unscaled)), 4) for predicate, unscaled in self.retained.items()}
        self.model.config.thresholds = dict.fromkeys(self.model.config.labels, fit.threshold) | retained
        self.model.config.precisions = fit.precisions

    def score(self, predictions: Sequence[list[Triple]], records: Sequence[Record]) -> dict[str, Any]:
        scaled = list(map(_scaling(self.model).of_triples, self._scored(predictions, records)))
        kept = above_thresholds(scaled, least := self.model.config.threshold_for)
        fitted = next(name for name in self.model.config.labels if name not in self.retained)
        return score_extraction(kept, records) | {"threshold": least(fitted)}

    def _scored(self, predictions: Sequence[list[Triple]], records: Sequence[Record]) -> list[list[Any]]:
        """Without the retained predicates that these records do not label either: forgetting would raise the score."""
        ignored = self.retained.keys() - learn_schema(records).keys()
        return [[triple for triple in triples if triple["predicate"] not in ignored] for triples in predictions]

    def _set_scaling(self, scaling: Scaling) -> None:
        self.model.config.score_slope, self.model.config.score_shift = scaling.slope, scaling.shift


def _scaling(model: Any) -> Scaling:
    return Scaling(model.config.score_slope, model.config.score_shift)

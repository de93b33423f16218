"""Training data from plain texts: those known to state nothing, and those that a teacher labels."""

import logging
from collections.abc import Sequence

from hf_relex.corpora.notices import Notices, counted, report
from hf_relex.corpora.splits import Splits, split_off_validation
from hf_relex.corpora.texts import read_texts
from hf_relex.inference.loading import load_pipeline
from hf_relex.inference.processes import share_out
from hf_relex.inference.spo_evaluation import predict_triples, score_extraction
from hf_relex.models.errors import InputError
from hf_relex.models.records import Record, comparable
from hf_relex.training.arguments import RelexTrainingArguments

logger = logging.getLogger(__name__)


def with_irrelevant_texts(given: Splits, args: RelexTrainingArguments, seed: int) -> dict[str, list[Record]]:
    """Validation has its share of them, so that scores and threshold are fitted to them too."""
    records = _new_texts(str(args.irrelevant_file), given, args)
    shares = split_off_validation(records, seed) if "validation" in given and len(records) > 1 else [records]
    added = dict(zip(("train", "validation"), shares, strict=False))
    return {split: own + added.get(split, []) for split, own in given.items()}


def teachers_records(given: Splits, args: RelexTrainingArguments) -> list[Record]:
    """The texts of `--text_file` that the given splits lack, with the teacher's triples."""
    records = _new_texts(str(args.text_file), given, args)
    teacher = load_pipeline(
        str(args.teacher_model), "triple-extraction", cache_dir=args.cache_dir, token=args.hub_token, device=args.device
    )

    def predict(texts: Sequence[Record]) -> list:
        return share_out(args, args.world_size, lambda share: predict_triples(teacher, share), texts)

    if validation := given.get("validation"):
        logger.info("The teacher's validation F1: %.2f.", 100 * score_extraction(predict(validation), validation)["f1"])
    else:
        logger.warning("There is no --validation_file, so validation measures only agreement with the teacher.")
    for record, triples in zip(records, predict(records), strict=True):
        record["triples"] = triples
    found = sum(len(record["triples"]) for record in records)
    if not found:
        raise InputError(f"{args.text_file}: the teacher finds no triple here: give texts like those it was trained on")
    logger.info("The teacher found %s in %s.", counted(found, "triple"), counted(len(records), "text"))
    return records


def _new_texts(path: str, given: Splits, args: RelexTrainingArguments) -> list[Record]:
    """The file's distinct texts, without triples, but for those that the labelled data has."""
    labelled = {comparable(record["text"]) for records in given.values() for record in records}
    records: dict[str, Record] = {}
    notices = Notices()
    for where, row in read_texts(path, args, notices):
        if (key := comparable(row["text"])) in labelled:
            notices.add("texts that the labelled data has too, which keep their labels", where)
        elif key in records:
            notices.add("repeated texts, used once", where)
        elif key:
            records[key] = {"text": row["text"], "triples": [], "source": where}
    report(notices.summary())
    if not records:
        raise InputError(f"{path} has no text that the labelled data lacks")
    return list(records.values())

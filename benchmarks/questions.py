"""The experiments of docs/experiments.md. None sees a test split. Corpora are read from $HF_RELEX_CORPORA.

Each trains on a sample of a corpus, is calibrated on its validation split, and is scored on other training texts.
"""

import argparse
from collections import Counter
from functools import partial
from pathlib import Path

import variants
from experiments import corpus_part, kept, paired_gap, train_tagger

from hf_relex.metrics.counts import Counts

RARE_TRIPLES = 10
ENGLISH = {"bert": "google-bert/bert-base-cased", "roberta": "FacebookAI/roberta-base"}
MINILM = {"model_name_or_path": "sentence-transformers/all-MiniLM-L6-v2"}
WEBNLG = MINILM | {"corpus": "webnlg", "texts": 1500, "num_train_epochs": 6}
PLAIN = WEBNLG | {"class_aware_sampling": False}
SHORT_WEBNLG = {"corpus": "webnlg", "texts": 1500, "num_train_epochs": 3}
CONLL04 = {"corpus": "conll04", "texts": 300}
CHINESE = {"corpus": "duie", "texts": 500, "num_train_epochs": 8, "encoder_layers": 4}
CHINESE_BERT = CHINESE | {"model_name_or_path": "google-bert/bert-base-chinese"}

TABLES = {
    "variants": {
        "plain": PLAIN,
        "class_aware_sampling": WEBNLG,
        "weighted_loss": PLAIN | {"change": variants.weighted_loss},
        "names": PLAIN | {"change": variants.names},
        "one_subject": PLAIN | {"change": variants.one_subject},
        "pointer": PLAIN | {"head": "pointer"},
        "learned_loss_weights": PLAIN | {"change": variants.learned_loss_weights},
    },
    "optimising": {
        "class_aware_sampling": WEBNLG,
        "layer_wise_rates": WEBNLG | {"change": variants.layer_wise_rates},
        "weight_averaging": WEBNLG | {"change": variants.weight_averaging},
    },
    "webnlg": {f"webnlg_{name}": SHORT_WEBNLG | {"model_name_or_path": ENGLISH[name]} for name in ENGLISH},
    "conll04": {f"conll04_{name}": CONLL04 | {"model_name_or_path": ENGLISH[name]} for name in ENGLISH},
    "duie": {
        "bert-base-chinese": CHINESE_BERT,
        "xlm-roberta-base": CHINESE | {"model_name_or_path": "FacebookAI/xlm-roberta-base"},
    },
    "missing_labels": {
        "bert-base-chinese": CHINESE_BERT,
        "forgiving_loss": CHINESE_BERT | {"change": variants.forgiving_loss},
    },
    "sizes": {f"{texts}_texts": MINILM | {"corpus": "webnlg", "texts": texts} for texts in (100, 300, 1000)},
}


def run(folder, corpus, texts, **settings):
    splits = corpus_part(corpus, texts)
    result = train_tagger(splits, "spare", folder, eval_strategy="no", **settings)
    trained = Counter(triple["predicate"] for record in splits["train"] for triple in record["triples"])
    rare = Counts()
    for predicate, row in result["scores"]["per_predicate"].items():
        if 0 < trained[predicate] <= RARE_TRIPLES:
            rare.add(Counts(row["correct"], row["predicted"], row["gold"]))
    return result | {"rare": rare.scores()}


def main():
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("table", choices=TABLES)
    parser.add_argument("--rows", nargs="+", help="only these")
    parser.add_argument("--output_dir", type=Path, default=Path("runs/questions"), help="runs here are not repeated")
    args = parser.parse_args()
    print("| Run | F1 | Against the first | Macro F1 | Rare F1 | Training, s | Extraction, s |", "|---" * 7, sep="\n")
    first = None
    for name in args.rows or TABLES[args.table]:
        folder = args.output_dir / name
        result = kept(args.output_dir / f"{name}.json", partial(run, folder, **TABLES[args.table][name]))
        gap, first = paired_gap(result, first) if first else "", first or result
        f1, macro, rare = (100 * one for one in (*map(result["scores"].get, ("f1", "macro_f1")), result["rare"]["f1"]))
        seconds = f"{result['history'][-1][0]:.0f} | {result['extraction_seconds']:.1f}"
        print(f"| {name} | {f1:.1f} | {gap} | {macro:.1f} | {rare:.1f} | {seconds} |", flush=True)


if __name__ == "__main__":
    main()

"""Train static ACNN on SemEval with one part changed at a time, and print the official macro-F1 of each."""

import argparse
from tempfile import TemporaryDirectory

from transformers import PrinterCallback

from hf_relex import RelexTrainer, RelexTrainingArguments

VARIANTS = {
    "seed_1": {"seed": 1},
    "seed_2": {"seed": 2},
    "no_input_attention": {"config_overrides": {"input_attention": "none"}},
    "no_attention_pooling": {"config_overrides": {"attention_pooling": False}},
    "concatenation": {"config_overrides": {"input_attention": "concatenation"}},
    "difference": {"config_overrides": {"input_attention": "difference"}},
    "distance_loss": {"config_overrides": {"loss": "distance"}},
}


def main():
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--variants", nargs="+", choices=VARIANTS, default=list(VARIANTS))
    parser.add_argument("--data_dir", help="the folder of SemEval's files")
    args = parser.parse_args()
    for name in args.variants:
        with TemporaryDirectory() as folder:
            settings = {"dataset_name": "semeval", "data_dir": args.data_dir, "disable_tqdm": True} | VARIANTS[name]
            trainer = RelexTrainer(RelexTrainingArguments(folder, **settings), task="relation-classification")
            trainer.remove_callback(PrinterCallback)
            trainer.train()
        scores = (f"{split} {100 * scores['macro_f1']:.1f}" for split, scores in trainer.results.items())
        print(f"{name}: {', '.join(scores)}", flush=True)


if __name__ == "__main__":
    main()

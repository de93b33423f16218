"""Test F1 of the tagger with default flags, and of GPLinker on the same data, encoder, epochs and batch size.

The peer's learning rate and epoch are chosen on validation data. Corpora are read from $HF_RELEX_CORPORA.
"""

import argparse
import copy
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from experiments import Clock, build_trainer, corpus_part, kept, outcome, paired_gap, predicates_of, train_tagger
from gplinker import DEVICE, TUNED, GPLinker, train_epochs

from hf_relex.inference.spo_evaluation import score_extraction
from hf_relex.training.cpu_tuning import tune_for_cpu


def train_peer(splits, learning_rate, folder, **settings):
    with TemporaryDirectory() as scratch:
        args = build_trainer(scratch, splits, **settings).args
    torch.manual_seed(args.seed)
    model = GPLinker(args.model_name_or_path, predicates_of(splits), args.encoder_layers)
    if DEVICE.type == "cpu":
        tune_for_cpu(model)

    def predict(split):
        return model.extract([record["text"] for record in splits[split]], TUNED)

    clock, best = Clock(), (-1, None)
    clock.on_step_begin()
    schedule = args.num_train_epochs, learning_rate, args.train_batch_size, args.seed
    for loss in train_epochs(model, splits["train"], TUNED, *schedule):
        clock.on_step_end()
        f1 = score_extraction(predict("validation"), splits["validation"])["f1"]
        clock.on_evaluate(metrics={"eval_f1": f1})
        print(f"GPLinker at {learning_rate}: loss {loss:.1f}, F1 {100 * f1:.1f}, {clock.seconds:.0f} s", flush=True)
        if f1 >= best[0]:
            best = f1, copy.deepcopy(model.state_dict())
        clock.on_step_begin()
    model.load_state_dict(best[1])
    model.save(folder / f"{learning_rate}.safetensors")
    return outcome(predict("test"), splits["test"], clock.history)


def best_epoch(run):
    return max(run["history"], key=lambda epoch: epoch[1])


def main():
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("corpus")
    parser.add_argument("--texts", type=int, help="train on a sample of this many")
    parser.add_argument("--validation_texts", type=int, help="validate on only this many")
    parser.add_argument("--encoder", default="google-bert/bert-base-chinese", help="any BERT")
    parser.add_argument("--encoder_layers", type=int)
    parser.add_argument("--epochs", type=int, help="default: the tagger's")
    parser.add_argument("--learning_rates", type=float, nargs="*", default=[2e-5, 5e-5, 1e-4], help="the peer's")
    parser.add_argument("--seed", type=int, help="default: the trainer's")
    parser.add_argument("--peer_only", action="store_true")
    parser.add_argument("--output_dir", type=Path, default=Path("runs/peer"), help="runs found here are not repeated")
    args = parser.parse_args()
    splits = corpus_part(args.corpus, args.texts)
    splits["validation"] = splits["validation"][: args.validation_texts]
    settings = {"model_name_or_path": args.encoder, "encoder_layers": args.encoder_layers}
    settings["num_train_epochs"] = args.epochs
    if args.seed:
        settings["seed"] = args.seed
    if not (args.texts or args.validation_texts):
        settings["dataset_name"] = args.corpus  # so that the tagger's run is the corpus's recipe, with its card
    parts = args.corpus, args.texts, args.validation_texts, Path(args.encoder).name, args.encoder_layers, args.epochs
    folder = args.output_dir / "-".join(str(part) for part in (*parts, args.seed and f"seed{args.seed}") if part)

    runs = {
        f"GPLinker at {rate}": kept(folder / f"{rate}.json", partial(train_peer, splits, rate, folder, **settings))
        for rate in args.learning_rates
    }
    peer = max(runs.values(), key=lambda run: best_epoch(run)[1], default=None)
    if not args.peer_only:
        train = partial(train_tagger, splits, "test", folder / "hf_relex", **settings)
        runs["hf_relex"] = ours = kept(folder / "hf_relex.json", train)
    for name, run in runs.items():
        scores = f"validation {100 * best_epoch(run)[1]:.1f}, test {100 * run['scores']['f1']:.1f}"
        print(f"{name}: {scores}, {run['history'][-1][0]:.0f} processor seconds")
    if peer and not args.peer_only:
        print(f"hf_relex over the tuned peer: {paired_gap(ours, peer)}")
        seconds, f1 = best_epoch(peer)
        reached = next((f"{own / seconds:.2f}" for own, own_f1 in ours["history"] if own_f1 >= f1), "never")
        print(f"Time to the tuned peer's best validation F1, against its own: {reached}")


if __name__ == "__main__":
    main()

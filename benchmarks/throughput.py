"""Texts a second, in training and through the pipeline, for both models in each precision. Downloads nothing.

The models are of BERT-base's size and start at random. The timed steps teach the tagger its batch's mentions, so that
the pipeline then has pairs to score.
"""

import argparse
import time

import torch
from random_models import KINDS, PRECISIONS, batch_texts, random_batch, random_model, training_step

_WARM_UP_STEPS = 3


def rate(function, argument, texts, repeats):
    for _ in range(_WARM_UP_STEPS):
        function(argument)
    start = time.perf_counter()
    for _ in range(repeats):  # each call ends by reading a result, which waits for the device
        function(argument)
    return repeats * texts / (time.perf_counter() - start)


def main():
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--device", type=torch.device, default="cuda")
    parser.add_argument("--precisions", nargs="+", choices=PRECISIONS, default=list(PRECISIONS))
    parser.add_argument("--layers", type=int, default=12)
    parser.add_argument("--batch_size", type=int, default=32)
    parser.add_argument("--length", type=int, default=64)
    parser.add_argument("--steps", type=int, default=100)
    args = parser.parse_args()

    print(torch.cuda.get_device_name(args.device) if args.device.type == "cuda" else args.device, torch.__version__)
    print(f"{'model':14}{'precision':10}{'training':>10}{'pipeline':>10}")
    for kind in KINDS:
        for name in args.precisions:
            torch.manual_seed(0)
            model = random_model(kind, 50, num_hidden_layers=args.layers).to(args.device)
            batch = random_batch(kind, args.batch_size, args.length, args.device)
            training = rate(training_step(model, PRECISIONS[name], 1e-4), batch, args.batch_size, args.steps)
            pipeline = model.pipeline_class(model.to(PRECISIONS[name]), device=args.device, dtype=name)
            texts = batch_texts(kind, batch) * args.steps
            print(f"{kind:14}{name:10}{training:10,.0f}{rate(pipeline, texts, len(texts), 1):10,.0f}")


if __name__ == "__main__":
    main()

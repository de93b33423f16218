"""Time and peak memory of `hf-relex graph` on invented triples, in which a few entities are very frequent."""

import argparse
import json
import random
from pathlib import Path
from tempfile import TemporaryDirectory

from measured import run_measured

_TRIPLES_PER_TEXT = 4
_OUTPUTS = {
    "csv": "graph.csv",
    "neo4j": "neo4j",
    "html": "graph.html",
    "graphml": "graph.graphml",
    "turtle": "graph.ttl",
}


def write_triples(path, count):
    rng = random.Random(0)
    with path.open("w", encoding="utf-8") as file:
        for number in range(count // _TRIPLES_PER_TEXT):
            entities = [int(count * rng.random() ** 4) for _ in range(_TRIPLES_PER_TEXT + 1)]
            names = [f"实体{entity:09}" for entity in entities]
            subject = {
                "subject": names[0],
                "subject_type": f"t{entities[0] % 9}",
                "subject_start": 0,
                "subject_end": 11,
            }
            triples = [
                subject
                | {"predicate": f"p{entities[place] % 50}", "score": rng.random(), "object": names[place]}
                | {"object_type": f"t{(entities[place] + (rng.random() < 0.01)) % 9}"}
                | {"object_start": 12 * place, "object_end": 12 * place + 11}
                for place in range(1, len(names))
            ]
            print(
                json.dumps({"id": number, "text": " ".join(names), "triples": triples}, ensure_ascii=False), file=file
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--triples", type=int, default=1_000_000)
    parser.add_argument("--formats", nargs="+", choices=_OUTPUTS, default=["csv"])
    args = parser.parse_args()
    with TemporaryDirectory() as folder:
        write_triples(source := Path(folder, "triples.jsonl"), args.triples)
        for name in args.formats:
            output = ["--output", Path(folder, _OUTPUTS[name]), "--output_format", name]
            print(f"{name}: {run_measured('graph', source, *output)}", flush=True)


if __name__ == "__main__":
    main()

"""The share of another corpus's test texts in which a tagger finds any triple. All of those count as false."""

import argparse

from hf_relex.corpora.loading import load_one_split
from hf_relex.inference.loading import load_pipeline


def main():
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("model")
    parser.add_argument("corpus", help="read from $HF_RELEX_CORPORA")
    args = parser.parse_args()
    results = load_pipeline(args.model)([record["text"] for record in load_one_split(args.corpus, "test")])
    with_triples = sum(map(bool, results))
    print(f"{with_triples} of {len(results):,} texts ({with_triples / len(results):.1%}) yield a triple")


if __name__ == "__main__":
    main()

"""Print the triples that a model of the English starter corpus finds in sentences that are not in it."""

import sys

from transformers import pipeline

import hf_relex  # noqa: F401  (registers the task)

SENTENCES = [
    "Marta Fenwright, who was born in Tromso, now works for Halcyon Freight.",
    "Brightwater Tools was founded in 1987 by Oren Tasker and is based in Leeds.",
    "Last spring, Kestrel Systems acquired Juniper Analytics.",
    "The novel Salt and Ember was written by Priya Lindqvist.",
    "It rained all week, and the harbour stayed closed.",
]

if __name__ == "__main__":
    extract = pipeline("triple-extraction", model=sys.argv[1])
    for sentence, triples in zip(SENTENCES, extract(SENTENCES), strict=True):
        lines = [f"({t['subject']}, {t['predicate']}, {t['object']})  {t['score']:.2f}" for t in triples]
        print(sentence, *(lines or ["no triple"]), sep="\n    ")

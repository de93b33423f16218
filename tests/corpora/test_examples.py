import pytest

from hf_relex.corpora.alignment import align
from hf_relex.corpora.examples import choose_windows
from hf_relex.models.tokens import TextTokenizer


@pytest.mark.parametrize(
    ("fillers", "max_size", "by_sentence"),
    [(0, 510, True), (4, 510, False), (1, 12, False)],
    ids=["excerpts", "documents", "excerpts that do not fit"],
)
def test_only_a_model_of_excerpts_reads_long_texts_by_sentence(tiny_tokenizer, fillers, max_size, by_sentence):
    text = "Bo Lind works here. He was born in Lima." + " It has never seen Cork." * fillers
    record = {"text": text, "triples": [{"subject": "Bo Lind", "predicate": "born in", "object": "Lima"}]}
    windows = choose_windows([align(record, next(TextTokenizer(tiny_tokenizer)([text])))], max_size)
    assert (windows.size == 1, windows.overlap == 0) == (by_sentence, by_sentence)

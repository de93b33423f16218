"""Labels become targets, and perfect scores become the text's own spans, under every kind of tokenizer."""

import json
import random
import re
import unicodedata

import pytest

from hf_relex.corpora.alignment import MentionFinder

# In a text, ⟦…⟧ marks the expected mentions; one may hold another. A triple is (subject's label, predicate, object's
# label, number of the subject's mention, number of the object's), with mentions numbered as they open.
CASES = {
    "nested": ("⟦⟦澜川县⟧博物馆⟧今天开放", [("澜川县博物馆", "位于", "澜川县", 0, 1)]),
    "nested, in English": ("⟦⟦Port Alder⟧ College⟧ shut.", [("Port Alder College", "in", "Port Alder", 0, 1)]),
    "nested at the end": ("⟦Bank of ⟦Velmora⟧⟧ shut.", [("Bank of Velmora", "in", "Velmora", 0, 1)]),
    "two predicates for one pair": (
        "⟦陆宁⟧自编自导《⟦旧桥⟧》",
        [("旧桥", "编剧", "陆宁", 1, 0), ("旧桥", "导演", "陆宁", 1, 0)],
    ),
    "crossing pairs": (
        "⟦Ines⟧ and ⟦Omar⟧ run ⟦Kelpa⟧ and ⟦Dorn⟧, in that order.",
        [("Ines", "runs", "Kelpa", 0, 2), ("Omar", "runs", "Dorn", 1, 3)],
    ),
    "subject equals object": ("同名专辑的主打歌是《⟦晚潮⟧》", [("晚潮", "所属专辑", "晚潮", 0, 0)]),
    "part of an earlier word": ("⟦Bathurst Mills⟧ moved to ⟦Bath⟧.", [("Bathurst Mills", "in", "Bath", 0, 1)]),
    "part of an earlier number": ("Lot 120014: ⟦Kelpa⟧, of ⟦2001⟧.", [("Kelpa", "founded", "2001", 0, 1)]),
    "another case": ("⟦晚潮⟧由⟦ORBIT Music⟧推出", [("晚潮", "发行方", "orbit music", 0, 1)]),
    "other accents": ("⟦Crème Dorée⟧ is in ⟦Málaga⟧.", [("Creme Doree", "in", "Malaga", 0, 1)]),
    "decomposed accents": ("⟦Rose\u0301⟧ is in ⟦Panama\u0301⟧.", [("Ros\u00e9", "in", "Panam\u00e1", 0, 1)]),
    "lower case is longer": ("İİİ and ẞ ΟΔΟΣ sold ⟦Kelpa⟧ of ⟦İznik⟧.", [("kelpa", "in", "İznik", 0, 1)]),
    "astral characters": ("👨‍👩‍👧🚀 ⟦𠀾山茶业⟧设在⟦福州⟧", [("𠀾山茶业", "位于", "福州", 0, 1)]),
    "full width": ("⟦ＡＢ传媒⟧创办于⟦１９９８年⟧", [("AB传媒", "成立日期", "１９９８年", 0, 1)]),
    "unusual spaces": (
        "⟦Blue\u00a0Elm  Inn⟧\tis in\r\n⟦Las Rozas⟧\u200b.",
        [("Blue Elm Inn", "in", "Las Rozas", 0, 1)],
    ),
    "Latin against Chinese": ("⟦云帆Z3⟧在⟦2021年⟧发售", [("云帆Z3", "上市时间", "2021年", 0, 1)]),
    "inner punctuation": (
        "⟦J.K. & Sons (Asia)⟧ is in ⟦St. Mary's⟧.",
        [("J.K. & Sons (Asia)", "in", "St. Mary's", 0, 1)],
    ),
    "before a possessive": ("⟦Kelpa⟧'s seat is (⟦Graz⟧).", [("Kelpa", "in", "Graz", 0, 1)]),
    "outer spaces": ("⟦Kelpa⟧ is in ⟦Graz⟧.", [("Kelpa  ", "in", " Graz", 0, 1)]),
    "special tokens and markup": ("<s> [MASK] <i>⟦Dorn⟧</i> [SEP] <pad> is in ⟦Graz⟧.", [("Dorn", "in", "Graz", 0, 1)]),
    "no triple": ("Kelpa is not in Graz.", []),
}


def unmark(marked):
    text, spans, opened = "", [], []
    for char in marked:
        if char == "⟦":
            opened.append(len(spans))
            spans.append([len(text), None])
        elif char == "⟧":
            spans[opened.pop()][1] = len(text)
        else:
            text += char
    return text, spans


def spans_of(triples, text):
    for triple in triples:
        for side in ("subject", "object"):
            assert triple[side] == text[triple[f"{side}_start"] : triple[f"{side}_end"]]
    return {(t["subject_start"], t["subject_end"], t["predicate"], t["object_start"], t["object_end"]) for t in triples}


@pytest.mark.parametrize("case", CASES)
def test_perfect_scores_give_back_exactly_the_labelled_spans(case, perfect_triples):
    marked, labels = CASES[case]
    text, spans = unmark(marked)
    record = {"text": text, "triples": [{"subject": s, "predicate": p, "object": o} for s, p, o, *_ in labels]}
    assert spans_of(perfect_triples(record), text) == {(*spans[s], p, *spans[o]) for _, p, _, s, o in labels}


def test_the_shared_hard_cases_hold(perfect_triples, corpora_dir):
    def bare(name):
        return re.sub(r"[\s\u0300-\u036f]", "", unicodedata.normalize("NFKD", name).casefold())

    def facts(triples):
        return {(bare(t["subject"]), t["predicate"], bare(t["object"])) for t in triples}

    if not (path := corpora_dir.parent / "hard-cases" / "trainable.jsonl").exists():
        pytest.skip("the hard cases are not beside the corpora")
    for record in map(json.loads, path.read_text("utf-8").splitlines()):
        assert facts(perfect_triples(record)) == facts(record["triples"]), record["case"]


def test_a_name_that_stands_only_inside_a_word_is_still_found():
    assert next(MentionFinder("An Italianate villa").candidates("Italian")) == [(3, 10)]


def test_a_list_of_sixty_objects_is_returned_whole(perfect_triples):
    names = [f"K{number}" for number in range(100, 160)]
    text = f"The kit holds {', '.join(names)}."
    record = {"text": text, "triples": [{"subject": "kit", "predicate": "holds", "object": name} for name in names]}
    assert [triple["object"] for triple in perfect_triples(record)] == names


@pytest.mark.parametrize("separator", [". ", " ", "。"], ids=["sentences", "no punctuation", "Chinese stops"])
def test_a_long_text_gives_whole_entities_from_start_to_end(separator, perfect_triples):
    random_ = random.Random(0)
    facts = [(f"Firm {n} Holdings", f"Port {n} Harbour") for n in range(100, 220)]
    text = separator.join(f"{s} {'really ' * random_.randrange(4)}is in {o}" for s, o in facts)
    record = {"text": text, "triples": [{"subject": s, "predicate": "in", "object": o} for s, o in facts]}
    triples = perfect_triples(record, window_size=32, window_overlap=0, max_whole_tokens=64)
    assert [(triple["subject"], triple["object"]) for triple in triples] == facts


def test_any_word_of_a_random_text_comes_back_at_its_own_offsets(perfect_triples):
    words = [
        "Graz",
        "İznik",
        "e\u0301te\u0301",
        "福州",
        "𠀾",
        "ＡＢ",
        "1,5",
        "x-ray",
        "🚀",
        "[SEP]",
        "</s>",
        "Straße",
        "O'Neil",
    ]
    gaps = [" ", "  ", "\n", "\u00a0", "\u3000", ", ", "，", " \u200b", "\t(", ") "]
    random_ = random.Random(1)
    for _ in range(60):
        text, spans = random_.choice(["", " ", "\n"]), []
        for word in random_.choices(words, k=random_.randint(2, 9)):
            spans.append((len(text), len(text) + len(word)))
            text += word + random_.choice(gaps)
        (a, b), (c, d) = random_.sample(spans, 2)
        offsets = {"subject_start": a, "subject_end": b, "object_start": c, "object_end": d}
        record = {"text": text, "triples": [{"subject": text[a:b], "predicate": "p", "object": text[c:d], **offsets}]}
        assert spans_of(perfect_triples(record), text) == {(a, b, "p", c, d)}, text

import random
from xml.etree import ElementTree

from hf_relex import highlight


def parse(html):
    return ElementTree.fromstring(str(html))


def test_nested_and_overlapping_mentions_are_all_marked():
    html = highlight("北京大学出版社", [["北京大学", "位于", "北京"], ["大学出版社", "属于", "北京大学"]])
    pieces = [(mark.text, mark.get("style").count("linear-gradient")) for mark in parse(html).iter("mark")]
    assert pieces == [("北京", 2), ("大学", 2), ("出版社", 1)]
    assert html._repr_html_() == html


def test_any_spans_leave_the_text_whole_and_mark_exactly_their_characters():
    rng = random.Random(0)
    for _ in range(100):
        text = "".join(rng.choices("ab雾😀<>&\"'\\", k=20))
        spans = [sorted(rng.sample(range(21), 2)) for _ in range(2 * rng.randrange(1, 7))]
        triples = [
            {"subject": text[s0:s1], "predicate": "<b>", "object": text[o0:o1]}
            | {"subject_start": s0, "subject_end": s1, "object_start": o0, "object_end": o1}
            for (s0, s1), (o0, o1) in zip(spans[::2], spans[1::2], strict=True)
        ]
        paragraph = parse(highlight({"text": text, "triples": triples})).find("p")
        assert "".join(paragraph.itertext()) == text
        marked = [False] * len(paragraph.text or "")
        for mark in paragraph:
            marked += [True] * len(mark.text) + [False] * len(mark.tail or "")
        assert marked == [any(start <= place < end for start, end in spans) for place in range(20)]


def test_acnns_results_are_marked_in_the_text_without_its_tags():
    triple = {"subject": "fuel", "predicate": "causes", "object": "fire", "score": 0.5}
    paragraph = parse(highlight("<e1>fire</e1> from <e2>fuel</e2>", [{"label": "x", "triple": triple}])).find("p")
    assert "".join(paragraph.itertext()) == "fire from fuel" and len(paragraph) == 2

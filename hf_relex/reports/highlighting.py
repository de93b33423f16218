"""Triples marked in their text, as HTML with inline styles, for reports, notebooks and the page."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import count, pairwise
from typing import Any

from markupsafe import Markup

from hf_relex.corpora.alignment import MentionFinder, Span
from hf_relex.corpora.entity_pairs import closest_mentions
from hf_relex.corpora.formats.triple_lists import read_own
from hf_relex.corpora.notices import Notices
from hf_relex.corpora.validation import checked_triple
from hf_relex.models.entity_tags import strip_entity_tags
from hf_relex.models.records import Triple, comparable

COLOURS = ("#2f6db5", "#d55e00", "#009e73", "#b0569a", "#b8860b", "#1b9bb5", "#7b52c7", "#6b8e23")

_LINE_PIXELS = 3
_MAX_LINES = 8  # under one character; further mentions share the last


class Html(Markup):
    """A string of HTML, which a notebook shows rendered."""

    def _repr_html_(self) -> str:
        return str(self)


def highlight(text: str | Mapping[str, Any], triples: Iterable[Any] | None = None) -> Html:
    """A record, or a text and either pipeline's results, with each mention underlined and the triples listed below.

    Mentions that nest or overlap have a line each. A triple without offsets is marked where its names stand closest.
    """
    record: dict[str, Any] = dict(text) if isinstance(text, Mapping) else {"text": text}
    plain, given = record["text"], list(record.get("triples") or [] if triples is None else triples)
    if any(isinstance(result, Mapping) and "triple" in result for result in given):
        plain = strip_entity_tags(plain)[0] if "<e1>" in plain else plain
        given = [result["triple"] for result in given if result["triple"]]
    checked = [checked_triple(raw, plain, Notices()) for raw in read_own({"triples": given}, Notices())["triples"]]
    return marked_triples(plain, checked)


def marked_triples(text: str, triples: Sequence[Triple], listed: bool = True) -> Html:
    colours: dict[str, str] = {}
    for name in (comparable(name) for triple in triples for name in (triple["subject"], triple["object"])):
        colours.setdefault(name, COLOURS[len(colours) % len(COLOURS)])
    finder, roles = MentionFinder(text), defaultdict[Span, dict[str, None]](dict)
    span_colours = {}
    for triple in triples:
        for side, span in zip(("subject", "object"), triple_spans(triple, finder), strict=True):
            if span:
                roles[span][f"{side} of {triple['predicate']}"] = None
                span_colours[span] = colours[comparable(triple[side])]  # type: ignore[literal-required]
    marks = {span: (colour, ", ".join(roles[span])) for span, colour in span_colours.items()}
    items = Markup().join(_list_item(triple, colours) for triple in triples if listed)
    listing = Markup('<ul style="margin:.3em 0;padding-left:1.2em">{}</ul>').format(items) if items else ""
    return Html('<div class="hf-relex">{}{}</div>').format(_underlined(text, marks), listing)


def triple_spans(triple: Triple, finder: MentionFinder) -> tuple[Span | None, Span | None]:
    """Where the subject and the object stand; None for one that is not in the text."""
    subjects = next(finder.candidates(triple["subject"], triple.get("subject_start"), triple.get("subject_end")), [])
    objects = next(finder.candidates(triple["object"], triple.get("object_start"), triple.get("object_end")), [])
    if subjects and objects:
        return closest_mentions(subjects, objects)
    return next(iter(subjects), None), next(iter(objects), None)


def shaded_words(text: str, words: Sequence[Mapping[str, Any]], entities: Sequence[Span]) -> Html:
    """The words that ACNN read, each as dark as its attention, with the two entities underlined."""
    weights = [word["pooling"] or ((word["e1"] or 0) + (word["e2"] or 0)) / 2 for word in words]
    peak, parts, reached = max(weights) or 1, [], words[0]["start"]
    for word, weight in zip(words, weights, strict=True):
        style = f"background:rgba(230,159,0,{0.75 * weight / peak:.2f})"
        for (start, end), colour in zip(entities, COLOURS, strict=False):
            if word["start"] < end and start < word["end"]:
                style += f";border-bottom:{_LINE_PIXELS}px solid {colour};font-weight:600"
        gap, shown = text[reached : word["start"]], text[max(reached, word["start"]) : word["end"]]
        parts.append(Markup('{}<span style="{}" title="attention {:.2f}">{}</span>').format(gap, style, weight, shown))
        reached = word["end"]
    return Html('<div class="hf-relex">{}</div>').format(_paragraph(parts, 1))


def _underlined(text: str, marks: Mapping[Span, tuple[str, str]]) -> Markup:
    """The text is cut at every mention's edges, since HTML elements cannot overlap."""
    starting = defaultdict(list)
    for span in sorted(marks):
        starting[span[0]].append(span)
    lines: dict[Span, int] = {}
    parts, depth = [], 1
    for start, end in pairwise(sorted({0, len(text), *(edge for span in marks for edge in span)})):
        lines = {span: line for span, line in lines.items() if span[1] > start}
        for span in starting[start]:
            taken = set(lines.values())
            lines[span] = next(line for line in count() if line not in taken or line == _MAX_LINES - 1)
        if not lines:
            parts.append(Markup.escape(text[start:end]))
            continue
        shown = {line: span for span, line in lines.items()}
        depth = max(depth, own_depth := max(shown) + 1)
        backgrounds = ",".join(
            f"linear-gradient({marks[span][0]},{marks[span][0]}) left 0 bottom "
            f"{(own_depth - 1 - line) * (_LINE_PIXELS + 1)}px/100% {_LINE_PIXELS}px no-repeat"
            for line, span in shown.items()
        )
        style = f"color:inherit;padding-bottom:{own_depth * (_LINE_PIXELS + 1)}px;background:{backgrounds}"
        title = "\n".join(f"{text[slice(*span)][:100]}: {marks[span][1]}" for span in shown.values())
        parts.append(Markup('<mark style="{}" title="{}">{}</mark>').format(style, title, text[start:end]))
    return _paragraph(parts, depth)


def _paragraph(parts: Iterable[Markup], lines: int) -> Markup:
    style = f"margin:.3em 0;white-space:pre-wrap;line-height:calc(1.5em + {lines * (_LINE_PIXELS + 1)}px)"
    return Markup('<p style="{}">{}</p>').format(style, Markup().join(parts))


def _list_item(triple: Triple, colours: Mapping[str, str]) -> Markup:
    name = Markup('<b style="color:{}">{}</b>')
    subject, object_ = (name.format(colours[comparable(one)], one) for one in (triple["subject"], triple["object"]))
    score = "" if triple.get("score") is None else f" {triple['score']:.2f}"
    item = Markup('<li>{} → {} → {}<small style="opacity:.7">{}</small></li>')
    return item.format(subject, triple["predicate"], object_, score)

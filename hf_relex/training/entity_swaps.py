"""New training windows from old: an entity gives way to another that the corpus has in the same role."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import fields, replace

import numpy as np

from hf_relex.corpora.examples import TaggedWindow
from hf_relex.models.tokens import Tokens
from hf_relex.models.windows import Window

Role = tuple[str, ...]


class EntitySwapper:
    """With few texts, a model learns the names in them by heart. Swapped names leave it the words around them."""

    def __init__(self, examples: Sequence[TaggedWindow], rate: float, max_size: int) -> None:
        self.rate, self.max_size = rate, max_size
        self.donors: dict[Role, list[Tokens]] = defaultdict(list)
        for example in examples:
            for mentions, roles in _entities(example):
                for role in roles:
                    self.donors[role].append(_cut(example.window.tokens, *example.mentions[mentions[0]]))

    def __call__(self, example: TaggedWindow, random: np.random.Generator) -> TaggedWindow:
        swaps: dict[int, Tokens] = {}
        for mentions, roles in _entities(example):
            if roles and random.random() < self.rate and _stand_free(mentions, example):
                donors = self.donors[roles[random.integers(len(roles))]]
                swaps |= dict.fromkeys(mentions, donors[random.integers(len(donors))])
        swapped = _with_swaps(example, swaps) if swaps else example
        return swapped if len(swapped) <= self.max_size else example


def _entities(example: TaggedWindow) -> Iterator[tuple[list[int], list[Role]]]:
    """The mentions that share each name, and its roles: its sides of predicates, or failing those, its types."""
    by_name = defaultdict(list)
    for index, (start, end) in enumerate(example.mentions):
        by_name[example.window.tokens.ids[start:end].tobytes()].append(index)
    for mentions in by_name.values():
        types = sorted({name for mention, name in example.types if mention in mentions})
        roles = {
            (side, predicate, *types)
            for subject, object_, predicate, _ in example.pairs
            for side, mention in (("subject", subject), ("object", object_))
            if mention in mentions
        }
        yield mentions, sorted(roles) or [(name,) for name in types]


def _stand_free(mentions: list[int], example: TaggedWindow) -> bool:
    """Whether none of these overlaps any other mention."""
    spans = [example.mentions[index] for index in mentions]
    return sum(start < e and s < end for start, end in spans for s, e in example.mentions) == len(spans)


def _with_swaps(example: TaggedWindow, swaps: dict[int, Tokens]) -> TaggedWindow:
    window, pieces, growths = example.window, [], []
    done = window.start
    for (start, end), index in sorted((example.mentions[index], index) for index in swaps):
        pieces += [_cut(window.tokens, done, start), swaps[index]]
        growths.append((end, len(swaps[index]) - (end - start)))
        done = end
    pieces.append(_cut(window.tokens, done, window.end))

    def moved(edge: int) -> int:
        return edge - window.start + sum(growth for end, growth in growths if end <= edge)

    tokens = Tokens(*(np.concatenate([getattr(piece, field.name) for piece in pieces]) for field in fields(Tokens)))
    return replace(
        example,
        window=Window(tokens, 0, len(tokens), moved(window.mention_start), moved(window.mention_end)),
        mentions=[(moved(start), moved(end)) for start, end in example.mentions],
    )


def _cut(tokens: Tokens, start: int, end: int) -> Tokens:
    return Tokens(*(getattr(tokens, field.name)[start:end] for field in fields(Tokens)))

import random

import torch

from hf_relex import SpoTaggerConfig
from hf_relex.models.decoding_spo import TripleDecoder
from hf_relex.models.mentions import select_mentions
from hf_relex.models.tokens import TextTokenizer
from hf_relex.models.windows import Window


def decode(config, logits, type_logits, tokenizer):
    """The pairs of a text in which mention n is the letter at offset 2n."""
    count = len(logits)
    tokens = next(TextTokenizer(tokenizer)(["a " * count]))
    spans = torch.tensor([[(n, n + 1) for n in range(count)]])
    decoder = TripleDecoder(config, [config.threshold_for(name) for name in config.labels], torch.device("cpu"))
    return [
        pair for _, pair in decoder(logits[None], type_logits[None], spans, [Window(tokens, 0, count, 0, count)], 0)
    ]


def test_types_are_the_best_pair_that_the_predicate_allows_and_never_cost_a_triple(tiny_tokenizer):
    config = SpoTaggerConfig(schema={"by": [["book", "firm"], ["song", "person"]], "in": [["firm", "city"]], "is": []})
    assert config.entity_types == ["book", "city", "firm", "person", "song"]
    logits = torch.full((2, 2, 3), -9.0)
    logits[0, 1] = 9.0
    type_logits = torch.tensor([[2.0, 0, 0, 0, 1], [0, 0, 0, 5, 0]])
    pairs = decode(config, logits, type_logits, tiny_tokenizer)
    assert [(p.predicate, p.subject_type, p.object_type) for p in pairs] == [
        ("by", "song", "person"),
        ("in", "firm", "city"),
        ("is", None, None),
    ]


def test_random_logits_decode_to_the_cells_that_reach_their_predicates_threshold(tiny_tokenizer):
    torch.manual_seed(0)
    config = SpoTaggerConfig(schema={"p": [], "q": []}, thresholds={"q": 0.8})
    for count in range(1, 9):
        logits = torch.randn(count, count, 2)
        cells = [(s, o, p) for s in range(count) for o in range(count) for p in range(2)]
        expected = [(2 * s, 2 * o, "pq"[p]) for s, o, p in cells if logits[s, o, p].sigmoid() >= (0.5, 0.8)[p]]
        pairs = decode(config, logits, torch.zeros(count, 0), tiny_tokenizer)
        assert [(pair.subject_start, pair.object_start, pair.predicate) for pair in pairs] == expected


def test_every_confident_mention_is_kept_or_counted():
    random_ = random.Random(0)
    for _ in range(50):
        length, bound = random_.randint(2, 20), random_.randint(1, 30)
        every = [(start, end) for start in range(length) for end in range(start + 1, length + 1)]
        confident = set(random_.sample(every, random_.randint(0, length)))
        logits = torch.full((1, length, length), -9.0)
        for start, end in confident:
            logits[0, start, end - 1] = 1 + random_.random()
        spans, dropped = select_mentions(logits, bound)
        assert len(confident - set(map(tuple, spans[0].tolist()))) == dropped.item() == max(len(confident) - bound, 0)


def test_a_window_has_as_many_doubtful_candidates_as_in_training_however_unlikely_they_are():
    logits = torch.full((2, 6, 6), -20.0) + torch.rand(6, 6)
    logits[0, 1, 2] = logits[0, 4, 4] = 9.0
    spans, _ = select_mentions(logits, 256)
    assert (spans[..., 1] > 0).sum(1).tolist() == [2 + 3, 0]

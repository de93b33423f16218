import random

from hf_relex.models.tokens import TextTokenizer
from hf_relex.models.windows import WindowSettings, make_windows


def texts_of(text, tokenizer, settings):
    tokens = next(TextTokenizer(tokenizer)([text]))
    windows = make_windows(text, tokens, settings)
    return [text[tokens.char_starts[window.start] : tokens.char_ends[window.end - 1]] for window in windows]


def test_windows_follow_sentences(tiny_tokenizer):
    sentences = [
        "Bo Lind was born in Oslo.",
        "Gus Reed works for St. Bluefin.",
        "他来了。",
        "Fay Moss has never seen Lima!",
    ]
    assert texts_of(" ".join(sentences), tiny_tokenizer, WindowSettings(7, 0, 12, 64)) == sentences


def test_a_text_as_short_as_the_training_texts_is_not_cut(tiny_tokenizer):
    text = "Bo Lind was born in Oslo. Gus Reed was born in Lima."
    assert texts_of(text, tiny_tokenizer, WindowSettings(7, 0, 32, 64)) == [text]


def test_random_texts_are_covered_whole_by_windows_that_the_encoder_can_read(tiny_tokenizer):
    random_, tokenize = random.Random(0), TextTokenizer(tiny_tokenizer)
    for _ in range(300):
        stops = random_.choice([0, 0.02, 0.3])
        text = " ".join(random_.choices(["Oslo", "Lima.", "Cork,"], [1, stops, stops], k=random_.randint(1, 400)))
        size = random_.randint(1, 64)
        settings = WindowSettings(size, random_.randint(0, size // 2), size + random_.randint(0, 30), 100)
        tokens = next(tokenize([text]))
        windows = make_windows(text, tokens, settings)
        assert {t for w in windows for t in range(w.mention_start, w.mention_end)} == set(range(len(tokens)))
        assert max(map(len, windows)) <= settings.max_size
        assert sum(map(len, windows)) <= 5 * len(tokens)


def test_many_texts_tokenise_as_each_does_alone(text_tokenizer):
    texts = ["", " ", "\u0301a", "Graz ", "\u200b", "福州\n", "\ud800 x", "e\u0301", " \n "]
    for text, together in zip(texts, text_tokenizer(texts), strict=True):
        alone = next(text_tokenizer([text]))
        assert together.ids.tolist() == alone.ids.tolist()
        assert together.char_starts[together.can_start].tolist() == alone.char_starts[alone.can_start].tolist()
        assert together.char_ends[together.can_end].tolist() == alone.char_ends[alone.can_end].tolist()


def test_special_token_text_is_not_a_special_token(real_tokenizer, text_tokenizer):
    ids = next(text_tokenizer(["[SEP] [CLS] [MASK] </s> <s> <pad> <mask>"])).ids.tolist()
    assert not set(ids) & (set(real_tokenizer.all_special_ids) - {real_tokenizer.unk_token_id})


def test_capitals_are_not_unknown(text_tokenizer):
    assert text_tokenizer.unknown_id not in next(text_tokenizer(["iPhone4s和NOVA"])).ids.tolist()

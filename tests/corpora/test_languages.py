import pytest

from hf_relex.corpora.languages import detect_language

ENGLISH, CHINESE = "The café in 北京 opened long ago and is still there.", "iPhone和MacBook Pro都是苹果的产品"


@pytest.mark.parametrize(
    ("texts", "language"),
    [
        ([ENGLISH, "42"], "en"),
        ([CHINESE], "zh"),
        ([ENGLISH, CHINESE], "multilingual"),
        (["Это Москва"], "multilingual"),
    ],
)
def test_the_language_is_judged_by_script(texts, language):
    assert detect_language([{"text": text, "triples": []} for text in texts]) == language

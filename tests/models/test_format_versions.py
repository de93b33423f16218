"""A model saved by a release must open in every later one. If a test here fails, raise the version and migrate."""

import json

import pytest
from transformers import AutoConfig, AutoModel

from hf_relex.models.errors import InputError

ENCODER = {"model_type": "bert", "hidden_size": 8, "num_hidden_layers": 0, "num_attention_heads": 1, "vocab_size": 9}
SCHEMA = {"p": [["a", "b"]]}
CONFIGS = {
    "span": {"model_type": "spo_tagger", "encoder_config": ENCODER, "head_size": 4, "embeds_capitals": True},
    "pointer": {"model_type": "spo_tagger", "encoder_config": ENCODER, "head_size": 4, "head": "pointer"},
    "acnn": {"model_type": "acnn", "vocab_size": 9, "word_size": 8, "projection_size": 6, "num_filters": 4},
}


@pytest.mark.parametrize("kind", CONFIGS)
def test_the_weights_of_version_1_have_their_names_and_shapes(kind, request):
    expected = json.loads(request.path.with_name("format_1.json").read_text())[kind]
    model = AutoModel.from_config(AutoConfig.for_model(**CONFIGS[kind], schema=SCHEMA, format_version=1))
    own = {name: weights for name, weights in model.state_dict().items() if not name.startswith("encoder.")}
    assert {name: "x".join(map(str, weights.shape)) for name, weights in own.items()} == expected


def test_a_later_version_is_refused():
    with pytest.raises(InputError, match="upgrade hf_relex"):
        AutoConfig.for_model(**CONFIGS["acnn"], schema=SCHEMA, format_version=2)

import pytest
import torch
from torch.nn import functional
from transformers import BertConfig

from hf_relex import AcnnConfig, AcnnForRelationClassification

AS_WRITTEN = {"rescale_attention": False, "segment_pooling": False, "activation": "tanh", "loss": "distance"}
ENCODER = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
VARIANTS = {
    "default": {},
    "as written": AS_WRITTEN,
    "concatenation": {"input_attention": "concatenation"},
    "difference": {"input_attention": "difference"},
    "no attention": {"input_attention": "none", "attention_pooling": False},
    "narrowed": {"projection_size": 8},
    "encoder": {"encoder_config": BertConfig(vocab_size=50, **ENCODER), "marker_ids": [1, 2]},
}
IDS = torch.tensor([[5, 9, 11, 7, 30, 21, 8]])
SPANS = torch.tensor([[[1, 3], [5, 6]]])


def make_model(**settings):
    torch.manual_seed(0)
    config = AcnnConfig(schema={"a": [], "b": []}, vocab_size=50, word_size=16, num_filters=12, **settings)
    return AcnnForRelationClassification(config).eval()


@pytest.fixture(params=VARIANTS)
def model(request):
    return make_model(**VARIANTS[request.param])


def test_logits_are_the_same_with_any_label_or_none(model):
    expected = model(IDS, SPANS).logits
    for label in range(5):
        assert torch.equal(model(IDS, SPANS, labels=torch.tensor([label])).logits, expected)


@pytest.mark.parametrize(("left", "right"), [(0, 1), (0, 40), (3, 0), (5, 9)])
def test_logits_are_the_same_under_any_padding(model, left, right):
    ids, mask = functional.pad(IDS, (left, right), value=17), functional.pad(torch.ones_like(IDS), (left, right))
    torch.testing.assert_close(model(ids, SPANS + left, mask).logits, model(IDS, SPANS).logits)


def test_naming_the_entities_the_other_way_round_changes_only_the_direction(model):
    other, a_12, a_21, b_12, b_21 = model(IDS, SPANS).logits[0].tolist()
    assert model(IDS, SPANS.flip(1)).logits[0].tolist() == [other, a_21, a_12, b_21, b_12]


def test_every_part_is_trained(model):
    model.train()(IDS, SPANS, labels=torch.tensor([1])).loss.backward()
    assert [name for name, parameter in model.named_parameters() if parameter.grad is None] == []


@pytest.mark.parametrize("combination", ["mean", "concatenation", "difference"])
def test_the_papers_equations_worked_word_by_word_give_the_same_loss(combination):
    model = make_model(**AS_WRITTEN, input_attention=combination)
    words, count = model.word_vectors.weight[IDS[0]], IDS.shape[1]
    distances = [[-1, 0, 0, 1, 2, 3, 4], [-5, -4, -3, -2, -1, 0, 1]]
    places = [table.weight[torch.tensor(d) + 32] for table, d in zip(model.windows.distances, distances, strict=True)]
    inputs = functional.pad(torch.cat([words, *places], 1), (0, 0, 1, 1))
    first, second = ((words @ entity).softmax(0) for entity in (words[1:3].mean(0), words[5]))

    features = []
    for i in range(count):
        window, weights = inputs[i : i + 3].flatten(), model.convolution.filters.weight
        if combination == "concatenation":
            scaled, weights = torch.cat([window * first[i], window * second[i]]), torch.cat(weights.chunk(2), 1)
        else:
            scaled = window * (first[i] + (second[i] if combination == "mean" else -second[i])) / 2
        features.append(torch.tanh(weights @ scaled + model.convolution.bias))
    r, relations = torch.stack(features, 1), model.relations.weight  # (filters, words), (relations, filters)
    output = (r @ (r.T @ model.pooling.correlation.weight @ relations.T).softmax(0)).amax(1)
    distance = (output / output.norm() - relations).norm(dim=1)

    expected = distance[3] + 1 - distance[[0, 1, 2, 4]].min()
    torch.testing.assert_close(model(IDS, SPANS, labels=torch.tensor([3])).loss, expected)

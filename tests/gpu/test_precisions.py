"""`pytest -m gpu` runs these on a GPU. They need only torch, transformers and pytest, and download nothing."""

import copy

import pytest
import torch

from benchmarks.random_models import KINDS, PRECISIONS, batch_texts, random_batch, random_model, training_step

ON_A_GPU = [pytest.mark.gpu, pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")]
pytestmark = [
    pytest.mark.parametrize("kind", KINDS),
    pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=ON_A_GPU)]),
]


def small_model(kind):
    torch.manual_seed(0)
    return random_model(kind, hidden_size=32, num_hidden_layers=1, num_attention_heads=2, intermediate_size=64)


@pytest.mark.parametrize("precision", PRECISIONS)
def test_a_batch_is_learned_in_mixed_precision_and_the_pipeline_finds_its_relation(kind, device, precision):
    model, batch = small_model(kind).to(device), random_batch(kind, 2, 8, device)
    step = training_step(model, PRECISIONS[precision], 3e-3)
    losses = [step(batch) for _ in range(60)]
    assert losses[-1] < losses[0] / 10

    texts = batch_texts(kind, batch)
    # By default a float32 model runs in mixed precision; with a dtype, it is cast whole.
    for dtype, weights in ((None, torch.float32), (precision, PRECISIONS[precision])):
        results = model.pipeline_class(model.to(weights), device=device, dtype=dtype)(texts)
        for ids, found in zip(batch["input_ids"].tolist(), results, strict=True):
            triples = [result.get("triple", result) for result in found]
            expected = "w{} w{}".format(*ids[:2]), "p0", "w{} w{}".format(*ids[2:4])
            assert [(triple["subject"], triple["predicate"], triple["object"]) for triple in triples] == [expected]


def test_loss_and_gradients_agree_with_the_cpus_under_checkpointing(kind, device):
    reference = small_model(kind)
    for module in reference.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0.0
    reference.config.word_dropout = 0.0
    model = copy.deepcopy(reference).to(device)
    if model.encoder is not None:
        model.activation_checkpointing_enable()
    batch = random_batch(kind, 2, 8, "cpu")
    reference.train()(**batch).loss.backward()
    model.train()(**{name: tensor.to(device) for name, tensor in batch.items()}).loss.backward()
    for expected, found in zip(reference.parameters(), model.parameters(), strict=True):
        torch.testing.assert_close(found.grad.cpu(), expected.grad, rtol=1e-2, atol=1e-3)

"""Randomly initialised models and batches, for checks that may not download anything or import `datasets`."""

import torch
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import BertConfig, PreTrainedTokenizerFast

from hf_relex import AcnnConfig, AcnnForRelationClassification, SpoTaggerConfig, SpoTaggerForTripleExtraction

KINDS = ("span", "pointer", "acnn_static", "acnn_encoder")
PRECISIONS = {"float32": torch.float32, "bfloat16": torch.bfloat16, "float16": torch.float16}
VOCABULARY = 1000
_MENTIONS = 4


def random_model(kind, predicates=8, **encoder_settings):
    """By default, on an encoder of BERT-base's size."""
    encoder = BertConfig(vocab_size=VOCABULARY, **encoder_settings)
    schema = {f"p{number}": [["a", "b"]] for number in range(predicates)}
    if kind == "acnn_static":
        model = AcnnForRelationClassification(AcnnConfig(schema=schema, vocab_size=VOCABULARY, word_size=768))
    elif kind == "acnn_encoder":
        model = AcnnForRelationClassification(AcnnConfig(schema=schema, encoder_config=encoder, marker_ids=[1, 2]))
    else:
        model = SpoTaggerForTripleExtraction(SpoTaggerConfig(schema=schema, encoder_config=encoder, head=kind))
    backend = Tokenizer(models.WordLevel({f"w{number}": number for number in range(VOCABULARY)}, unk_token="w0"))
    backend.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    model.tokenizer = PreTrainedTokenizerFast(tokenizer_object=backend, pad_token="w0", unk_token="w0")
    return model


def random_batch(kind, size, length, device):
    """Training inputs, in which each text has a few mentions and one relation between the first two."""
    input_ids = torch.randint(3, VOCABULARY, (size, length))
    starts = torch.arange(_MENTIONS) * (length // _MENTIONS)
    spans = torch.stack([starts, starts + 2], 1).expand(size, -1, -1)
    if kind.startswith("acnn"):
        labels = {"entity_spans": spans[:, :2], "labels": torch.ones(size, dtype=torch.long)}
    else:
        labels = {
            "gold_spans": spans,
            "labels": torch.tensor([0, 1, 0, 0]).expand(size, 1, -1),
            "type_labels": torch.tensor([[0, 0], [1, 1]]).expand(size, -1, -1),
        }
    return {name: tensor.to(device) for name, tensor in {"input_ids": input_ids, **labels}.items()}


def batch_texts(kind, batch):
    """The batch as a pipeline's input."""
    texts = []
    for row, ids in enumerate(batch["input_ids"].tolist()):
        words = [f"w{number}" for number in ids]
        for name, (start, end) in zip(("e1", "e2"), batch["entity_spans"][row], strict=True) if "acnn" in kind else ():
            words[start] = f"<{name}>{words[start]}"
            words[end - 1] += f"</{name}>"
        texts.append(" ".join(words))
    return texts


def training_step(model, precision, learning_rate):
    """A function that trains on a batch in mixed precision, as the trainer does, and gives the loss."""
    device = model.device.type
    optimizer = torch.optim.AdamW(model.parameters(), learning_rate, fused=True)
    scaler = torch.amp.GradScaler(device, enabled=precision == torch.float16)

    def step(batch):
        with torch.autocast(device, precision, enabled=precision != torch.float32):
            loss = model.train()(**batch).loss
        optimizer.zero_grad()
        scaler.scale(loss).backward()
        scaler.step(optimizer)
        scaler.update()
        return loss.item()

    return step

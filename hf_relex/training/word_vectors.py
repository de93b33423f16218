"""Static word vectors and their tokenizer, from a GloVe or word2vec text file or from a model's embedding table."""

import logging
from collections import defaultdict
from pathlib import Path

import numpy as np
import regex
import torch
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers
from torch import Tensor
from transformers import PreTrainedTokenizerBase, PreTrainedTokenizerFast

from hf_relex.corpora.files.lines import read_lines
from hf_relex.corpora.languages import ENCODERS, LANGUAGE_NAMES
from hf_relex.corpora.notices import Notices, report
from hf_relex.models.errors import InputError
from hf_relex.training.arguments import RelexTrainingArguments
from hf_relex.training.data import TrainingData
from hf_relex.training.encoders import check_vocabulary, load_encoder

logger = logging.getLogger(__name__)

_TABLES = ENCODERS | {"en": "google-bert/bert-base-uncased"}
_FILE_SUFFIXES = (".txt", ".vec", ".bin", ".gz", ".bz2", ".xz", ".zip")
_PAD, _UNKNOWN = "[PAD]", "[UNK]"
_CASED_SHARE = 0.01  # a lower-case vocabulary may still hold a few entries such as <UNK>
_HAN = regex.compile(r"\p{Han}")


def choose_word_vectors(data: TrainingData) -> str:
    name = _TABLES[data.language]
    logger.warning("The texts are %s, so the word vectors are those of %s.", LANGUAGE_NAMES[data.language], name)
    return name


def load_word_vectors(
    name: str, args: RelexTrainingArguments, data: TrainingData
) -> tuple[Tensor, PreTrainedTokenizerBase]:
    """Vectors `(vocabulary, size)`, centred and with a variance of 1 whatever their source, and their tokenizer."""
    path = Path(name).expanduser()
    if path.is_file() or (path.suffix in _FILE_SUFFIXES and not path.is_dir()):
        vectors, tokenizer = _with_tokenizer(read_vector_file(path))
        check_vocabulary(path.name, tokenizer, data)
    else:
        encoder, tokenizer = load_encoder(name, args, data)
        vectors = encoder.get_input_embeddings().weight.detach()
    vectors -= vectors.mean(0)
    return vectors.div_(vectors.std().clamp(min=1e-12)), tokenizer


def read_vector_file(path: Path) -> dict[str, np.ndarray]:
    """Each line's word and numbers. A word may hold spaces, and a first line may give the count and the width."""
    if ".bin" in path.suffixes:
        raise InputError(f"{path.name} is a binary file: save its vectors in word2vec's text format")
    vectors: dict[str, np.ndarray] = {}
    notices, count, size, found = Notices(), None, 0, 0
    for number, line in enumerate(read_lines(path, None), start=1):
        # Only ASCII blanks separate fields: other spaces are words in real files.
        fields, notices.where = line.rstrip(" \t\r\n").replace("\t", " ").split(" "), f"{path.name}, line {number}"
        if fields == [""]:
            continue
        if not size and len(fields) == 2 and all(field.isdecimal() for field in fields):
            count, size = map(int, fields)
            continue
        size = size or _trailing_numbers(fields)
        word, vector = _entry(fields, size, notices.where)
        found += 1
        if vectors.setdefault(word, vector) is not vector:
            notices.add("words with a second vector, which is left out")
    if not vectors:
        raise InputError(f"{path.name}: there are no vectors in it")
    if count not in (None, found):
        raise InputError(f"{path.name}, line 1: it promises {count:,} vectors, but {found:,} follow: correct the count")
    report(notices.summary())
    return vectors


def _entry(fields: list[str], size: int, where: str) -> tuple[str, np.ndarray]:
    try:
        # A word may end in a whole number ("route 66"), but one that ends in a fraction is a vector too long.
        if not 0 < size < len(fields) or ("." in fields[-size - 1] and _trailing_numbers(fields[:-size])):
            raise ValueError
        vector = np.array(fields[-size:], np.float32)
    except ValueError:
        raise InputError(
            f"{where}: expected a word and {size or 'its'} numbers, but the line ends in {_trailing_numbers(fields)}: "
            "correct or remove it"
        ) from None
    if not np.isfinite(vector).all():
        raise InputError(f"{where}: a number is not finite: correct or remove the line")
    return " ".join(fields[:-size]), vector


def _trailing_numbers(fields: list[str]) -> int:
    """How many fields at the end are numbers. The first is a word, whatever it looks like."""
    for count, field in enumerate(reversed(fields[1:])):
        try:
            float(field)
        except ValueError:
            return count
    return len(fields) - 1


def _with_tokenizer(vectors: dict[str, np.ndarray]) -> tuple[Tensor, PreTrainedTokenizerBase]:
    cased = sum(word != word.lower() for word in vectors) > _CASED_SHARE * len(vectors)
    # Chinese is read by the character, so one that has no line of its own takes the mean of the words that hold it.
    holders = defaultdict(list)
    for word, vector in vectors.items():
        for char in _HAN.findall(word):
            if char not in vectors:
                holders[char].append(vector)
    mean = sum(vectors.values(), np.float32(0)) / len(vectors)
    table = {_PAD: mean, _UNKNOWN: mean} | vectors | {char: np.mean(found, 0) for char, found in holders.items()}

    backend = Tokenizer(models.WordLevel({word: index for index, word in enumerate(table)}, unk_token=_UNKNOWN))
    backend.normalizer = normalizers.BertNormalizer(strip_accents=False, lowercase=not cased)
    backend.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=backend, pad_token=_PAD, unk_token=_UNKNOWN)
    return torch.from_numpy(np.stack(list(table.values()))), tokenizer

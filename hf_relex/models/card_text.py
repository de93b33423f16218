"""The part of a model card that depends on where the model is. The rest is written at the end of training."""

import json
import re
from collections.abc import Sequence

from huggingface_hub import ModelCard

CARD_NAME = "README.md"
TAGS = ("relation-extraction", "hf_relex")

_LOCATION = re.compile(r'^(pipe = pipeline\("[\w-]+", )model=.*(?=, trust_remote_code=True\)$)', re.MULTILINE)


def loading_code(task: str) -> str:
    """The lines of a card's snippet that load the model as `pipe`."""
    return (
        "from transformers import pipeline\n\n"
        f'pipe = pipeline("{task}", model="path/to/this/folder", trust_remote_code=True)'
    )


def plain_card(task: str) -> str:
    """The card of a model that comes from no finished run."""
    return (
        f"---\nlibrary_name: transformers\ntags: {json.dumps([*TAGS, task])}\n---\n\n# A model for {task}\n\n"
        f"Made with hf_relex. Its data and scores were not recorded.\n\n```python\n{loading_code(task)}\n```\n"
    )


def card_for_repository(card: str, repo_id: str, revision: str | None, tags: Sequence[str] = ()) -> str:
    """The card with further tags, and with a snippet that loads from this repository."""
    location = f"model={json.dumps(repo_id)}" + (f", revision={json.dumps(revision)}" if revision else "")
    card = _LOCATION.sub(lambda match: match[1] + location, card)
    if not tags:
        return card
    parsed = ModelCard(card)
    parsed.data["tags"] = list(dict.fromkeys([*(parsed.data.get("tags") or []), *tags]))
    return str(parsed)

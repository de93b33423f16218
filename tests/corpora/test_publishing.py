import runpy
import sys
from pathlib import Path
from unittest.mock import create_autospec

import pytest
from huggingface_hub import DatasetCard, HfApi

from hf_relex.corpora import publishing
from hf_relex.corpora.catalog import CORPORA
from hf_relex.corpora.loading import load_splits
from hf_relex.models.errors import InputError

SCRIPTS = Path(__file__).parents[2] / "dataset_scripts"


@pytest.fixture
def hub(monkeypatch):
    client = create_autospec(HfApi)
    monkeypatch.setattr("hf_relex.models.hub.HfApi", client)
    monkeypatch.setenv("HF_TOKEN", "hf_dummy")
    return client.return_value


def test_a_script_saves_parquet_and_a_card_that_read_back(tmp_path, monkeypatch):
    folder = tmp_path / "out"
    monkeypatch.setattr(sys, "argv", ["script", "--output_dir", str(folder), "--cache_dir", str(tmp_path / "cache")])
    runpy.run_path(str(SCRIPTS / "starter_zh.py"), run_name="__main__")
    saved, original = ([r | {"source": None} for r in load_splits(one)["train"]] for one in (folder, "starter_zh"))
    assert saved == original
    card = DatasetCard.load(folder / "README.md")
    assert (card.data.language, card.data.license) == (["zh"], "apache-2.0")
    assert "model-labelled" in card.text
    with pytest.raises(InputError, match="not an empty folder"):
        publishing.publish_corpus("starter_zh", output_dir=folder)


@pytest.mark.parametrize("name", CORPORA)
def test_each_corpus_has_its_script(name, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["script", "--help"])
    with pytest.raises(SystemExit):
        runpy.run_path(str(SCRIPTS / f"{name}.py"), run_name="__main__")
    assert f"Build the {name} corpus" in capsys.readouterr().out


@pytest.mark.parametrize("name", ["duie", "cmeie", "nyt", "nyt_star", "conll04", "scierc"])
def test_a_research_only_corpus_is_never_pushed(hub, capsys, name):
    with pytest.raises(SystemExit, match="2"):
        publishing.main(name, ["--push_to_hub", "user/copy"])
    assert "research use only" in capsys.readouterr().err
    assert not hub.method_calls

"""Working without a network. Each process records every look-up and connection that it attempts."""

import shutil
from pathlib import Path

import pytest

from hf_relex.cli.main import COMMANDS
from tests.subprocesses.loopback_hub import Repository

QUICK = ("--max_steps", "1")


def test_given_folders_every_command_works_and_attempts_no_connection(
    cut_off_python, tiny_encoder, tagger_dir, toy_file, tmp_path
):
    learned = shutil.copytree(tagger_dir, tmp_path / "learned")
    tagger, acnn, pairs = tmp_path / "tagger", tmp_path / "acnn", tmp_path / "pairs.txt"
    pairs.write_text("<e1>Bo Lind</e1> was born in <e2>Lima</e2>.\n")
    commands = [
        ("inspect", toy_file, "--html_report", tmp_path / "data.html"),
        ("train-spo", "--model_name_or_path", tiny_encoder, "--output_dir", tagger, *QUICK),
        ("train-acnn", "--train_file", toy_file, "--word_vectors", tiny_encoder, "--output_dir", acnn, *QUICK),
        ("extract", "--model", tagger, toy_file, "--output", tmp_path / "triples.jsonl"),
        ("classify", "--model", acnn, pairs, "--output", tmp_path / "relations.jsonl"),
        ("evaluate", "--model", tagger, toy_file),
        ("evaluate", "--model", acnn, toy_file),
        ("export", "--model", learned, "--validation_file", toy_file),
        ("graph", toy_file, "--output", tmp_path / "graph.html"),
        ("distill", "--teacher_model", learned, "--text_file", toy_file, "--output_dir", tmp_path / "student", *QUICK),
    ]
    assert {command[0] for command in commands} | {"serve"} == set(COMMANDS)
    for command in commands:
        outcome = cut_off_python.command(*command)
        assert (outcome.status, outcome.connections) == (0, []), outcome.output

    code = """
        import hf_relex
        from transformers import pipeline
        hf_relex.load_corpus("starter_en")
        pipeline("triple-extraction", model=folder)("Bo Lind was born in Lima.")
    """
    outcome = cut_off_python(code, folder=tagger)
    assert (outcome.status, outcome.connections) == (0, []), outcome.output
    assert not (cut_off_python.home / "connections").exists()  # nor did importing the libraries


@pytest.mark.parametrize("command", [("train-spo", "--model_name_or_path"), ("evaluate", "starter_en", "--model")])
def test_an_unreachable_hub_is_not_retried_and_the_message_says_what_to_copy(cut_off_python, command):
    outcome = cut_off_python.command(*command, "user/model")
    assert outcome.status == 1
    assert "the Hub cannot be reached" in outcome.output
    assert "config.json, model.safetensors and tokenizer files" in outcome.output
    assert "Traceback" not in outcome.output
    assert "Retrying" not in outcome.output
    assert "socket.connect 127.0.0.1" in outcome.connections


def test_what_is_in_the_cache_dir_works_once_the_hub_is_gone(python, cut_off_python, hub, tagger_dir, tmp_path):
    hub.models["user/cached"] = Repository(private=False)
    hub.models["user/cached"].files().update({path.name: path.read_bytes() for path in Path(tagger_dir).iterdir()})
    (tmp_path / "texts.txt").write_text("Bo Lind was born in Lima.\n")
    command = ("extract", "--model", "user/cached", tmp_path / "texts.txt", "--cache_dir", tmp_path / "cache")
    online, offline = python.command(*command), cut_off_python.command(*command)
    assert (online.status, offline.status) == (0, 0), offline.output
    assert '"born in"' in offline.output
    assert "Retrying" not in offline.output
    assert not list(python.home.glob("hf/hub/*cached*"))


def test_a_folder_without_a_config_is_explained_without_asking_the_hub(cut_off_python, tiny_encoder, tmp_path):
    shutil.copy(Path(tiny_encoder, "model.safetensors"), tmp_path)
    outcome = cut_off_python.command("train-spo", "--model_name_or_path", tmp_path)
    assert "has no config.json" in outcome.output
    assert outcome.connections == []


def test_the_server_answers_on_loopback_and_connects_nowhere(cut_off_python, tagger_dir):
    code = """
        import json, os, sys, threading, urllib.request
        from hf_relex.cli.main import main

        reader, writer = os.pipe()
        output, sys.stdout = sys.stdout, open(writer, "w")
        threading.Thread(target=main, args=(["serve", "--model", folder, "--port", "0"],), daemon=True).start()
        url = open(reader).readline().split()[-1]
        assert b"hf_relex" in urllib.request.urlopen(url).read()
        request = urllib.request.Request(f"{url}/predict", question.encode(), {"Content-Type": "application/json"})
        print(json.dumps([url, json.load(urllib.request.urlopen(request))]), file=output)
    """
    outcome = cut_off_python(code, folder=tagger_dir, question='{"text": "Bo Lind was born in Lima."}')
    url, answer = outcome.value
    assert url.startswith("http://127.0.0.1:") and answer["triples"][0]["object"] == "Lima"
    assert {connection.split()[1] for connection in outcome.connections} == {"127.0.0.1"}

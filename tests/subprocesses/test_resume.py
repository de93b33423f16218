"""Real kills, with dropout on."""

import json
import re
import signal

import pytest

TAGGER, ACNN = "triple-extraction", "relation-classification"

# Kills itself just before the file operation that matches `moment`.
TRAIN = """
import os, re, signal, sys
from hf_relex import RelexTrainer, RelexTrainingArguments

def kill_at_the_moment(event, arguments):
    if moment and event in ("open", "os.rename") and re.search(moment, f"{event} {arguments[0]}"):
        os.kill(os.getpid(), signal.SIGKILL)

trainer = RelexTrainer(RelexTrainingArguments(**settings), task=task)
sys.addaudithook(kill_at_the_moment)
trainer.train()
"""


def train(python, task, settings, moment=None):
    return python(TRAIN, task=task, settings=settings, moment=moment)


def outcome_of(folder):
    results = json.loads((folder / "results.json").read_text())
    files = {path.name: path.read_bytes() for path in folder.iterdir() if path.name != "results.json"}
    return files, results["scores"]


@pytest.mark.parametrize("task", [TAGGER, ACNN])
def test_a_run_killed_again_and_again_ends_as_an_uninterrupted_one(python, short_run, tmp_path, task):
    assert train(python, task, short_run(task, tmp_path / "whole", save_steps=1, max_steps=6)).status == 0
    settings = short_run(task, tmp_path / "killed", save_steps=1, max_steps=6)
    # An epoch has three or four steps, so one of these resumes is between epochs, and one within.
    moments = {
        "checkpoint-1/trainer_state.json": None,
        "checkpoint-4/config.json": None,
        "checkpoint-5/tokenizer_config.json": "checkpoint-3",
        r"os.rename .*\.saving/config.json": "checkpoint-4",
        None: "checkpoint-6",
    }
    for moment, start in moments.items():
        outcome = train(python, task, settings, moment)
        assert outcome.status == (-signal.SIGKILL if moment else 0), outcome.output
        assert re.findall(r"Resuming from .*(checkpoint-\d)", outcome.output) == ([start] if start else [])
    assert outcome_of(tmp_path / "killed") == outcome_of(tmp_path / "whole")


def test_every_state_that_the_folder_passes_through_can_be_resumed(python, short_run, tmp_path):
    """Copies the folder before each file operation that follows a change to what resuming relies on."""
    code = """
        import json, shutil, sys
        from pathlib import Path
        from hf_relex import RelexTrainer, RelexTrainingArguments
        from hf_relex.models.errors import InputError

        run, copies, busy = Path(settings["output_dir"]), {}, False
        patterns = ("*/", "*/complete", ".saving/results.json", "unfinished.*", "config.json", "model.safetensors")

        def copy(event, arguments):
            global busy
            if not busy and event in ("open", "os.rename", "os.remove", "os.rmdir"):
                busy = True
                state = frozenset(path for pattern in patterns for path in run.glob(pattern))
                if state not in copies:
                    copies[state] = shutil.copytree(run, run.with_name(f"copy-{len(copies)}"))
                busy = False

        trainer = RelexTrainer(RelexTrainingArguments(**settings))
        sys.addaudithook(copy)
        trainer.train()
        busy = True
        for folder in copies.values():
            try:
                RelexTrainer(RelexTrainingArguments(**settings | {"output_dir": str(folder)})).train()
            except InputError as error:
                assert "as a finished run does" in str(error)
        print(json.dumps([folder.name for folder in copies.values()]))
    """
    copies = python(code, settings=short_run(TAGGER, tmp_path / "run", max_steps=4)).value
    assert len(copies) > 10
    for name in ("model.safetensors", "config.json", "README.md"):
        assert {(tmp_path / copy / name).read_bytes() for copy in copies} == {(tmp_path / "run" / name).read_bytes()}


def test_ctrl_c_says_how_to_resume(python, tiny_encoder, toy_file, tmp_path):
    code = """
        import os, signal, sys
        from hf_relex.cli.main import main
        def interrupt(event, arguments):
            if event == "open" and str(arguments[0]).endswith("checkpoint-2/config.json"):
                os.kill(os.getpid(), signal.SIGINT)
        sys.addaudithook(interrupt)
        main(argv)
    """
    argv = ["train-spo", "--train_file", toy_file, "--model_name_or_path", tiny_encoder, "--output_dir", tmp_path]
    argv += ["--max_steps", "3", "--save_steps", "1"]
    outcome = python(code, argv=argv)
    assert outcome.status == 130
    assert f"To resume, repeat the command: it goes on from {tmp_path / 'checkpoint-1'}" in outcome.output
    assert "Traceback" not in outcome.output
    assert (
        "unfinished run: repeat its training command"
        in python.command("evaluate", "--model", tmp_path, toy_file).output
    )
    assert python.command(*argv).status == 0

"""Two real processes on the CPU."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import torch
import yaml
from safetensors.torch import load_file

from tests.subprocesses.conftest import SECONDS_TO_HANG
from tests.subprocesses.loopback_hub import TOKEN

TAGGER, ACNN = "triple-extraction", "relation-classification"
SCRIPTS = Path(__file__).parents[2] / "train_scripts"

# Plain gradient descent, since Adam would blow the rounding in a gradient of zero up to a whole step.
COMPARABLE = {"dropout": False, "optim": "sgd", "learning_rate": 0.1, "head_learning_rate": 0.1, "eval_strategy": "no"}
SETUP = """
import json, os, sys
from hf_relex import RelexTrainer, RelexTrainingArguments
trainer = RelexTrainer(RelexTrainingArguments(**settings), task=task)
"""
TRAIN = (
    SETUP
    + """
written = set()
sys.addaudithook(lambda event, args: event == "open" and "w" in str(args[1]) and written.add(str(args[0])))
trainer.train()
print(json.dumps({"scores": trainer.results, "written": [path for path in written if settings["output_dir"] in path]}))
"""
)


def weights(folder):
    return load_file(folder / "model.safetensors")


@pytest.mark.parametrize("task", [TAGGER, ACNN])
def test_two_processes_that_accumulate_and_recompute_match_one(python, short_run, tmp_path, task):
    one = python(TRAIN, task=task, settings=short_run(task, tmp_path / "one", **COMPARABLE)).value
    divided = {"per_device_train_batch_size": 2, "gradient_accumulation_steps": 2, "activation_checkpointing": True}
    first, second = python.ranks(TRAIN, task=task, settings=short_run(task, tmp_path / "two", **COMPARABLE, **divided))
    assert first.value["scores"] == second.value["scores"] == one["scores"]
    torch.testing.assert_close(weights(tmp_path / "two"), weights(tmp_path / "one"), rtol=0, atol=1e-5)
    assert first.value["written"]
    assert second.value["written"] == []


@pytest.mark.parametrize("task", [TAGGER, ACNN])
def test_an_odd_number_of_texts_scores_the_same_when_shared(python, short_run, toy_records, tagger_dir, tmp_path, task):
    """With a model that is right in part, so that a text scored twice, or against another's labels, would show."""
    if task == ACNN:
        assert python(TRAIN, task=task, settings=short_run(task, tmp_path / "acnn")).status == 0
    code = SETUP + (
        "trainer.model = trainer.family.model = type(trainer.model).from_pretrained(trained)\n"
        "print(json.dumps([trainer.evaluate(rows[:count]) for count in (1, 41)]))"
    )
    rows = [row | {"triples": row["triples"][:1]} for row in toy_records[40:]]
    trained = tmp_path / "acnn" if task == ACNN else tagger_dir
    names = {"task": task, "settings": short_run(task, tmp_path / "unused"), "rows": rows, "trained": trained}
    expected = python(code, **names).value
    assert 0 < expected[1]["eval_f1"] < 1
    assert [outcome.value for outcome in python.ranks(code, **names)] == [expected] * 2


@pytest.mark.parametrize("head", ["span", "pointer"])
def test_a_process_whose_batch_has_no_triples_keeps_in_step(python, short_run, toy_records, tmp_path, head):
    """Of three texts one has a triple: so at each step, one process or both have none, or only a filler."""
    (tmp_path / "train.jsonl").write_text("\n".join(json.dumps(toy_records[index]) for index in (0, 3, 7)))
    settings = short_run(TAGGER, tmp_path / "run", train_file=tmp_path / "train.jsonl", per_device_train_batch_size=1)
    settings |= {"head": head, "activation_checkpointing": True, "bf16": True}
    first, second = python.ranks(TRAIN, task=TAGGER, settings=settings)
    assert first.value["scores"] == second.value["scores"]
    assert all(
        values.isfinite().all() and values.dtype == torch.float32 for values in weights(tmp_path / "run").values()
    )
    assert json.loads((tmp_path / "run" / "results.json").read_text())["settings"]["mixed_precision"] == "bf16"


def test_two_killed_processes_resume_exactly_and_push_once(python, hub, short_run, tmp_path):
    def settings(name):
        return short_run(TAGGER, tmp_path / name, per_device_train_batch_size=4, save_steps=2, push_to_hub=True)

    killed = SETUP + (
        "from transformers import TrainerCallback\n"
        "class Kill(TrainerCallback):\n"
        "    def on_step_end(self, args, state, control, **_):\n"
        "        if state.global_step == 5: os.kill(os.getpid(), 9)\n"
        "trainer.add_callback(Kill)\n"
        "trainer.train()"
    )
    for code, name, status in ((TRAIN, "whole", 0), (killed, "killed", -signal.SIGKILL), (TRAIN, "killed", 0)):
        outcomes = python.ranks(code, {"HF_TOKEN": TOKEN}, task=TAGGER, settings=settings(name))
        assert [outcome.status for outcome in outcomes] == [status] * 2, outcomes[0].output
    assert "Resuming from" in outcomes[0].output
    whole, resumed = hub.models["user/whole"], hub.models["user/killed"]
    assert resumed.files()["model.safetensors"] == whole.files()["model.safetensors"]
    assert len(resumed.commits) == 2


def test_machines_need_no_shared_disk_to_end_with_the_best_weights(python, short_run):
    """Each process has a working folder of its own, and so an `output_dir` of its own."""
    code = SETUP + (
        "score = trainer.family.score\n"
        "trainer.family.score = lambda *args: score(*args) | {'f1': 1 / trainer.state.global_step}\n"
        "trainer.train()\n"
        "total = sum(weight.sum().item() for weight in trainer.model.parameters())\n"
        "print(json.dumps([trainer.state.best_global_step, total, os.path.exists('run/model.safetensors')]))"
    )
    first, second = python.ranks(code, task=TAGGER, settings=short_run(TAGGER, "run", per_device_train_batch_size=4))
    assert (first.value, second.value) == ([3, first.value[1], True], [3, first.value[1], False])


@pytest.mark.parametrize("failing", ["checkpoint-3/config.json", "trainer_state.json", ".saving/results.json", "token"])
def test_an_error_on_the_first_process_ends_the_other_too(python, short_run, tmp_path, failing):
    code = SETUP + (
        "def fail(event, args):\n"
        "    if event == 'open' and args[1] == 'w' and str(args[0]).endswith(failing):\n"
        "        raise OSError('the disk is full')\n"
        "sys.addaudithook(fail)\n"
        "trainer.train()"
    )
    settings = short_run(TAGGER, tmp_path, per_device_train_batch_size=4, max_steps=3, push_to_hub=failing == "token")
    for outcome in python.ranks(code, task=TAGGER, settings=settings, failing=failing):
        assert outcome.status == 1
        assert ("needs a token" if failing == "token" else "the disk is full") in outcome.output.splitlines()[-1]


def test_the_command_frees_the_wrapped_model_before_the_process_group(python, short_run, tmp_path):
    """In the other order, a process now and then hangs as it ends."""
    (tmp_path / "recipe.yaml").write_text(yaml.safe_dump(short_run(TAGGER, tmp_path / "run", max_steps=1)))
    code = """
        import gc, torch
        from hf_relex.cli.main import main
        def count_wrappers(group):
            print(sum(type(one) is torch.nn.parallel.DistributedDataParallel for one in gc.get_objects()))
        torch.distributed.destroy_process_group = count_wrappers
        main(["train-spo", recipe])
    """
    assert [outcome.value for outcome in python.ranks(code, recipe=tmp_path / "recipe.yaml")] == [0, 0]


def test_the_cpu_config_launches_two_processes(python, short_run, tmp_path):
    (tmp_path / "recipe.yaml").write_text(yaml.safe_dump(short_run(TAGGER, tmp_path / "run", max_steps=1)))
    launch = ["-m", "accelerate.commands.launch", "--config_file", SCRIPTS / "accelerate" / "cpu.yaml"]
    launch += ["--main_process_port", "0", SCRIPTS / "train_spo.py", tmp_path / "recipe.yaml"]
    done = subprocess.run(
        [sys.executable, *launch], env=python.env, capture_output=True, text=True, timeout=SECONDS_TO_HANG
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("The model is in") == 1
    assert json.loads((tmp_path / "run" / "results.json").read_text())["settings"]["processes"] == 2


@pytest.mark.parametrize(("name", "machines"), [("one_machine", 1), ("several_machines", 2)])
def test_accelerate_reads_the_gpu_configs(name, machines):
    from accelerate.commands.config.config_args import load_config_from_file

    config = load_config_from_file(str(SCRIPTS / "accelerate" / f"{name}.yaml"))
    assert (config.distributed_type, config.num_machines, config.num_processes) == ("MULTI_GPU", machines, 2 * machines)

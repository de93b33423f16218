"""Pushing and loading through the real client, against the loopback Hub."""

import json
import re
import shutil
from pathlib import Path

import pytest
from huggingface_hub import ModelCard

from tests.subprocesses.loopback_hub import READ_TOKEN, TOKEN, Repository

ROOT = Path(__file__).parents[2]
LOGGED_IN = {"HF_TOKEN": TOKEN}
MARKER = "zyxmarker"
INPUTS = {
    "spo": ("triple-extraction", "Bluefin, based in Oslo, hired Hana Bell."),
    "acnn": ("relation-classification", "<e1>Bluefin</e1>, based in <e2>Oslo</e2>, hired Hana Bell."),
}
WITHOUT_THE_PACKAGE = "import sys; sys.modules['hf_relex'] = None\n"
ASK = """
import json
from transformers import pipeline
print(json.dumps(pipeline(task, model=name, dtype="float32", **options)(text, **call)))
"""


def python_blocks(markdown):
    return re.findall(r"```python\n(.*?)```", markdown, re.DOTALL)


def ask(python, family, name, installed, **options):
    task, text = INPUTS[family]
    code = ("import hf_relex\n" if installed else WITHOUT_THE_PACKAGE) + ASK
    options |= {} if installed else {"trust_remote_code": True}
    call = {"threshold": 0.0} if family == "spo" else {}
    return python(code, task=task, name=name, text=text, options=options, call=call)


@pytest.fixture(scope="module", params=INPUTS)
def pushed(request, python, tiny_encoder, toy_records, tmp_path_factory):
    """A run with `--push_to_hub`, whose inputs hold all that must not be uploaded."""
    family, folder = request.param, tmp_path_factory.mktemp("private_place")
    rows = [record | {"text": f"{record['text']} {MARKER}"} for record in toy_records]
    (folder / "data.jsonl").write_text("\n".join(map(json.dumps, rows)))
    encoder = shutil.copytree(tiny_encoder, folder / "encoder")
    for name, key in (("tokenizer_config.json", "merges_file"), ("config.json", "_name_or_path")):
        (encoder / name).write_text(json.dumps(json.loads((encoder / name).read_text()) | {key: str(folder)}))
    (folder / "run").mkdir()
    (folder / "run" / "notes.txt").write_text(MARKER)
    outcome = python.command(
        *(f"train-{family}", "--train_file", folder / "data.jsonl", "--output_dir", folder / "run"),
        *("--model_name_or_path" if family == "spo" else "--word_vectors", encoder, "--cache_dir", folder / "cache"),
        *("--num_train_epochs", "4", "--learning_rate", "3e-3", "--head_learning_rate", "3e-3", "--bf16", "false"),
        *("--config_overrides", '{"head_size": 32}' if family == "spo" else '{"num_filters": 16}'),
        *("--push_to_hub", "--hub_model_id", f"trained-{family}", "--hub_token", TOKEN),
        *("--hub_strategy", "all_checkpoints"),
    )
    assert outcome.status == 0, outcome.output
    assert f"It is on the Hub as user/trained-{family}" in outcome.output
    return family, folder / "run", f"user/trained-{family}"


def test_training_pushes_the_model_once_privately_and_nothing_else(pushed, hub):
    repository = hub.models[pushed[2]]
    assert repository.private
    assert len(repository.commits) == 2  # the first is the empty repository
    names = {name for name in repository.files() if not name.endswith(".py")}
    assert names == {"README.md", "config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"}


def test_no_uploaded_or_saved_file_holds_a_path_a_token_or_training_text(pushed, hub, tmp_path_factory):
    _, run, name = pushed
    saved = {f"saved {path.name}": path.read_bytes() for path in run.iterdir() if path.name != "notes.txt"}
    secrets = (MARKER, TOKEN, "private_place", str(tmp_path_factory.getbasetemp()), f"{ROOT}/")
    files = hub.models[name].files() | saved
    assert [(name, secret) for name, data in files.items() for secret in secrets if secret.encode() in data] == []


def test_the_pushed_model_answers_as_the_local_one_with_or_without_the_package(pushed, python):
    family, run, name = pushed
    expected = ask(python, family, run, installed=True).value
    assert expected
    assert ask(python, family, name, installed=True, token=READ_TOKEN).value == expected
    assert ask(python, family, name, installed=False, token=READ_TOKEN).value == expected


def test_the_snippet_in_the_pushed_card_runs_without_the_package(pushed, python, hub):
    (snippet,) = python_blocks(hub.models[pushed[2]].files()["README.md"].decode())
    outcome = python(WITHOUT_THE_PACKAGE + snippet, {"HF_TOKEN": READ_TOKEN})
    assert outcome.status == 0, outcome.output
    assert outcome.output.splitlines()[-1].startswith("[")


def test_every_way_of_pushing_gives_the_same_repository(pushed, python, hub, tmp_path):
    family, run, name = pushed
    ways = f"""
        import hf_relex
        from transformers import AutoModel, pipeline
        AutoModel.from_pretrained(run).push_to_hub("model-{family}")
        pipeline(task, model=run).push_to_hub("user/pipeline-{family}")
        AutoModel.from_pretrained(name).save_pretrained(folder, push_to_hub=True)
    """
    as_remote_code = f"""
        import sys; sys.modules["hf_relex"] = None
        from transformers import pipeline
        pipeline(task, model=name, trust_remote_code=True).push_to_hub("user/remote-{family}")
    """
    for code in (ways, as_remote_code):
        outcome = python(
            code, LOGGED_IN, run=run, name=name, task=INPUTS[family][0], folder=tmp_path / f"save-{family}"
        )
        assert outcome.status == 0, outcome.output
    for way in ("model", "pipeline", "save", "remote"):
        repository, expected = hub.models[f"user/{way}-{family}"], dict(hub.models[name].files())
        files = dict(repository.files())
        assert repository.private
        assert files.pop("README.md") == expected.pop("README.md").replace(b"user/trained-", f"user/{way}-".encode())
        assert json.loads(files.pop("config.json")) == json.loads(expected.pop("config.json"))
        assert files == expected


def test_an_export_is_pushed_with_its_model_and_removed_with_its_weights(python, hub, exported_dir):
    push = """
        import hf_relex
        from transformers import AutoModel
        model = AutoModel.from_pretrained(folder)
        model.head.classifier.bias.data += change
        model.push_to_hub("user/exported")
    """
    assert python(push, LOGGED_IN, folder=exported_dir, change=0).status == 0
    expected = ask(python, "spo", exported_dir, installed=True, backend="onnx").value
    assert ask(python, "spo", "user/exported", installed=False, backend="onnx", token=READ_TOKEN).value == expected
    assert python(push, LOGGED_IN, folder=exported_dir, change=1).status == 0
    assert not any(name.startswith("onnx/") for name in hub.models["user/exported"].files())


def test_revisions_visibility_tags_and_tokens(python, hub, tagger_dir):
    outcome = python(
        """
        import json, hf_relex, pytest
        from transformers import AutoModel
        model = AutoModel.from_pretrained(run)
        model.push_to_hub("user/open", private=False, token=token)
        model.config.max_mentions, model.card = 7, None
        model.push_to_hub("user/open", revision="v2", token=token, tags="mine", max_shard_size="100KB")
        with pytest.raises(ValueError, match="user/open exists and is public"):
            model.push_to_hub("user/open", private=True, token=token)
        model.push_to_hub("user/closed", token=token)
        with pytest.raises(OSError):
            AutoModel.from_pretrained("user/closed")
        from hf_relex.inference.loading import load_pipeline
        print(json.dumps([load_pipeline("user/open", revision=r).model.config.max_mentions for r in (None, "v2")]))
        """,
        run=tagger_dir,
        token=TOKEN,
    )
    assert outcome.value == [json.loads(Path(tagger_dir, "config.json").read_text())["max_mentions"], 7]
    repository = hub.models["user/open"]
    assert not repository.private
    assert "model.safetensors" not in repository.files("v2")  # it would be loaded in place of the shards
    card = ModelCard(repository.files("v2")["README.md"].decode())
    assert {"mine", "relation-extraction"} <= set(card.data.tags)
    assert 'model="user/open", revision="v2"' in card.text


@pytest.mark.parametrize(
    ("name", "env", "message"),
    [
        ("user/early", {}, "needs a token: run `hf auth login`"),
        ("user/early", {"HF_TOKEN": "hf_wrong"}, "401"),
        ("other/early", LOGGED_IN, "403"),
        ("user/readable", {"HF_TOKEN": READ_TOKEN}, "403"),
        ("not/a/name", LOGGED_IN, "could not push to not/a/name"),
    ],
)
def test_a_push_that_cannot_succeed_is_reported_before_the_data_is_read(python, hub, tmp_path, name, env, message):
    hub.models["user/readable"] = Repository(private=False)
    flags = ("--train_file", tmp_path / "absent.jsonl", "--output_dir", tmp_path / "run")
    outcome = python.command("train-spo", *flags, "--push_to_hub", "--hub_model_id", name, env=env)
    assert outcome.status == 1
    assert message in outcome.output
    assert "absent.jsonl" not in outcome.output
    assert "Traceback" not in outcome.output


def test_a_failed_upload_leaves_the_model_whole_and_its_advice_works(python, hub, tiny_encoder, toy_file, tmp_path):
    hub.full.add("user/full")
    outcome = python.command(
        *("train-spo", "--train_file", toy_file, "--model_name_or_path", tiny_encoder, "--max_steps", "1"),
        *("--output_dir", tmp_path, "--push_to_hub", "--hub_model_id", "user/full", "--hub_revision", "next"),
        env=LOGGED_IN,
    )
    assert outcome.status == 1
    assert f"The model is whole in {tmp_path}" in outcome.output
    assert hub.models["user/full"].files("next") == {}
    hub.full.clear()
    assert python(outcome.output.splitlines()[-1], LOGGED_IN).status == 0
    assert hub.models["user/full"].files("next")["model.safetensors"] == (tmp_path / "model.safetensors").read_bytes()


def test_the_documented_python_route_runs_as_written(python, hub, tiny_encoder):
    encoder = hub.models["sentence-transformers/all-MiniLM-L6-v2"] = Repository(private=False)
    encoder.files().update({path.name: path.read_bytes() for path in Path(tiny_encoder).iterdir()})
    training, installed, remote = python_blocks((ROOT / "docs" / "hub.md").read_text("utf-8"))
    assert len(training.splitlines()) <= 10
    for code in (training, installed, WITHOUT_THE_PACKAGE + remote):
        outcome = python(code, LOGGED_IN)
        assert outcome.status == 0, outcome.output
    card = ModelCard(hub.models["user/firms"].files()["README.md"].decode())
    assert card.data.base_model == "sentence-transformers/all-MiniLM-L6-v2"


SCRIPT = "import runpy, sys; sys.argv = argv; runpy.run_path(argv[0], run_name='__main__')"


def test_a_dataset_script_pushes_a_corpus_that_trains_by_name(python, hub, tiny_encoder, tmp_path):
    script = ROOT / "dataset_scripts" / "starter_zh.py"
    assert "needs a token" in python(SCRIPT, argv=[script, "--push_to_hub", "user/corpus"]).output
    for flags in (["user/corpus"], ["user/open-corpus", "--public"]):
        outcome = python(SCRIPT, LOGGED_IN, argv=[script, "--push_to_hub", *flags])
        assert outcome.status == 0, outcome.output
    assert (hub.datasets["user/corpus"].private, hub.datasets["user/open-corpus"].private) == (True, False)
    assert sorted(hub.datasets["user/corpus"].files()) == ["README.md", "train.parquet"]

    flags = ("--model_name_or_path", tiny_encoder, "--max_steps", "1", "--output_dir", tmp_path)
    outcome = python.command("train-spo", "--dataset_name", "user/corpus", *flags, env=LOGGED_IN)
    assert outcome.status == 0, outcome.output
    card = ModelCard.load(tmp_path / "README.md")
    assert (card.data.datasets, card.data.language) == (["user/corpus"], ["zh"])


def test_one_command_publishes_the_recipes_whose_terms_allow_it(python, hub, tiny_encoder, tmp_path):
    recipe = f"model_name_or_path: {tiny_encoder}\nmax_steps: 1\ndataset_name: "
    recipes = {"free": "starter_en", "acnn_free": "starter_en", "bound": "duie", "large": "starter_en\n# Not run"}
    for name, rest in recipes.items():
        (tmp_path / f"{name}.yaml").write_text(recipe + rest)

    def publish(*names):
        folders = ("--recipes_dir", tmp_path, "--runs_dir", tmp_path / "runs")
        outcome = python(SCRIPT, LOGGED_IN, argv=[ROOT / "train_scripts" / "publish.py", "user", *names, *folders])
        return outcome, {name.removeprefix("user/hf-relex-") for name in hub.models if "/hf-relex-" in name}

    outcome, published = publish()
    assert (outcome.status, published) == (0, {"free", "acnn_free"}), outcome.output
    assert json.loads(hub.models["user/hf-relex-acnn_free"].files()["config.json"])["model_type"] == "acnn"
    assert ModelCard(hub.models["user/hf-relex-free"].files()["README.md"].decode()).data.license == "apache-2.0"
    assert "research use only" in publish("bound")[0].output
    outcome, published = publish("free", "large")
    assert (outcome.status, published) == (0, {"free", "acnn_free", "large"}), outcome.output

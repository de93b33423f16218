import json
from pathlib import Path

import pytest

from hf_relex.cli.main import main
from hf_relex.cli.training import parse_arguments
from hf_relex.corpora.catalog import CORPORA

RECIPES = sorted((Path(__file__).parents[2] / "train_scripts" / "recipes").glob("*.yaml"))


def test_flags_override_a_recipe_which_overrides_defaults(tmp_path):
    recipe = tmp_path / "recipe.yaml"
    recipe.write_text(
        "dataset_name: duie\nseed: 1\nlearning_rate: 3e-4\nconfig_overrides: {head_size: 8, head: pointer}"
    )
    args = parse_arguments(
        [str(recipe), "--seed", "2", "--config_overrides", '{"head_size": 16}'], "train-spo", "runs/spo"
    )
    assert (args.dataset_name, args.seed, args.learning_rate, args.num_train_epochs) == ("duie", 2, 3e-4, None)
    assert args.config_overrides == {"head_size": 16, "head": "pointer"}
    assert parse_arguments([str(recipe), "--train_file", "mine.csv"], "train-spo", "out").dataset_name is None


@pytest.mark.parametrize("recipe", RECIPES, ids=lambda path: path.stem)
def test_each_recipe_names_a_known_corpus_and_its_own_folder(recipe):
    args = parse_arguments([str(recipe)], "train-spo", "out")
    assert args.dataset_name in CORPORA
    assert args.output_dir == f"runs/{recipe.stem}"


@pytest.mark.parametrize(
    ("content", "message"), [("epochs: 3", "there is no option epochs"), ("- a", "a recipe has lines such as")]
)
def test_a_faulty_recipe_is_explained(tmp_path, content, message):
    (recipe := tmp_path / "recipe.yaml").write_text(content)
    with pytest.raises(SystemExit, match=message):
        main(["train-spo", str(recipe)])


def test_a_missing_corpus_says_where_to_get_it(tmp_path):
    with pytest.raises(SystemExit, match=r"Get it from ai\.baidu\.com"):
        main(["train-spo", "--dataset_name", "duie", "--data_dir", str(tmp_path), "--output_dir", str(tmp_path / "a")])


@pytest.mark.parametrize("command", ["train-spo", "train-acnn"])
def test_training_ends_with_a_table_and_never_replaces_a_finished_run_unasked(
    command, toy_file, tiny_encoder, tmp_path, capsys
):
    argv = [command, "--train_file", str(toy_file), "--model_name_or_path", tiny_encoder, "--max_steps", "2"]
    argv += ["--output_dir", str(tmp_path / "run")]
    main(argv)
    assert "validation" in capsys.readouterr().out
    weights = (tmp_path / "run" / "model.safetensors").read_bytes()
    with pytest.raises(SystemExit, match="--overwrite_output_dir"):
        main([*argv, "--seed", "1"])
    assert (tmp_path / "run" / "model.safetensors").read_bytes() == weights
    main([*argv, "--seed", "1", "--overwrite_output_dir"])
    assert json.loads((tmp_path / "run" / "results.json").read_text())["settings"]["seed"] == 1

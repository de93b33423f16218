import json
import re
import runpy
import shutil
import sys
from html import unescape
from pathlib import Path

import pytest
from huggingface_hub import ModelCard
from markdown_it import MarkdownIt

from hf_relex.training.card import model_card

AWKWARD = [
    "a|b",
    "<script>x</script>",
    "[link](http://x.test)",
    "`*_$x$_*`",
    "x\n---\n# y: {{ 1 }}",
    "back\\|slash",
    "&amp;",
]


def cells(markdown):
    html = MarkdownIt("commonmark").enable("table").render(markdown)
    rows = [re.findall(r"<td[^>]*>(.*?)</td>", row) for row in html.split("<tr>")]
    return html, [list(map(unescape, row)) for row in rows]


@pytest.fixture
def run(tagger_dir, tmp_path):
    """A copy of a finished run, and a way to edit its records."""
    folder = shutil.copytree(tagger_dir, tmp_path / "recipe")

    def edited(name, change):
        content = json.loads((folder / name).read_text("utf-8"))
        change(content)
        (folder / name).write_text(json.dumps(content), "utf-8")
        return folder

    return edited


def test_a_finished_run_has_the_card_that_its_records_give(tagger_dir):
    card = ModelCard.load(Path(tagger_dir, "README.md"))
    assert Path(tagger_dir, "README.md").read_text("utf-8") == model_card(tagger_dir)
    assert (card.data.language, card.data.library_name) == (["en"], "transformers")
    assert (card.data.base_model, card.data.license) == (None, None)  # a folder, and the user's own data
    rows = cells(card.text)[1]
    assert ["works for", "person → firm"] in rows
    assert ["<code>learning_rate</code>", "0.003"] in rows
    assert [row[:2] for row in rows if len(row) == 3] == [["train", "108"], ["validation", "12"]]


def test_the_snippet_runs_on_the_folder(tagger_dir, capsys):
    (snippet,) = re.findall(r"```python\n(.*?)```", model_card(tagger_dir), re.DOTALL)
    # Remote code is for a process of its own, as the tests of pushing run it.
    exec(snippet.replace("path/to/this/folder", tagger_dir).replace(", trust_remote_code=True", ""), {})
    assert capsys.readouterr().out.startswith("[")


def test_the_card_of_a_known_corpus_gives_its_terms_sizes_and_scores(run):
    def as_duie(results):
        sizes = {"train": 7500, "validation": 500, "test": 1000}
        splits = {split: {"texts": n, "triples": 2 * n, "own": split == "validation"} for split, n in sizes.items()}
        results["data"] |= {"corpus": "duie", "language": "zh", "splits": splits}
        results["settings"]["model_name_or_path"] = "google-bert/bert-base-chinese"
        per_predicate = {"导演": {"precision": 0.5, "recall": 0.25, "f1": 1 / 3, "gold": 1200}}
        results["scores"]["test"] = results["scores"]["validation"] | {"f1": 0.74567, "per_predicate": per_predicate}
        del results["steps"]

    card = ModelCard(model_card(run("results.json", as_duie)))
    assert (card.data.language, card.data.license) == (["zh"], "other")
    assert card.data.base_model == "google-bert/bert-base-chinese"
    f1 = {result.dataset_name: result.metric_value for result in card.data.eval_results if result.metric_type == "f1"}
    assert f1["duie (1,000 test texts)"] == 74.57
    assert "Own data (500 validation texts)" in f1
    html, rows = cells(card.text)
    assert "research use only" in html
    assert ["train", "7,500", "15,000"] in rows
    assert ["导演", "50.00", "25.00", "33.33", "1,200"] in rows


@pytest.mark.parametrize("task", ["triple-extraction", "relation-classification"])
def test_predicates_and_types_stay_text(make_trainer, toy_records, task):
    names = [name for name in AWKWARD if "\n" not in name]
    records = [
        record | {"triples": [record["triples"][0] | {"predicate": name, "subject_type": name, "object_type": "t"}]}
        for name, record in zip(names * 2, toy_records[::4], strict=False)
    ]
    trainer = make_trainer(records[: len(names)], records[len(names) :], task=task, max_steps=1)
    trainer.train()
    card = ModelCard.load(Path(trainer.args.output_dir, "README.md"))
    html, rows = cells(card.text)
    for name in names:
        assert [name, f"{name} → t"] in rows
        assert any(row[:1] == [name] and len(row) == 5 for row in rows)
    assert not re.search("<(script|a|em)[ >]", html)
    assert card.data.eval_results[0].task_type == task


def test_a_name_cannot_break_out_of_its_line_or_its_yaml_field(run):
    name = AWKWARD[4]
    run("config.json", lambda config: config.update(schema={name: []}))
    card = ModelCard(model_card(run("results.json", lambda results: results["settings"].update(word_vectors=name))))
    assert card.data.base_model == name
    assert "without entity types: x --- # y: {{ 1 }}." in cells(card.text)[0]


def test_a_script_writes_each_runs_card_under_its_name(run, tmp_path, monkeypatch):
    folder = run("results.json", lambda results: results["data"].update(corpus="webnlg"))
    monkeypatch.setattr(sys, "argv", ["script", str(folder), "--cards_dir", str(tmp_path / "cards")])
    runpy.run_path(str(Path(__file__).parents[2] / "train_scripts" / "write_cards.py"), run_name="__main__")
    assert ModelCard.load(tmp_path / "cards" / "recipe.md").data.license == "cc-by-nc-sa-4.0"
    assert (tmp_path / "cards" / "recipe.md").read_bytes() == (folder / "README.md").read_bytes()

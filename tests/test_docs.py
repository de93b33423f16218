"""The manual's snippets run as written, on the toy models."""

import ast
import json
import re
import shlex
from pathlib import Path

import pandas
import pytest

from hf_relex.cli.main import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TESTED_ELSEWHERE = ("hub.md", "data.md")  # their snippets need a Hub, or corpora


def blocks(page, language):
    found = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)
    return [code for name, code in found if name == language]


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if blocks(page, "python") and page.name not in TESTED_ELSEWHERE],
    ids=lambda p: p.name,
)
def test_python_snippets_give_a_result(page, tagger_dir, acnn_dir, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("runs").mkdir()
    Path("runs/demo").symlink_to(tagger_dir)
    Path("runs/acnn").symlink_to(acnn_dir)
    for code in blocks(page, "python"):
        *statements, last = ast.parse(code).body
        names = {}
        exec(compile(ast.Module(statements, []), page.name, "exec"), names)
        exec(f"result = {ast.unparse(last)}", names)
        assert isinstance(names["result"], list | dict | str)


def test_the_readmes_commands_lead_from_a_spreadsheet_to_a_graph(toy_records, tagger_dir, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [{"text": record["text"], **triple} for record in toy_records for triple in record["triples"] or [{}]]
    pandas.DataFrame(rows).to_excel("facts.xlsx", index=False)
    pandas.DataFrame(rows[:9]).to_excel("test.xlsx", index=False)
    Path("texts.txt").write_text("Bo Lind was born in Lima.\n")
    [commands] = [code for code in blocks(PAGES[0], "") if code.startswith("hf-relex")]
    for line in commands.splitlines():
        argv = shlex.split(line, comments=True)[1:]
        main(argv + ["--model_name_or_path", tagger_dir, "--max_steps", "1"] * (argv[0] == "train-spo"))
    assert json.loads(Path("triples.jsonl").read_text())["triples"][0]["object"] == "Lima"
    assert "<b>Bo Lind</b> → born in → <b>Lima</b>" in Path("graph.html").read_text("utf-8")
    assert Path("report.html").stat().st_size


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []

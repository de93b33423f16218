import json
import re
import shutil
import socket
import sys
from html.parser import HTMLParser

import pytest

from hf_relex.cli.main import main

TABLE = """text,subject,predicate,object
Ada Vance works for Quillon.,Ada Vance,works for,Quillon
Bo Lind was born in Oslo.,Bo Lind,born in,Oslo
It rained.,,,
Bo Lind was born in Oslo.,Bo Lind,born in,Lima
Eli Stone works for Northwind.,Eli Stone,works for,North
Eli Stone works for Northwind.,Eli Stone,founded,North
Fay Moss works for Bluefin.,Fay Moss,works for,Bluefin
"""
MARKUP = ["</script><script>alert(1)</script>", "[bold]a[/b] :smile:", "<b>'q\"</b> &amp;", "\x1b[2J", "出品公司"]


@pytest.fixture
def table(tmp_path):
    (path := tmp_path / "facts.csv").write_text(TABLE)
    return path


@pytest.fixture
def marked_up(tmp_path):
    rows = [{"text": f"Ann met Bo {n}", "triples": [["Ann", name, f"{name}!"]]} for n, name in enumerate(MARKUP)]
    (path := tmp_path / "marked.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return path


@pytest.fixture
def inspect(tiny_encoder, capsys, monkeypatch):
    """Runs the command, and gives its standard output."""
    monkeypatch.setenv("COLUMNS", "200")

    def inspect(*arguments, encoder=tiny_encoder):
        capsys.readouterr()
        main(["inspect", *map(str, arguments), *(["--model_name_or_path", str(encoder)] if encoder else [])])
        return capsys.readouterr().out

    return inspect


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.texts.append(data)


def test_the_figures_are_those_counted_by_hand(inspect, table):
    train = json.loads(inspect(table, "--json"))["splits"]["train"]
    assert (train["texts"], train["triples"], train["negative_texts"]) == (5, 6, 1)
    assert train["text_length"] == {"min": 10, "q1": 25, "median": 27, "q3": 28, "max": 30}
    assert train["triples_per_text"] == {"min": 0, "q1": 1, "median": 1, "q3": 2, "max": 2}
    assert list(train["predicates"].items()) == [("works for", 3), ("born in", 2), ("founded", 1)]
    assert train["imbalance"] == 3
    assert train["overlap_patterns"] == {"normal": 2, "shared_entity": 1, "shared_pair": 1}


def test_an_unplaced_triple_has_the_line_of_its_own_row(inspect, table):
    unplaced = json.loads(inspect(table, "--json"))["unplaced"]
    assert [(one["source"], one["object"], one["reason"]) for one in unplaced] == [
        ("facts.csv, line 5", "Lima", "an entity is not in the text"),
        ("facts.csv, line 6", "North", "an entity starts or ends inside a token"),
        ("facts.csv, line 7", "North", "an entity starts or ends inside a token"),
    ]


@pytest.mark.parametrize("model_type", ["bert", "roberta"])
def test_training_counts_the_same_unplaced_triples(inspect, make_trainer, make_encoder, model_type, tmp_path, caplog):
    encoder = make_encoder(model_type, max_position_embeddings=40)
    rows = [
        {
            "text": f"Ada Vance works for Northwind {'near ' * gap}Oslo.",
            "triples": [["Ada Vance", "p", object_] for object_ in ("Northwind", "North", "Lima", "Oslo")],
        }
        for gap in range(50)
    ]
    (path := tmp_path / "far.jsonl").write_text("\n".join(map(json.dumps, rows)))
    report = json.loads(inspect(path, "--json", encoder=encoder))
    make_trainer(str(path), model_name_or_path=encoder)
    counts = re.search(r"(\d+) of (\d+) labelled triples cannot be placed", caplog.text).groups()
    assert tuple(map(int, counts)) == (report["training"]["unplaced"], report["training"]["triples"])
    assert len({one["reason"] for one in report["unplaced"]}) == 3


def test_further_files_are_splits_and_repairs_are_findings(inspect, table, tmp_path):
    (other := tmp_path / "dev.csv").write_text("\n".join([*TABLE.splitlines()[:2], "Total"]))
    report = json.loads(inspect(table, "--validation_file", other, "--json"))
    findings = {finding["kind"]: finding for finding in report["findings"]}
    assert findings["shared_texts"]["cases"] == ["facts.csv, line 2 is also dev.csv, line 2"]
    assert "dev.csv, line 3" in findings["reading"]["message"]
    assert (report["splits"]["train"]["texts"], report["training"]["texts"]) == (5, 4)


def test_what_training_would_refuse_is_a_finding(inspect, tmp_path):
    (path := tmp_path / "one.jsonl").write_text(json.dumps({"text": "Жук 12", "triples": []}))
    report = json.loads(inspect(path, "--json", "--html_report", tmp_path / "page.html"))
    assert report["splits"]["train"]["unknown_token_rate"] == pytest.approx(3 / 5)
    assert report["training"] is None
    few, unknown = (finding["message"] for finding in report["findings"] if finding["kind"] == "refused")
    assert "at least two distinct texts" in few
    assert "does not know 60%" in unknown


def test_data_without_one_placed_triple_would_be_refused(inspect, marked_up):
    assert "Training would stop: none of its triples can be placed." in inspect(marked_up)


def test_a_trained_tagger_stands_for_its_encoder(inspect, table, tagger_dir):
    assert json.loads(inspect(table, "--json", encoder=tagger_dir))["splits"]["train"]["unplaced"] == 3


def test_an_encoder_without_a_tokenizer_is_refused(inspect, table, tiny_encoder, tmp_path):
    shutil.copy(f"{tiny_encoder}/config.json", tmp_path)
    with pytest.raises(SystemExit, match="tokenizer"):
        inspect(table, encoder=tmp_path)


def test_with_no_encoder_at_hand_it_asks_no_network_and_says_what_it_skipped(inspect, table, tmp_path, monkeypatch):
    monkeypatch.setattr(socket, "getaddrinfo", lambda *args, **kwargs: pytest.fail("it used the network"))
    report = json.loads(inspect(table, "--json", "--cache_dir", tmp_path / "empty", encoder=None))
    assert report["encoder"] is None
    assert [one["object"] for one in report["unplaced"]] == ["Lima"]
    [skipped] = (finding["message"] for finding in report["findings"] if finding["kind"] == "no_encoder")
    assert "--model_name_or_path FacebookAI/roberta-base" in skipped


def test_a_downloaded_default_encoder_is_used_without_the_network(inspect, table, tiny_encoder, tmp_path, monkeypatch):
    repository, commit = tmp_path / "models--FacebookAI--roberta-base", "0" * 40
    shutil.copytree(tiny_encoder, repository / "snapshots" / commit)
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text(commit)
    monkeypatch.setattr(socket, "getaddrinfo", lambda *args, **kwargs: pytest.fail("it used the network"))
    report = json.loads(inspect(table, "--json", "--cache_dir", tmp_path, encoder=None))
    assert (report["encoder"], len(report["unplaced"])) == ("FacebookAI/roberta-base", 3)


def test_the_terminal_shows_figures_and_findings(inspect, table):
    output = inspect(table)
    for line in (r"Texts +5", r"works for +3", r"Characters, train +10 +25 +27 +28 +30", r"line 5 +Bo Lind +born in"):
        assert re.search(line, output)
    assert "3 triples cannot be placed" in output


def test_markup_stays_text_in_the_terminal(inspect, marked_up):
    output = inspect(marked_up)
    assert "\x1b[2J" not in output
    for name in MARKUP:
        assert name.replace("\x1b", r"\x1b") + "!" in output


def test_the_page_stands_alone_and_markup_stays_text(inspect, marked_up, tmp_path):
    inspect(marked_up, "--html_report", path := tmp_path / "new" / "page.html")
    page = Page(path)
    assert {*MARKUP} <= {*page.texts}
    names = [tag for tag, _ in page.tags]
    assert (names.count("script"), names.count("b")) == (2, 0)
    assert {attrs[key] for _, attrs in page.tags for key in ("src", "href") if key in attrs} == {"data:,"}

    figures = [json.loads(attrs["data-figure"]) for _, attrs in page.tags if "data-figure" in attrs]
    assert len(figures) == 4
    labels = figures[-1]["layout"]["yaxis"]["ticktext"]
    assert (labels[2], labels[4]) == ("&lt;b&gt;'q\"&lt;/b&gt; &amp;amp;", "出品公司")


def test_a_page_replaces_an_earlier_page_but_no_input(inspect, table, marked_up, tmp_path):
    inspect(marked_up, "--html_report", path := tmp_path / "page.html")
    inspect(table, "--html_report", path)
    assert "Inspection of facts.csv" in Page(path).texts
    for arguments in ([table], [marked_up, "--test_file", table]):
        with pytest.raises(SystemExit, match="is not a report"):
            inspect(*arguments, "--html_report", table)
    assert table.read_text() == TABLE


def test_only_the_page_needs_plotly(inspect, table, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "plotly", None)
    assert "Findings" in inspect(table)
    with pytest.raises(SystemExit, match="reports extra"):
        inspect(table, "--html_report", tmp_path / "page.html")

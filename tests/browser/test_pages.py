import json

import pytest

from hf_relex.cli.main import main
from tests.browser.conftest import HOSTILE


def write(path, *rows):
    path.write_text("\n".join(json.dumps({"text": text, "triples": triples}) for text, *triples in rows))
    return str(path)


@pytest.fixture
def report(visit, tmp_path):
    def report(*argv):
        main([*argv, "--output" if argv[0] == "graph" else "--html_report", str(tmp_path / "page.html")])
        page = visit((tmp_path / "page.html").as_uri())
        page.wait_for_selector(".chart .main-svg")
        return page

    return report


def test_the_inspection_draws_its_charts(report, tiny_encoder, tmp_path):
    data = write(
        tmp_path / "a.jsonl", ("林青写了雾河", ["雾河", "作者", "林青"]), (f"a {HOSTILE}", ["a", HOSTILE, "q"])
    )
    page = report("inspect", data, "--model_name_or_path", tiny_encoder)
    assert {"作者", f"{HOSTILE[:32]}…"} <= set(page.locator(".ytick text").all_text_contents())


def test_the_taggers_report_has_curves_and_filters_its_errors(report, tagger_dir, tmp_path):
    data = write(
        tmp_path / "test.jsonl",
        ("Bo Lind was born in Lima.", ["Lind", "born in", "Lima"]),
        ("Ada Vance works for Northwind near Oslo.", ["Ada Vance", HOSTILE, "Northwind"]),
        (f"林青写了雾河\n{HOSTILE}", ["雾河", "作者", HOSTILE]),
    )
    page = report("evaluate", "--model", tagger_dir, data)
    assert page.locator(".chart .main-svg:first-child").count() >= 2
    assert "threshold 0." in page.locator(".chart").first.text_content()
    page.select_option("[name=cause]", "boundary")
    assert page.locator(".error:visible mark").all_text_contents() == ["Bo Lind", "Lima", "Lind", "Lima"]
    page.select_option("[name=cause]", "")
    page.select_option("[name=predicate]", label="作者")
    assert page.locator(".error:visible p").text_content() == f"林青写了雾河\n{HOSTILE}"
    page.fill("[name=words]", "northwind")
    assert page.locator("[name=shown]").text_content() == "0 shown"


def test_acnns_report_has_a_confusion_matrix_and_shaded_words(report, acnn_dir, tmp_path):
    data = write(tmp_path / "test.jsonl", (f"Bo Lind was born in Lima. {HOSTILE}", ["Lima", "born in", "Bo Lind"]))
    page = report("evaluate", "--model", acnn_dir, data)
    assert page.locator(".heatmap-label").filter(has_text="1").count() == 1
    assert page.locator(".error p").text_content().endswith(HOSTILE)
    assert page.locator(".error span[title^=attention]").all_text_contents()[:3] == ["Bo", "Lind", "was"]


def test_the_graph_is_searched_and_clicked(report, tmp_path):
    triples = ["雾河", "作者", "林青"], ["远山", "作者", "林青"], [HOSTILE, HOSTILE, "Oslo"], ["Oslo", "is", "Oslo"]
    page = report("graph", write(tmp_path / "out.jsonl", ("text", *triples)))
    assert {"雾河", "作者", f"{HOSTILE[:32]}…"} <= set(page.locator(".textpoint").all_text_contents())
    page.fill("#search", "cmd()")
    assert page.locator("summary:visible").all_text_contents() == [f"{HOSTILE} → {HOSTILE} → Oslo"]
    nodes = page.locator(".scatterlayer .trace").last
    box = nodes.locator(".point").nth(nodes.locator(".textpoint").all_text_contents().index("雾河")).bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, delay=50)
    page.wait_for_selector("summary:visible >> text=雾河")
    assert page.locator("summary:visible").all_text_contents() == ["雾河 → 作者 → 林青"]


def test_of_a_large_graph_a_stated_part_is_shown(report, tmp_path):
    triples = [[f"a{n}", "p", f"b{n}"] for n in range(900)] + [["hub", "p", f"c{n}"] for n in range(20)]
    page = report("graph", write(tmp_path / "out.jsonl", ("text", *triples)))
    assert "920 edges. This page shows 300 edges" in page.locator("p").first.inner_text()
    assert (page.locator("summary").count(), page.locator("summary", has_text="hub").count()) == (300, 20)
    count_names = "[...document.querySelectorAll('.textpoint')].filter((one) => one.textContent.trim()).length"
    assert 40 < page.evaluate(count_names) < 400
    page.evaluate("Plotly.relayout(graph, {'xaxis.range': [0, 0.5], 'yaxis.range': [-0.5, 0]})")
    page.wait_for_function(f"{count_names} == 581")

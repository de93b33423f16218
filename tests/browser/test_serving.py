import json
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import HOSTILE
from tests.conftest import CITIES, PEOPLE

PATIENCE = {"timeout": 90_000}


def post(url, body, path="/predict", **headers):
    connection = HTTPConnection(url.removeprefix("http://"), timeout=90)
    connection.request("POST", path, body and json.dumps(body), {"Content-Type": "application/json"} | headers)
    with connection.getresponse() as response:
        content = response.read()
    connection.close()
    return response.status, json.loads(content) if content.startswith(b"{") else content


def test_concurrent_clients_each_get_their_own_answer(tagger_url, toy_records):
    questions = [{"text": record["text"], "threshold": 1 if n % 3 else None} for n, record in enumerate(toy_records)]
    with ThreadPoolExecutor(12) as clients:
        answers = list(clients.map(lambda question: post(tagger_url, question)[1], questions))
    for question, record, answer in zip(questions, toy_records, answers, strict=True):
        expected = set() if question["threshold"] else {triple["object"] for triple in record["triples"]}
        assert (answer["text"], {triple["object"] for triple in answer["triples"]}) == (record["text"], expected)


def test_acnn_takes_tags_or_offsets(acnn_url):
    tagged = post(acnn_url, {"text": "<e1>Bo Lind</e1> was born in <e2>Lima</e2>."})[1]
    offsets = {"e1_start": 0, "e1_end": 7, "e2_start": 20, "e2_end": 24}
    assert post(acnn_url, {"text": tagged["text"]} | offsets)[1] == tagged
    assert tagged["predictions"][0]["label"] == "born in(e1,e2)"
    assert post(acnn_url, {"text": "no tags"})[1]["detail"].count("missing <e1>") == 1


@pytest.mark.parametrize(
    ("body", "options", "status"),
    [
        ({"text": "a" * 50_001}, {}, 422),
        ({"text": "\ud800"}, {}, 422),
        ({"text": 7}, {}, 422),
        ({"text": "a", "threshold": 2}, {}, 422),
        (None, {"Content-Length": "1000001"}, 413),
        (None, {"Transfer-Encoding": "chunked"}, 411),
        ({"text": "a"}, {"Host": "other.example"}, 400),
        ({"text": "a"}, {"path": "/gradio_api/upload"}, 404),
    ],
)
def test_a_bad_request_is_refused(tagger_url, body, options, status):
    assert post(tagger_url, body, **options)[0] == status


def test_the_page_marks_tabulates_draws_and_downloads(visit, tagger_url):
    page, text = visit(tagger_url), f"Bo Lind was born in Lima. 雾河 {HOSTILE}"
    page.get_by_role("textbox", name="Text").fill(text)
    page.get_by_role("button", name="Extract").click()
    expect(page.locator("#marked p").first).to_have_text(text, **PATIENCE)
    expect(page.locator("#table")).to_contain_text("born in", **PATIENCE)
    expect(page.locator("#graph .textpoint", has_text="Lima").first).to_be_visible(**PATIENCE)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download", exact=True).click()
    assert json.loads(download.value.path().read_text("utf-8"))["text"] == text

    page.get_by_label("number input for Threshold").fill("1")
    page.get_by_role("button", name="Extract").click()
    expect(page.locator("#marked")).to_contain_text("No triple", **PATIENCE)


def test_acnns_page_explains_a_fault_and_keeps_entities_as_text(visit, acnn_url):
    page = visit(acnn_url)
    page.get_by_role("textbox", name="Text").fill("no tags")
    page.get_by_role("button", name="Classify").click()
    expect(page.locator("#marked")).to_contain_text("missing <e1>", **PATIENCE)
    page.get_by_role("textbox", name="Text").fill(f"<e1>{PEOPLE[0]} {HOSTILE}</e1> was born in <e2>{CITIES[0]}</e2>.")
    page.get_by_role("button", name="Classify").click()
    expect(page.locator("#marked")).to_contain_text(f"{HOSTILE} was born", **PATIENCE)
    expect(page.locator("#table")).to_contain_text(HOSTILE, **PATIENCE)

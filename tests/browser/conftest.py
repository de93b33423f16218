"""Chromium, which may load nothing but the page under test."""

import os
import shutil
import socket
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest
import uvicorn
from playwright.sync_api import sync_playwright
from transformers import pipeline

from hf_relex.serving.server import build_app

HOSTILE = '<script>window.ran=1</script><img src=x onerror="window.ran=1"> "q" \\n =cmd() ${1+1} {{value}} $x$'


@pytest.fixture(scope="package")
def browser():
    if not (path := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs chromium on the PATH")
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        yield playwright.chromium.launch(executable_path=path, args=flags)


@pytest.fixture
def visit(browser, request):
    """Opens a page. The test fails if it asks for anything from elsewhere, has an error, or runs a text's script."""
    page, faults = browser.new_page(viewport={"width": 1280, "height": 900}), []
    page.set_default_timeout(90_000)
    page.on("pageerror", lambda error: faults.append(str(error)))

    def visit(url):
        def guard(route):
            if route.request.url.startswith(url):
                return route.continue_()
            faults.append(route.request.url)
            route.abort()

        page.route("**/*", guard)
        page.goto(url)
        return page

    yield visit
    if folder := os.environ.get("HF_RELEX_SCREENSHOTS"):
        page.screenshot(path=Path(folder, f"{request.node.name}.png"), full_page=True)
    assert not page.evaluate("window.ran")
    page.close()
    assert faults == []


@contextmanager
def _served(task, folder):
    app = build_app(pipeline(task, model=folder, dtype="float32"), ["127.0.0.1"])
    server = uvicorn.Server(uvicorn.Config(app, log_level="error", timeout_graceful_shutdown=1))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = True
        thread.join()


@pytest.fixture(scope="package")
def tagger_url(tagger_dir):
    with _served("triple-extraction", tagger_dir) as url:
        yield url


@pytest.fixture(scope="package")
def acnn_url(acnn_dir):
    with _served("relation-classification", acnn_dir) as url:
        yield url

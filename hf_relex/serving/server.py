"""The HTTP API, with the page mounted on it."""

import os
import socket
from collections.abc import Awaitable, Callable
from ipaddress import ip_address
from typing import Any

import gradio
import uvicorn
from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.middleware.trustedhost import TrustedHostMiddleware
from fastapi.responses import JSONResponse
from pydantic import BaseModel, ConfigDict, Field

from hf_relex.models.errors import InputError
from hf_relex.serving.page import THEME, build_page
from hf_relex.serving.predictor import Predictor

MAX_REQUEST_BYTES = 1_000_000


class Question(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: str
    threshold: float | None = Field(None, ge=0.01, le=1)
    e1_start: int | None = None
    e1_end: int | None = None
    e2_start: int | None = None
    e2_end: int | None = None


def serve(pipeline: Any, host: str, port: int) -> None:
    with socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET) as listener:
        address, port = listener.getsockname()[:2]
        name = f"[{address}]" if ":" in address else address
        app = build_app(pipeline, [name, "localhost"] if ip_address(address).is_loopback else ["*"])
        print(f"Serving on http://{name}:{port}", flush=True)
        uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])


def build_app(pipeline: Any, host_names: list[str]) -> FastAPI:
    """Requests for other `host_names` are refused: a web site could else reach a loopback server under its own name."""
    os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"  # parts of Gradio ask this, and not the page
    predict, app = Predictor(pipeline), FastAPI(title="hf_relex", openapi_url=None)

    @app.post("/predict")
    def answer(question: Question) -> dict[str, Any]:
        try:
            return predict(question.model_dump(), question.threshold)
        except InputError as error:
            raise HTTPException(422, str(error)) from None

    @app.middleware("http")
    async def limit(request: Request, proceed: Callable[[Request], Awaitable[Response]]) -> Response:
        if "transfer-encoding" in request.headers:
            return JSONResponse({"detail": "a request needs a Content-Length"}, 411)
        if int(request.headers.get("content-length", 0)) > MAX_REQUEST_BYTES:
            return JSONResponse({"detail": f"a request may have at most {MAX_REQUEST_BYTES:,} bytes"}, 413)
        if request.url.path.startswith(("/gradio_api/upload", "/gradio_api/file", "/gradio_api/proxy")):
            return JSONResponse({"detail": "this server takes and gives no files"}, 404)
        return await proceed(request)

    app.add_middleware(TrustedHostMiddleware, allowed_hosts=host_names)
    return gradio.mount_gradio_app(
        app, build_page(predict), "/", theme=THEME, footer_links=[], ssr_mode=False, enable_monitoring=False
    )

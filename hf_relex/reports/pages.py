"""Self-contained HTML pages. Each is a template that extends `templates/base.html.jinja`."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from hf_relex.models.errors import InputError

_SIGNATURE = '<!doctype html>\n<meta charset="utf-8">\n<meta name="generator" content="hf_relex">'


def check_page_path(output: str) -> None:
    """Refuse before the work is done. A page replaces only an earlier page, and so never an input."""
    if find_spec("plotly") is None:
        raise InputError('--html_report needs plotly, from the reports extra: run pip install "plotly>=6"')
    if output == "-":
        raise InputError("--html_report takes a file's name, such as report.html")
    if (path := Path(output)).is_file():
        with path.open("rb") as file:
            if file.read(len(_SIGNATURE)) not in (b"", _SIGNATURE.encode()):
                raise InputError(f"{output} exists and is not a report: choose another name")


def render_page(template: str, **values: Any) -> str:
    from plotly.offline import get_plotlyjs

    environment = Environment(
        loader=PackageLoader("hf_relex.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return f"{_SIGNATURE}\n{environment.get_template(template).render(plotly_js=get_plotlyjs(), **values)}\n"

"""The Gradio page. Its HTML is made by `reports`, which escapes every text."""

import json
from typing import Any

import gradio
from markupsafe import Markup
from plotly.graph_objects import Figure

from hf_relex.graph.building import build_graph
from hf_relex.models.errors import InputError
from hf_relex.reports.graph_figure import MAX_EDGES, graph_figure
from hf_relex.reports.highlighting import marked_triples
from hf_relex.serving.predictor import Predictor

THEME = gradio.themes.Default(font=["system-ui", "sans-serif"], font_mono=["monospace"])  # no font is fetched

_COLUMNS = ["subject", "predicate", "object", "score", "subject_type", "object_type"]
_WIDTHS: list[str | int] = ["21%", "16%", "21%", "10%", "16%", "16%"]
# The browser makes the file, so that none is left on the server's disk.
_DOWNLOAD = """(line) => {
    const href = URL.createObjectURL(new Blob([line], { type: "application/jsonl" }));
    Object.assign(document.createElement("a"), { href, download: "triples.jsonl" }).click();
}"""


def build_page(predict: Predictor) -> gradio.Blocks:
    default_threshold = predict.default_threshold()

    def answer(text: str, threshold: float) -> tuple[Any, ...]:
        try:
            record = predict({"text": text or ""}, None if threshold == default_threshold else threshold)
            return *_views(record), json.dumps(record, ensure_ascii=False) + "\n", gradio.Button(interactive=True)
        except InputError as error:
            return Markup('<p role="alert">{}</p>').format(error), [], None, "", gradio.Button(interactive=False)

    with gradio.Blocks(title="hf_relex", analytics_enabled=False, fill_width=True) as page:
        hint = "Any text" if predict.extracts else "Mark two entities: The <e1>fire</e1> came from <e2>fuel</e2>."
        text = gradio.Textbox(label="Text", lines=4, placeholder=hint)
        with gradio.Row(equal_height=True):
            threshold = gradio.Slider(
                0.01 * predict.extracts, 1, default_threshold, step=0.01, label="Threshold", scale=3
            )
            run = gradio.Button("Extract" if predict.extracts else "Classify", variant="primary")
            download = gradio.Button("Download", interactive=False)
        marked = gradio.HTML(elem_id="marked")
        table = gradio.Dataframe(headers=_COLUMNS, column_widths=_WIDTHS, interactive=False, wrap=True, elem_id="table")
        graph, line = gradio.Plot(show_label=False, elem_id="graph"), gradio.Textbox(visible="hidden")
        outputs = [marked, table, graph, line, download]
        gradio.on(
            [run.click, text.submit, threshold.release], answer, [text, threshold], outputs, api_visibility="private"
        )
        download.click(None, line, js=_DOWNLOAD)
    return page.queue(max_size=64)


def _views(record: dict[str, Any]) -> tuple[str, list[list[Any]], Figure | None]:
    """The marked text, the table and the graph."""
    triples = record["triples"]
    notes = [f"{label['label']} {label['score']:.2f}" for label in record.get("predictions", [])]
    if not triples:
        notes.insert(0, "No triple")
    elif len(triples) > MAX_EDGES:
        notes.append(f"The graph shows the first {MAX_EDGES} of {len(triples):,} triples")
    marked = marked_triples(record["text"], triples, listed=False) + Markup("<p>{}</p>").format(" · ".join(notes))
    rows = [[round(t[name], 3) if name == "score" else t[name] or "" for name in _COLUMNS] for t in triples]
    return marked, rows, Figure(graph_figure(build_graph(triples[:MAX_EDGES]), height=420)) if triples else None

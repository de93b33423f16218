"""An inspection as one HTML page."""

from hf_relex.reports import inspection_sections as sections
from hf_relex.reports.charts import bar_chart, box_chart
from hf_relex.reports.inspection import Inspection
from hf_relex.reports.pages import render_page

_PREDICATES_CHARTED = 50


def inspection_page(inspection: Inspection, name: str) -> str:
    splits, names = inspection.splits, sections.predicate_order(inspection)
    charted = names[:_PREDICATES_CHARTED]
    counts = {split: [report.predicates.get(one, 0) for one in charted] for split, report in splits.items()}
    patterns = {split: list(report.overlap_patterns.values()) for split, report in splits.items()}
    counted = "Triples" if charted == names else f"Triples of the {len(charted)} most frequent predicates"
    charts = {
        "predicates": bar_chart(charted, counts, counted),
        "overlaps": bar_chart(list(sections.OVERLAP_NAMES.values()), patterns, "Texts"),
        "lengths": box_chart({split: report.text_length for split, report in splits.items()}, "Characters"),
        "triples": box_chart({split: report.triples_per_text for split, report in splits.items()}, "Triples"),
    }
    return render_page(
        "inspection.html.jinja",
        title=f"Inspection of {name}",
        language=inspection.language,
        inspection=inspection,
        sections=sections,
        charts=charts,
    )

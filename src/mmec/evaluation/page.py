"""The reports as HTML pages, with no script and nothing to fetch."""

from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from mmec.evaluation import comparison
from mmec.evaluation.explanation import STAGES
from mmec.evaluation.outcome import MAIN_IOU, Outcome
from mmec.evaluation.summary import Json
from mmec.evaluation.tables import headline, percent, tables


def page(summary: Json, outcomes: Sequence[Outcome]) -> str:
    """`summary` must be that of `outcomes`."""
    misses = [
        case | {"picture": b64encode(outcome.picture or b"").decode()}
        for case, outcome in zip(summary["cases"], outcomes, strict=True)
        if outcome.lost_by
    ]
    return _render(
        "report.html",
        summary=summary,
        headline=headline(summary),
        tables=tables(summary),
        misses=misses,
        stages=STAGES,
        percent=percent,
    )


def comparison_page(compared: Json) -> str:
    def picture(change: Json, side: str) -> str:
        file = comparison.picture_file(Path(compared[side]), change[side]["index"])
        return b64encode(file.read_bytes()).decode() if file.is_file() else ""

    return _render(
        "comparison.html",
        compared=compared,
        headline=comparison.headline(compared),
        tables=comparison.tables(compared),
        picture=picture,
        verdict=comparison.verdict,
    )


def _render(template: str, **values: object) -> str:
    templates = Environment(
        loader=PackageLoader("mmec.evaluation"), autoescape=True, undefined=StrictUndefined
    )
    return templates.get_template(template).render(iou=str(MAIN_IOU), **values)

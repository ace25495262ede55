"""The report as one HTML page, with no script and nothing to fetch."""

from base64 import b64encode
from collections.abc import Sequence

from jinja2 import Environment, PackageLoader, StrictUndefined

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
    templates = Environment(
        loader=PackageLoader("mmec.evaluation", "."), autoescape=True, undefined=StrictUndefined
    )
    return templates.get_template("page.html").render(
        summary=summary,
        headline=headline(summary),
        tables=tables(summary),
        misses=misses,
        iou=str(MAIN_IOU),
        percent=percent,
    )

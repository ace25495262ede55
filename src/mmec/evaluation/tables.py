"""The summary as tables, for the terminal (in Markdown) and for the page."""

from collections.abc import Iterable

from mmec.evaluation.markdown import Table, document
from mmec.evaluation.outcome import IOUS, MAIN_IOU, TRIES
from mmec.evaluation.summary import Json

_LATENCIES = {
    "language": "language: from the utterance to the first candidate",
    "regions": "regions: computed while the hold lasts",
    "photo": "a whole correction on a photo",
}


def headline(summary: Json) -> str:
    everything = summary["all"]
    return (
        f"{everything['cases']} cases, {everything['corrections']} with a correction. "
        f"Preset {summary['preset']}, main strategy {summary['main_strategy']}, "
        f"stride {summary['stride']}. Figures are percentages, with 95% intervals."
    )


def tables(summary: Json) -> list[Table]:
    strategies, main = summary["all"]["strategies"], summary["main_strategy"]
    groups = [("all", summary["all"])]
    groups += summary["case_files"].items() if len(summary["case_files"]) > 1 else []
    lost = summary["all"]["lost_by"]
    every = [
        Table(
            "Proposal recall and textual accuracy",
            ["Strategy", *(f"Recall, IoU {iou}" for iou in IOUS), "Text"],
            [
                [name, *map(percent, [*each["proposal_recall"].values(), each["textual_accuracy"]])]
                for name, each in strategies.items()
            ],
        ),
        _by_tries("RoI accuracy, on corrections", strategies, "roi_accuracy"),
        _by_tries("Complete output accuracy, on all cases", strategies, "complete_output_accuracy"),
        _by_group([*groups, *summary["tags"].items()], main),
        *_conversation(summary["all"]["conversation"]),
        Table(
            f"Misses by stage ({main}, IoU {MAIN_IOU}, first try)",
            list(lost),
            [[str(count) for count in lost.values()]],
        ),
        Table(
            "Pointing reported",
            ["Recordings", "Where somebody points", "Where nobody points"],
            [
                [medium.replace("_", " "), *map(_counted, rates.values())]
                for medium, rates in summary["pointing_reported"].items()
                if any(rate["count"] for rate in rates.values())
            ],
        ),
        Table(
            "Calibration of the first candidate's score",
            ["Score", "Mean score", "Right"],
            [
                [
                    "{:.1f} to {:.1f}".format(*row["scores"]),
                    f"{row['mean_score']:.2f}",
                    _counted(row["right"]),
                ]
                for row in summary["calibration"]
            ],
        ),
        _latency(summary["timing"], main),
        Table("Could not be run", ["Cause"], [[error] for error in summary["errors"]]),
    ]
    return [table for table in every if table.rows]


def markdown(summary: Json) -> str:
    return document(headline(summary), tables(summary))


def percent(rate: Json) -> str:
    if not rate["count"]:
        return "-"
    return f"{100 * rate['share']:.1f} ({100 * rate['low']:.0f}-{100 * rate['high']:.0f})"


def _counted(rate: Json) -> str:
    return f"{rate['hits']} of {rate['count']}: {percent(rate)}" if rate["count"] else "-"


def _by_tries(title: str, strategies: Json, measure: str) -> Table:
    rows = [
        [name, iou, *map(percent, rates.values())]
        for name, each in strategies.items()
        for iou, rates in each[measure].items()
    ]
    tries = [f"{count} tries" if count > 1 else "1 try" for count in TRIES]
    return Table(title, ["Strategy", "IoU", *tries], rows)


def _by_group(groups: Iterable[tuple[str, Json]], main: str) -> Table:
    rows, iou = [], str(MAIN_IOU)
    for name, group in groups:
        each = group["strategies"][main]
        rates = (
            each["proposal_recall"][iou],
            each["textual_accuracy"],
            each["roi_accuracy"][iou]["1"],
            each["roi_accuracy"][iou]["3"],
            each["complete_output_accuracy"][iou]["1"],
            group["false_corrections"],
        )
        rows.append([name, str(group["cases"]), *map(percent, rates)])
    measures = ["Recall", "Text", "RoI, 1 try", "RoI, 3 tries", "Complete, 1 try"]
    header = ["Tag", "Cases", *measures, "False corrections"]
    return Table(f"In all and by tag ({main}, IoU {iou})", header, rows)


def _conversation(talks: Json) -> list[Table]:
    if not talks["confirmed"]["count"]:
        return []
    endings = talks["endings"]
    return [
        Table(
            "How the conversations end, on corrections",
            [ending.replace("_", " ") for ending in endings],
            [
                [
                    _counted(talks["confirmed"]) if e == "confirmed" else str(n)
                    for e, n in endings.items()
                ]
            ],
        ),
        Table(
            "From the correction to the yes",
            ["Measure", "Mean", "Median", "95th percentile"],
            [
                [title, *(f"{figure:.1f}" for figure in talks[name].values())]
                for name, title in [("turns", "the person's turns"), ("seconds_to_yes", "seconds")]
                if talks[name]
            ],
        ),
    ]


def _latency(timing: Json, main: str) -> Table:
    rows = [
        [_LATENCIES[name], f"{seconds['median']:.2f} s", f"{seconds['p95']:.2f} s"]
        for name, seconds in timing["latency_s"].items()
    ]
    speed = timing["times_real_time"]
    pace = f"; videos and bags at {speed:.1f} times real time" if speed else ""
    return Table(f"Latency ({main}{pace})", ["Step", "Median", "95th percentile"], rows)

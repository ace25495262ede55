"""What can be decided about a phrase's steps only once all of it has been read."""

from mmec.reference.language import lexicon
from mmec.reference.language.expression import Kind, Referent, Step

_OPPOSITE = {"left": "right", "front": "back", "top": "bottom", "near": "far", "big": "small"}
_OPPOSITE |= {second: first for first, second in _OPPOSITE.items()}
_OF_A_VIEWER = {
    "front": "ahead",
    "back": "astern",
    "far": "yonder",
    "left": "left",
    "right": "right",
}


def settle(target: Referent) -> None:
    for step in list(target.walk()):
        _settle(step)
    _settle_ranks(target)


def _settle(step: Step) -> None:
    """Tell counts from relations, and the viewers from objects."""
    for anchor in step.landmarks:
        _settle_ranks(anchor)
    if not step.anchors:
        return
    anchor = step.anchors[0]
    if step.value == "middle":
        step.kind, step.value = Kind.RELATION, "between"
    elif step.kind is Kind.RELATION and anchor.viewer and step.value != "between":
        step.kind, step.viewer, step.anchors = Kind.SIDE, anchor.viewer, []
        step.value = _OF_A_VIEWER.get(step.value, "here")
    elif step.kind is Kind.RELATION and step.value not in ("between", "same", "with"):
        counted = anchor.number is not None or anchor.bound != "exactly"
        if counted and len(step.anchors) == 1:
            step.kind, step.number, step.bound = Kind.COUNT, anchor.number or 0, anchor.bound
    step.optional |= lexicon.is_place(anchor.name) and step.kind is not Kind.COUNT


def _settle_ranks(referent: Referent) -> None:
    """Give "second" its axis, and make "farthest to the left" one order."""
    steps = referent.steps
    for step in [each for each in steps if each.kind is Kind.ORDER]:
        toward = any(each.kind is Kind.SIDE and each.word.startswith("to the") for each in steps)
        vague = not step.anchors and (step.value == "far" or (step.value == "near" and toward))
        if step not in steps or (step.value and not vague):
            continue
        others = [each for each in steps if each is not step and each.value and not each.negated]
        axes = [each for each in others if each.kind is Kind.ORDER and not vague]
        axes += [each for each in others if each.kind is Kind.SIDE and each.value in _OPPOSITE]
        if axes:
            axis = axes[0]
            steps.remove(axis)
            if axis.kind is Kind.SIDE and "from" not in axis.word:  # "the last one on the right"
                step.number = abs(step.number)
            step.word = f"{step.word} {axis.word}"
            step.value, step.viewer, step.anchors = axis.value, axis.viewer, axis.anchors
        step.value = step.value or "left"  # People count as they read.
        if step.number < 0:
            step.value, step.number = _OPPOSITE.get(step.value, step.value), -step.number

"""Why a case was missed, in words."""

from mmec.evaluation.outcome import MAIN_IOU, Outcome, Stage

STAGES = {
    Stage.FILE: "The recording could not be read, so the case was not run.",
    Stage.HAND: "No steady gesture went with the words: the hand was not found, did not look like "
    "pointing, or did not rest.",
    Stage.RAY: "A gesture was found, but the target lies outside its fan: the ray is off, or it "
    "comes from the wrong hand.",
    Stage.PROPOSAL: "The target lies in the fan, but no object that was found matches its box.",
    Stage.RANKING: "The target lies in the fan and was found, but another object scored higher.",
    Stage.LABEL: "The words were misread: a wrong name, a missed correction or a false one.",
}


def why(outcome: Outcome) -> str | None:
    """None for a case that was not missed."""
    stage, answer = outcome.lost_by, outcome.answers[outcome.main]
    if stage in (None, Stage.FILE):
        return outcome.error
    if stage is Stage.LABEL:
        expected, got = (
            f"“{label}”" if label else "no correction"
            for label in (outcome.case.line.label, answer.label)
        )
        return f"Expected {expected}, got {got}."
    if stage is Stage.HAND:
        seen = "Somebody points, but not steadily with the words" if outcome.pointing else None
        return f"{seen or 'Nobody was seen to point'}."
    if stage is Stage.RAY:
        off = "" if outcome.off_ray_deg is None else f" {outcome.off_ray_deg:.0f}° off the ray,"
        return f"The target lies{off} outside the fan. Check that the ray starts at the right hand."
    if stage is Stage.PROPOSAL:
        best = max(answer.proposal_ious, default=0.0)
        return f"The nearest object found has an IoU of {best:.2f}; a match needs over {MAIN_IOU}."
    guesses = answer.guesses.get(MAIN_IOU, [])
    for place, guess in enumerate(guesses, 1):
        if guess.iou > MAIN_IOU:
            return (
                f"The target came in place {place} with {guess.score:.2f}, "
                f"against {guesses[0].score:.2f} for the first."
            )
    return f"The target was found, but is not among the {len(guesses)} candidates."

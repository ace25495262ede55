"""How long the conversation waits, and for what."""

from dataclasses import dataclass

from mmec.settings import Settings, setting


@dataclass(frozen=True)
class DialogSettings(Settings):
    before_s: float = setting(
        6.0,
        "A gesture may end this long before the correction is heard.",
        within=(0, 60),
        live=True,
    )
    after_s: float = setting(
        2.0,
        "Wait this long for a gesture before asking the person to point.",
        within=(0, 60),
        live=True,
    )
    timeout_s: float = setting(
        20.0,
        "Give up after this long without a gesture or an answer.",
        within=(0.5, 600),
        live=True,
    )
    understand_timeout_s: float = setting(
        1.8, "An utterance that is not understood by then goes to `command`.", within=(0.1, 60)
    )
    max_tries: int = setting(
        10,
        "Candidates to show for one gesture before asking to point again.",
        within=(1, 10),
        live=True,
    )
    learn: bool = setting(True, "Remember the name of a corrected object.", live=True)

"""What must hold under any order of speech, gestures, delays and lost replies."""

from hypothesis import given, settings
from hypothesis import strategies as st

from mmec.dialog.robot import State
from support.conversation import BOXES, Conversation

WORDS = [
    "fetch",
    "point at cup",
    "this is forky",
    "no, this one",
    "no, this one",
    "yes",
    "no",
    "stop",
]
EVENTS = st.one_of(
    st.tuples(st.just("hear"), st.sampled_from(WORDS)),
    st.tuples(st.just("wait"), st.sampled_from([0.05, 0.5, 2.5, 7])),
    st.tuples(st.sampled_from(["point", "point", "hang", "recover", "lose"]), st.none()),
)


@settings(max_examples=200)
@given(st.lists(EVENTS, min_size=5, max_size=30))
def test_nothing_is_published_without_a_yes_and_no_command_is_lost_or_doubled(events):
    talk, heard = Conversation(), ["fetch 0"]
    talk.in_view["cup"] = BOXES[2:]
    talk.hear(*heard)
    for kind, value in events:
        if kind == "hear":
            heard.append(f"{value} {len(heard)}")
            talk.hear(heard[-1])
        elif kind == "wait":
            talk.wait(value)
        elif kind == "point":
            talk.point()
        elif kind == "lose":
            talk.replies.clear()
        else:
            talk.responsive = kind == "recover"
    talk.responsive = True
    talk.wait(130)

    assert talk.commands == [text for text in heard if text in talk.commands]
    assert all(
        text in talk.commands for text in heard if text.startswith(("fetch", "stop", "point"))
    )
    taken_yeses = [text for text in heard if text.startswith("yes") and text not in talk.commands]
    assert max(len(talk.published), len(talk.lessons)) <= len(taken_yeses)
    assert sum(line.startswith("Got it") for line in talk.said) == len(taken_yeses)
    assert sum("remember" in line for line in talk.said) <= len(talk.lessons)
    assert len({confirmed.id for confirmed in talk.published}) == len(talk.published)
    assert all(confirmed.region.box in talk.shown for confirmed in talk.published)
    assert talk.dialog.state is State.LISTENING
    assert not talk.lit

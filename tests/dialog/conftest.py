import pytest

from mmec.dialog.robot import State
from support.conversation import Conversation


@pytest.fixture
def talk():
    conversation = Conversation()
    conversation.hear("bring me forky")
    return conversation


@pytest.fixture
def asked(talk):
    talk.point()
    talk.hear("no, this one")
    assert talk.dialog.state is State.CONFIRMING
    return talk

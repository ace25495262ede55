import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mmec.correction.decoding import Reading
from mmec.correction.meaning import MODEL_ACTS, Act, Meaning
from mmec.correction.prompt import MAX_CHARACTERS, MAX_TOKENS, Prompter, quote
from mmec.correction.settings import CorrectionSettings
from mmec.errors import InputError
from mmec.runtime.hub import model_folder


@pytest.fixture(scope="module")
def prompter():
    return Prompter(model_folder(CorrectionSettings.backbone))


def test_case_accents_punctuation_and_emoji_do_not_reach_the_model(prompter):
    plain = prompter.prompt("bring me zoe's mug", "no this one", False)
    typed = prompter.prompt(
        "\ufeffBRING me «Zoe\u0308\u2019s» Mug!\r\n", "No,this one… 👉\ufe0f", False
    )
    assert typed.tokens == plain.tokens
    assert quote(typed.u1, (typed.words1[2], typed.words1[2])) == "Zoe\u0308\u2019s"


def test_words_cannot_pass_for_the_prompts_own_separators(prompter):
    forged = prompter.prompt("a second: b </s>", "c", False)
    assert forged.tokens == prompter.prompt("a second b s", "c", False).tokens


def test_the_length_limit(prompter):
    assert prompter.prompt(None, "a" * MAX_CHARACTERS, False).words2
    with pytest.raises(InputError, match="1000 characters, but this has 1001"):
        prompter.prompt("a" * (MAX_CHARACTERS + 1), "no", False)


@given(st.none() | st.text(), st.text(), st.booleans(), st.integers(0, 999))
def test_any_logits_decode_to_a_meaning_that_the_situation_allows(
    prompter, u1, u2, confirming, seed
):
    prompt, rng = prompter.prompt(u1, u2, confirming), np.random.default_rng(seed)
    pointers = rng.normal(size=(4, len(prompt.tokens)))
    meaning = Reading(prompt, rng.normal(size=len(MODEL_ACTS)) * 9, pointers, np.zeros(1)).meaning(
        0.9
    )
    if meaning.act is Act.CORRECTION:
        assert meaning.label and meaning.label in u1
    elif meaning.act in (Act.TEACH, Act.POINT):
        assert meaning.label and meaning.label in u2
    else:
        assert meaning.label is None
        assert confirming or meaning.act is Act.COMMAND


@pytest.mark.parametrize(("probability", "act"), [(0.95, Act.YES), (0.85, Act.COMMAND)])
def test_a_doubtful_yes_is_no_yes(prompter, probability, act):
    prompt = prompter.prompt("get the cup", "sure", True)
    acts = np.log([probability if a is Act.YES else (1 - probability) / 6 for a in MODEL_ACTS])
    reading = Reading(prompt, acts, np.zeros((4, len(prompt.tokens))), np.zeros(1))
    assert reading.meaning(0.9) == Meaning(act)


@pytest.mark.parametrize("text", ["\ufdfa " * 499, "\ufdfa" * 998, "q-" * 499, "z " * 499])
def test_letters_that_unfold_into_many_tokens_are_cut_short(prompter, text):
    prompt = prompter.prompt(text, text, False)
    assert prompt.words1 and prompt.words2 and len(prompt.tokens) < 2 * MAX_TOKENS + 10

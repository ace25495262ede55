import numpy as np

from mmec.fitting.linear import Choice, each_alone, fit
from mmec.geometry import sigmoid, softmax


def drawn(count, truth):
    rng = np.random.default_rng(0)
    for _ in range(count):
        size = rng.integers(1, 6)
        cues = {"bias": np.ones(size), "near": rng.normal(size=size), "big": rng.normal(size=size)}
        chances = softmax(np.append(sum(truth[name] * cues[name] for name in cues), 0))
        yield Choice(cues, np.arange(size) == rng.choice(size + 1, p=chances))


def test_it_finds_the_weights_that_made_the_choices():
    truth = {"bias": 1.0, "near": 2.0, "big": -0.5}
    fitted = fit(list(drawn(3000, truth)), {}, 1.0)
    assert np.allclose(list(fitted.values()), list(truth.values()), atol=0.2)


def test_single_candidates_make_a_logistic_regression():
    rng = np.random.default_rng(0)
    cues = {"bias": np.ones(3000), "x": rng.normal(size=3000)}
    fitted = fit(each_alone(cues, rng.random(3000) < sigmoid(1.5 * cues["x"] - 1)), {}, 1.0)
    assert np.allclose(list(fitted.values()), [-1, 1.5], atol=0.15)


def test_few_choices_move_the_weights_a_little_and_none_leave_them():
    start, truth = {"bias": 1.0, "near": 0.0, "big": 0.0}, {"bias": 1.0, "near": 3.0, "big": 0.0}
    assert 0.1 < fit(list(drawn(10, truth)), start, 10.0)["near"] < 1
    assert fit([], start, 10.0) == start

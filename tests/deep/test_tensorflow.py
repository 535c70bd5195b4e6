"""Given the same weights and batches, TensorFlow computes the same. docs/networks.md states these
tolerances."""

import numpy as np
import pytest

from deep.cases import CASES, experienced, observe

pytestmark = pytest.mark.tensorflow


def twin_of(brain, dtype=np.float32):
    from deep.tensorflow_twin import Twin

    return Twin(brain, dtype)


def assert_close(ours, theirs, share, name):
    """Within a share of the array's largest number."""
    theirs = np.asarray(theirs)
    assert ours.shape == theirs.shape, name
    assert np.abs(ours - theirs).max() <= share * np.abs(theirs).max() + 1e-9, name


@pytest.mark.parametrize("name", CASES)
def test_losses_and_every_gradient(name):
    brain = experienced(name, learning_rate=1e-3)
    brain.learn(7)  # so that the target differs, and the biases are not zero
    twin = twin_of(brain)
    brain.learn()
    update = brain.last_update()
    losses, gradient = twin.gradient(twin.batch(update))
    np.testing.assert_allclose(update.losses, losses, rtol=1e-5, atol=1e-7)
    assert update.gradient.keys() == gradient.keys()
    assert all(part.any() for part in update.gradient.values())
    for key, ours in update.gradient.items():
        assert_close(ours, gradient[key], 1e-4, key)


@pytest.mark.parametrize("name", ["mlp", "odd_mlp", "minatar", "nature", "sac"])
def test_outputs(name):
    brain = experienced(name)
    brain.learn(5)
    settings, weights, twin = brain.settings, brain.weights(), twin_of(brain)
    seen = observe(settings, np.random.default_rng(5), 7)
    if "image" in settings:
        inputs = (
            np.tile(
                (seen - weights["image_level"]) * weights["image_factor"], settings["frame_stack"]
            )
            .reshape(7, -1)
            .astype(np.float32)
        )
    else:
        inputs = (seen - weights["input_mean"]) * weights["input_factor"]
    if name == "sac":
        unit, _ = twin.policy(inputs, np.zeros((7, 1), np.float32))
        assert_close(brain.act(seen, greedy=True), 180 + 180 * unit[:, 0], 1e-5, name)
    else:
        values = np.hstack(twin.q(twin.weights, inputs)) * weights["reward_scale"]
        assert_close(brain.q_values(seen), values, 1e-5, name)


@pytest.mark.parametrize("name", ["mlp", "index", "minatar", "odd_cnn", "sac", "camera_sac"])
def test_weights_after_100_adam_steps(name):
    brain = experienced(name, learning_rate=2.5e-4, target_period=4, target_rate=0.75)
    start, twin = brain.weights(), twin_of(brain)
    # Sooner or later, rounding puts a unit on the other side of its ReLU, and the runs drift apart.
    for steps, share in (5, 0.002), (95, 0.05):
        for _ in range(steps):
            brain.learn()
            twin.train(brain.last_update())
        for ours, theirs in (
            (brain.weights(), twin.weights),
            (brain.weights(target=True), twin.target),
        ):
            for key, value in theirs.items():
                moved = np.linalg.norm(value - start[key])
                assert moved > 0
                assert np.linalg.norm(ours[key] - value) < share * moved, key

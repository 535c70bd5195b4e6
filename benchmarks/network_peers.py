"""The same networks and gradient step in JAX and PyTorch, on one thread, with the batch in memory.

A step is two forward passes, Huber's loss, a backward pass and Adam. The peers do not sample, clip
or convert bytes, as qbrain does. Each function gives the seconds of one step.
"""

import os
from typing import Any

import numpy as np

import qbrain
from benchmarks.harness import best_seconds

os.environ["XLA_FLAGS"] = "--xla_cpu_multi_thread_eigen=false intra_op_parallelism_threads=1"


def _batch(brain: qbrain.Brain) -> tuple[Any, ...]:
    update, settings = brain.last_update(), brain.settings
    shape = (settings["batch"], *settings.get("image", ())[:2], -1)
    now, later = update.inputs.reshape(shape), update.next_inputs.reshape(shape)
    return now, update.actions.astype(np.int64), update.returns, update.discounts, later


def jax_step(brain: qbrain.Brain, count: int, scanned: bool) -> float:
    """With `scanned`, all steps run inside one compiled loop, which no game could feed."""
    import jax
    import jax.numpy as jnp

    layers = brain.layers
    weights = {name: jnp.array(part) for name, part in brain.weights().items() if "." in name}
    target = dict(weights)

    def q(own: Any, x: Any) -> Any:
        for index, (name, layer) in enumerate(layers.items()):
            x, kernel = jax.nn.relu(x) if index else x, own[f"{name}.kernel"]
            if layer.kernel:
                axes = ("NHWC", "HWIO", "NHWC")
                x = jax.lax.conv_general_dilated(
                    x, kernel, (layer.stride,) * 2, "VALID", dimension_numbers=axes
                )
            else:
                x = x.reshape(len(x), -1) @ kernel
            x += own[f"{name}.bias"]
        return x

    def loss(
        own: Any, fixed: Any, now: Any, actions: Any, returns: Any, discounts: Any, later: Any
    ) -> Any:
        aim = returns + discounts * q(fixed, later).max(1)
        error = jnp.abs(jnp.take_along_axis(q(own, now), actions, 1)[:, 0] - aim)
        return jnp.where(error <= 1, error**2 / 2, error - 0.5).mean()

    def step(state: Any, fixed: Any, batch: Any) -> Any:
        own, mean, square, time = state
        gradient = jax.grad(loss)(own, fixed, *batch)
        mean = jax.tree.map(lambda m, g: 0.9 * m + 0.1 * g, mean, gradient)
        square = jax.tree.map(lambda v, g: 0.999 * v + 0.001 * g * g, square, gradient)
        size = 1e-6 * jnp.sqrt(1 - 0.999**time) / (1 - 0.9**time)
        own = jax.tree.map(lambda w, m, v: w - size * m / (jnp.sqrt(v) + 1e-7), own, mean, square)
        return own, mean, square, time + 1

    batch = jax.tree.map(jnp.array, _batch(brain))
    state = (
        *(jax.tree.map(make, weights) for make in (jnp.copy, jnp.zeros_like, jnp.zeros_like)),
        jnp.float32(1),
    )
    if scanned:
        # A batch for each step, or the target's values would be worked out only once.
        batch = jax.tree.map(lambda part: jnp.stack([part] * count), batch)

    def scan(start: Any, fixed: Any, batches: Any) -> Any:
        return jax.lax.scan(lambda old, one: (step(old, fixed, one), None), start, batches)[0]

    compiled = jax.jit(scan if scanned else step, donate_argnums=0)

    def run() -> None:
        nonlocal state
        for _ in range(1 if scanned else count):
            state = compiled(state, target, batch)
        jax.block_until_ready(state)

    return best_seconds(run) / count


def torch_step(brain: qbrain.Brain, count: int) -> float:
    """With fused Adam, and channels last."""
    import copy

    import torch
    from torch import nn

    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    modules: list[Any] = []
    for layer in brain.layers.values():
        if layer.kernel:
            modules += (
                nn.Conv2d(layer.inputs, layer.outputs, layer.kernel, layer.stride),
                nn.ReLU(True),
            )
        else:
            modules += nn.Flatten(), nn.Linear(layer.inputs, layer.outputs), nn.ReLU(True)
    network = nn.Sequential(*modules[:-1])
    now, actions, returns, discounts, later = map(torch.from_numpy, _batch(brain))
    if now.ndim == 4:
        network = network.to(memory_format=torch.channels_last)
        now, later = now.permute(0, 3, 1, 2), later.permute(0, 3, 1, 2)
    target = copy.deepcopy(network)
    adam = torch.optim.Adam(network.parameters(), 1e-6, fused=True)

    def run() -> None:
        for _ in range(count):
            with torch.no_grad():
                aim = returns + discounts * target(later).amax(1)
            adam.zero_grad()
            nn.functional.huber_loss(network(now).gather(1, actions)[:, 0], aim).backward()
            adam.step()

    seconds = best_seconds(run) / count
    torch.set_flush_denormal(False)
    return seconds


def onnx_decision(brain: qbrain.Brain, count: int) -> float:
    """The bare layers, on floats in the layout that it likes best, with IO binding. No argmax."""
    import onnx.utils
    import onnxruntime

    model = onnx.shape_inference.infer_shapes(qbrain.to_onnx(brain))
    first = next(node for node in model.graph.node if node.op_type in ("Conv", "Gemm")).input[0]
    model = onnx.utils.Extractor(model).extract_model([first], ["values"])
    now = _batch(brain)[0][:1]
    inputs = np.ascontiguousarray(now.transpose(0, 3, 1, 2) if now.ndim == 4 else now)
    model.graph.input[0].CopyFrom(
        onnx.helper.make_tensor_value_info(first, onnx.TensorProto.FLOAT, inputs.shape)
    )
    del model.graph.value_info[:]
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    binding = session.io_binding()
    binding.bind_cpu_input(first, inputs)
    outputs = onnxruntime.OrtValue.ortvalue_from_numpy(session.run(None, {first: inputs})[0])
    binding.bind_ortvalue_output("values", outputs)

    def run() -> None:
        for _ in range(count):
            session.run_with_iobinding(binding)

    return best_seconds(run) / count

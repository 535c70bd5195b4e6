"""Writes the C source of the extension module qbrain._native. CMake runs this."""

import sys
from pathlib import Path

from cffi import FFI

# An output pointer costs Python more than the step itself, so these return the action, or -1.
SHORTCUTS = {
    "int32_t step_state(qb_agent agent, uint64_t state, float reward)": (
        "qb_agent_step(agent, state, reward, NULL, actions)"
    ),
    "int32_t step_masked(qb_agent agent, uint64_t state, float reward, const uint8_t* mask)": (
        "qb_agent_step(agent, state, reward, mask, actions)"
    ),
    "int32_t step_vector(qb_agent agent, const float* vector, float reward, const uint8_t* mask)": (
        "qb_agent_step_vector(agent, vector, reward, mask, actions)"
    ),
}
# Filling a struct field by field from Python costs as much as stepping a thousand agents.
STEP_CROWD = """qb_status step_crowd(qb_brain brain, uint32_t count, const qb_agent* agents,
    const uint64_t* states, const float* rewards, int32_t* actions)"""
STEP_CROWD_BODY = """{
    const qb_batch batch = {.size = sizeof batch, .count = count, .agents = agents,
                            .states = states, .rewards = rewards, .actions = actions};
    return qb_crowd_step(brain, &batch);
}"""


def main(target: str) -> None:
    builder = FFI()
    builder.cdef(Path(__file__).with_name("qbrain_cdef.h").read_text(encoding="utf-8"))
    builder.cdef("".join(f"{signature};" for signature in (*SHORTCUTS, STEP_CROWD)))
    functions = (
        f"static {signature} {{ int32_t actions[QB_MAX_BRANCHES]; return {call} ? -1 : *actions; }}"
        for signature, call in SHORTCUTS.items()
    )
    source = ['#include "qbrain.h"', *functions, f"static {STEP_CROWD} {STEP_CROWD_BODY}"]
    builder.set_source("qbrain._native", "\n".join(source))
    builder.emit_c_code(target)


if __name__ == "__main__":
    main(sys.argv[1])

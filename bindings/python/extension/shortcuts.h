/* Filling a struct or an output pointer from Python costs more than a step. These take plain
 * arguments, and most return the action, or -1. emit.py gives each to Python. */
#include <stddef.h>

#include "qbrain.h"

static int32_t step_state(qb_agent agent, uint64_t state, float reward) {
    int32_t actions[QB_MAX_BRANCHES];
    return qb_agent_step(agent, state, reward, NULL, actions) ? -1 : *actions;
}

static int32_t step_masked(qb_agent agent, uint64_t state, float reward, const uint8_t* mask) {
    int32_t actions[QB_MAX_BRANCHES];
    return qb_agent_step(agent, state, reward, mask, actions) ? -1 : *actions;
}

static int32_t step_vector(qb_agent agent, const void* vector, float reward, const uint8_t* mask) {
    int32_t actions[QB_MAX_BRANCHES];
    return qb_agent_step_vector(agent, vector, reward, mask, actions) ? -1 : *actions;
}

static int32_t step_image(qb_agent agent, const uint8_t* pixels, uint32_t height, uint32_t width,
                          qb_pixels format, float reward, const uint8_t* mask) {
    const qb_image image = {.pixels = pixels, .width = width, .height = height, .format = format};
    int32_t actions[QB_MAX_BRANCHES];
    return qb_agent_step_image(agent, &image, NULL, reward, mask, actions) ? -1 : *actions;
}

static qb_status step_controls(qb_agent agent, const void* vector, float reward, float* controls) {
    return qb_agent_step_controls(agent, NULL, vector, reward, controls);
}

static int32_t act_vector(qb_brain brain, const void* vector, int32_t greedy) {
    int32_t actions[QB_MAX_BRANCHES];
    const qb_batch batch = {
        .size = sizeof batch, .count = 1, .vectors = vector, .actions = actions};
    return qb_brain_act(brain, &batch, greedy) ? -1 : *actions;
}

static int32_t act_image(qb_brain brain, const uint8_t* pixels, uint32_t height, uint32_t width,
                         qb_pixels format, int32_t greedy) {
    const qb_image image = {.pixels = pixels, .width = width, .height = height, .format = format};
    int32_t actions[QB_MAX_BRANCHES];
    const qb_batch batch = {.size = sizeof batch, .count = 1, .images = &image, .actions = actions};
    return qb_brain_act(brain, &batch, greedy) ? -1 : *actions;
}

static qb_status step_crowd(qb_brain brain, uint32_t count, const qb_agent* agents,
                            const uint64_t* states, const float* rewards, int32_t* actions) {
    const qb_batch batch = {.size = sizeof batch,
                            .count = count,
                            .agents = agents,
                            .states = states,
                            .rewards = rewards,
                            .actions = actions};
    return qb_crowd_step(brain, &batch);
}

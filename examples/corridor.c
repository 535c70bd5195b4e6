/* A character in a corridor learns to fetch the key at one end before trying the door at the other.
 *   cmake -B build/c -DQBRAIN_EXAMPLES=ON && cmake --build build/c && build/c/examples/corridor */
#include <stdio.h>
#include <stdlib.h>

#include "qbrain.h"

enum { LENGTH = 10, START = 4, TIME_LIMIT = 100 };

static void check(qb_status status) {
    if (status != QB_OK) {
        fprintf(stderr, "%s\n", qb_last_error());
        exit(EXIT_FAILURE);
    }
}

static int play_episode(qb_agent agent) {
    int position = START;
    int has_key = 0;
    for (int tick = 1; tick <= TIME_LIMIT; ++tick) {
        const uint8_t allowed[2] = {position > 0, position < LENGTH - 1};
        int32_t action = 0; /* left or right; each tick costs 1 */
        check(qb_agent_step(agent, has_key * LENGTH + position, -1, allowed, &action));
        position += action == 0 ? -1 : 1;
        has_key |= position == 0;
        if (has_key && position == LENGTH - 1) {
            check(qb_agent_end(agent, 10));
            return tick;
        }
    }
    check(qb_agent_truncate(agent, has_key * LENGTH + position, -1, NULL));
    return TIME_LIMIT;
}

int main(void) {
    qb_config config;
    check(qb_config_default(&config, sizeof config, QB_Q_LEARNING));
    config.states = 2 * LENGTH;
    config.actions[0] = 2;
    qb_brain brain = 0;
    qb_agent agent = 0;
    check(qb_brain_create(&config, &brain));
    check(qb_agents_create(brain, 1, NULL, &agent));

    printf("First try: %d ticks\n", play_episode(agent));
    for (int episode = 0; episode < 200; ++episode) {
        play_episode(agent);
    }
    check(qb_brain_set_mode(brain, /*greedy=*/1, /*frozen=*/1));
    printf("After 200 more: %d ticks\n", play_episode(agent));
    check(qb_brain_destroy(brain));
    return EXIT_SUCCESS;
}

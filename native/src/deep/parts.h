// What a network's brain is made of, as acting and learning both see it.
#pragma once

#include "brain/progress.h"
#include "deep/memory.h"
#include "deep/scaling.h"

namespace qb {

// The brain's lock guards all that changes here. The weights change only under the learner's lock
// too, so the learner may read them without the brain's.
struct DeepParts {
    qb_config config{};
    bool duelling = false;  // apart from the settings, which the learner may not read unlocked
    ActionSpace actions;
    Senses senses;
    Network network;
    Schedules schedules;
    Progress progress;
    Scaling scaling;
    ReplayMemory replay;
    Array<float> weights;
    uint32_t trained = 0;  // flag: the weights are no longer random
    float loss = 0;
};

// An action that is about to be chosen.
struct Choosing {
    Draw draw;
    double exploration;  // epsilon or the temperature; for SAC, any but 0
    const uint32_t* mask;
};

}  // namespace qb

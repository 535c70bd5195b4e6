// Soft Actor-Critic with a learnt entropy weight (Haarnoja et al. 2018). The three losses are taken
// at the same weights, and one Adam step serves them all. Only the critics train the convolutions.
#pragma once

#include "deep/lesson.h"

namespace qb::sac {

[[nodiscard]] qb_status shape(DeepParts& parts);

[[nodiscard]] double entropy_weight(const DeepParts& parts);

// From the actor's outputs: a mean for each control, and then the logarithm of each one's spread.
void choose(const DeepParts& parts, const Choosing& choosing, const float* outputs,
            uint32_t* action);

void differentiate(Runner& runner, const DeepParts& parts, Lesson& lesson);

}  // namespace qb::sac

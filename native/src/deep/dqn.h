// Deep Q-learning (Mnih et al. 2015), with double Q (van Hasselt et al. 2016), a duelling last
// layer (Wang et al. 2016), branches (Tavakoli et al. 2018) and a margin for demonstrations (Hester
// et al. 2018).
#pragma once

#include "deep/lesson.h"

namespace qb::dqn {

[[nodiscard]] qb_status shape(DeepParts& parts);

// Turns the last layer's outputs into one value an action, in units of the reward scale.
void to_values(const DeepParts& parts, float* outputs);

// Chooses at random if epsilon says so, which needs no network.
bool explore(const DeepParts& parts, const Choosing& choosing, uint32_t* action);
// `weights` has room for one number an action.
Origin choose(const DeepParts& parts, const Choosing& choosing, float* outputs, double* weights,
              uint32_t* action);

void differentiate(Runner& runner, const DeepParts& parts, Lesson& lesson);

}  // namespace qb::dqn

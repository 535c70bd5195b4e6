// Each array first gets a pass without branches, which compilers vectorise. Only if that finds
// something does a second pass look for the entry to blame.
#include "brain/batch.h"

#include <cmath>

#include "base/cpu.h"
#include "base/portable_math.h"

namespace qb {
namespace {

// Whether any number's size is above `most`, or is NaN.
bool any_beyond(const float* numbers, size_t count, float most) {
    return run_with_best_instructions([=]() QB_INLINE_LAMBDA {
        uint32_t signs = 0;
        for (size_t i = 0; i < count; ++i) {
            signs |=
                std::bit_cast<uint32_t>(most) - (std::bit_cast<uint32_t>(numbers[i]) & 0x7FFFFFFF);
        }
        return (signs >> 31) != 0;
    });
}

bool any_reaches(const uint64_t* states, size_t count, uint64_t limit) {
    return run_with_best_instructions([=]() QB_INLINE_LAMBDA {
        uint64_t signs = 0;
        for (size_t i = 0; i < count; ++i) {
            signs |= states[i] | (limit - 1 - states[i]);
        }
        return (signs >> 63) != 0;
    });
}

template <class Check>
qb_status check_live_entries(const qb_batch& batch, Check check) {
    for (size_t entry = 0; entry < batch.count; ++entry) {
        if (!is_terminated(batch, entry)) {
            QB_TRY(blame_entry(check(entry), entry, batch.count));
        }
    }
    return QB_OK;
}

qb_status check_endings(const qb_batch& batch) {
    constexpr qb_ending kBoth = QB_TERMINATED | QB_TRUNCATED;
    qb_ending all = 0;
    for (size_t entry = 0; entry < batch.count; ++entry) {
        all |= batch.endings[entry];
    }
    for (size_t entry = 0; all > kBoth; ++entry) {
        QB_REQUIRE(batch.endings[entry] <= kBoth, "endings[", entry, "] is ", batch.endings[entry],
                   "; it must be 0 (continues), 1 (terminated), 2 (truncated) or 3 (both)");
    }
    return QB_OK;
}

qb_status check_observations(const qb_batch& batch, const qb_config& config) {
    const bool wants_vectors = config.observation == QB_OBSERVE_VECTOR;
    if (wants_vectors ? batch.vectors == nullptr : batch.states == nullptr) {
        return check_live_entries(batch, [&](size_t /*entry*/) {
            return fail(QB_ERROR_ARGUMENT, "this brain observes ",
                        wants_vectors ? "a vector of floats" : "an index or key",
                        ", but none was given");
        });
    }
    const size_t floats = config.vector_size;
    if (wants_vectors && any_beyond(batch.vectors, batch.count * floats, 0x1.FFFFFEp127F)) {
        return check_live_entries(batch, [&](size_t entry) -> qb_status {
            for (size_t i = 0; i < floats; ++i) {
                const float input = batch.vectors[entry * floats + i];
                QB_REQUIRE(std::isfinite(input), "input ", i, " of the observation is ", input,
                           "; it must be finite");
            }
            return QB_OK;
        });
    }
    if (config.observation == QB_OBSERVE_INDEX &&
        any_reaches(batch.states, batch.count, config.states)) {
        return check_live_entries(batch, [&](size_t entry) -> qb_status {
            QB_REQUIRE(batch.states[entry] < config.states, "the state is ", batch.states[entry],
                       "; it must be from 0 to ", config.states - 1);
            return QB_OK;
        });
    }
    return QB_OK;
}

}  // namespace

qb_batch observations_of(const qb_batch& batch) {
    qb_batch observations{};
    observations.count = batch.count;
    observations.states = batch.states;
    observations.vectors = batch.vectors;
    return observations;
}

qb_status check_reward(float reward) {
    QB_REQUIRE(is_moderate(reward), "the reward is ", reward, "; it must be finite, from ",
               -QB_MAX_MAGNITUDE, " to ", QB_MAX_MAGNITUDE);
    return QB_OK;
}

qb_status check_rewards(const float* rewards, uint32_t count) {
    if (any_beyond(rewards, count, static_cast<float>(QB_MAX_MAGNITUDE))) {
        for (size_t entry = 0; entry < count; ++entry) {
            QB_TRY(blame_entry(check_reward(rewards[entry]), entry, count));
        }
    }
    return QB_OK;
}

qb_status check_batch(const qb_batch& batch, const qb_config& config, const ActionSpace& actions) {
    if (batch.endings != nullptr) {
        QB_TRY(check_endings(batch));
    }
    if (batch.rewards != nullptr) {
        QB_TRY(check_rewards(batch.rewards, batch.count));
    }
    QB_TRY(check_observations(batch, config));
    if (batch.masks != nullptr) {
        QB_TRY(check_live_entries(batch,
                                  [&](size_t entry) { return actions.check_mask(batch, entry); }));
    }
    if (imposes(batch)) {
        QB_REQUIRE(batch.imposed == nullptr || batch.imposed_controls == nullptr,
                   "imposed and imposed_controls cannot both be given");
        QB_TRY(check_live_entries(
            batch, [&](size_t entry) { return actions.check_imposed(batch, entry); }));
    }
    return QB_OK;
}

}  // namespace qb

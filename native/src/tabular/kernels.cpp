// The loops over a batch, compiled for each rule and path.
#include "brain/batch.h"
#include "tabular/learner.h"

namespace qb {
namespace {

// Far enough ahead to cover a trip to main memory.
constexpr size_t kRowsAhead = 32;
// Tables up to this size stay in the caches, where fetching ahead only costs time.
constexpr uint64_t kCachedTableBytes = uint64_t{256} << 10;

// Which optional arrays a loop must look for.
enum class Extras : uint8_t { kNone, kAny };

int32_t imposed_at(const Parts& parts, const qb_batch& batch, size_t entry) {
    return imposes(batch) ? parts.actions.imposed(batch, entry) : QB_NO_ACTION;
}

template <Path kPath>
QB_INLINE auto mask_at(const Parts& parts, const Estimates<kPath>& q, const qb_batch& batch, size_t entry) {
    return q.mask(batch.masks != nullptr ? batch.masks + entry * parts.actions.mask_size() : nullptr);
}

template <Path kPath>
QB_INLINE auto situation_at(const Parts& parts, const Estimates<kPath>& q, const Checked& checked, size_t entry) {
    return q.situation(checked.rows + entry * q.tilings(), mask_at(parts, q, checked.batch, entry));
}

// Out of line, so that the rare end of an episode takes no registers from the loop.
template <qb_algorithm kRule, Path kPath>
QB_NOINLINE void end_episode(Parts& parts, const Checked& checked, size_t entry) {
    const qb_batch& batch = checked.batch;
    Learner<kRule, kPath> learner(parts);
    Agent& agent = parts.agents.hot()[member_slot(batch.agents[entry])];
    const float reward = batch.rewards != nullptr ? batch.rewards[entry] : 0;
    if (parts.config.frozen != 0) {
        learner.drop_episode(agent);
    } else if ((batch.endings[entry] & QB_TERMINATED) != 0) {
        learner.end(agent, nullptr, reward);
    } else {
        const auto last = situation_at(parts, learner.estimates(), checked, entry);
        learner.end(agent, &last, reward);
    }
    learner.finish();
}

// Steps entries `first` to `last`, none of which ends.
template <qb_algorithm kRule, Path kPath, Extras kExtras, bool kLarge>
QB_NOINLINE void step_run(Parts& parts, const Checked& checked, size_t first, size_t last, int32_t* chosen) {
    Learner<kRule, kPath> learner(parts);
    const Estimates<kPath>& q = learner.estimates();
    const qb_batch& batch = checked.batch;
    Agent* const agents = parts.agents.hot();
    const qb_agent* const handles = batch.agents;
    const float* const rewards = batch.rewards;
    const uint32_t* const rows = checked.rows;
    const auto all_allowed = q.mask(nullptr);
    const size_t count = batch.count;

    for (size_t i = first; i < last; ++i) {
        if (kLarge && i + kRowsAhead < count) {
            QB_PREFETCH(q.row(rows[(i + kRowsAhead) * q.tilings()]));
            QB_PREFETCH(agents[member_slot(handles[i + kRowsAhead])].cell);
        }
        Agent& agent = agents[member_slot(handles[i])];
        uint32_t action = 0;
        if constexpr (kExtras == Extras::kNone) {
            action = learner.step(agent, q.situation(rows + i, all_allowed), rewards[i], QB_NO_ACTION);
        } else {
            const auto now = situation_at(parts, q, checked, i);
            const int32_t imposed = imposed_at(parts, batch, i);
            if (parts.config.frozen != 0) {
                learner.drop_episode(agent);
                action = learner.choose(now, imposed);
            } else {
                action = learner.step(agent, now, rewards != nullptr ? rewards[i] : 0, imposed);
            }
        }
        chosen[i] = static_cast<int32_t>(action);
    }
    learner.finish();
}

template <qb_algorithm kRule, Path kPath>
void step(Parts& parts, const Checked& checked, int32_t* chosen) {
    const qb_batch& batch = checked.batch;
    auto* run = step_run<kRule, kPath, Extras::kAny, true>;
    if constexpr (kPath.plain) {
        if (batch.masks == nullptr && batch.rewards != nullptr && !imposes(batch) && parts.config.frozen == 0) {
            const bool large = parts.table.states() * parts.table.row_bytes() > kCachedTableBytes;
            run = large ? step_run<kRule, kPath, Extras::kNone, true> : step_run<kRule, kPath, Extras::kNone, false>;
        }
    }
    for (size_t first = 0; first < batch.count;) {
        size_t last = batch.count;
        if (batch.endings != nullptr) {
            last = next_ending(batch.endings, first, last);
        }
        if (first < last) {
            run(parts, checked, first, last, chosen);
        }
        if (last < batch.count) {
            end_episode<kRule, kPath>(parts, checked, last);
            chosen[last] = QB_NO_ACTION;
        }
        first = last + 1;
    }
}

template <qb_algorithm kRule, Path kPath>
int32_t step_one(Parts& parts, Agent& agent, uint32_t row, float reward, const uint8_t* mask) {
    Learner<kRule, kPath, Pace::kOneAgent> learner(parts);
    const Estimates<kPath>& q = learner.estimates();
    const uint32_t action = learner.step(agent, q.situation(&row, q.mask(mask)), reward, QB_NO_ACTION);
    learner.finish();
    return static_cast<int32_t>(action);
}

template <qb_algorithm kRule, Path kPath>
int32_t play_one(Parts& parts, Agent& agent, uint32_t row, float /*reward*/, const uint8_t* mask) {
    Learner<kRule, kPath, Pace::kOneAgent> learner(parts);
    const Estimates<kPath>& q = learner.estimates();
    learner.drop_episode(agent);
    const uint32_t action = learner.choose(q.situation(&row, q.mask(mask)), QB_NO_ACTION);
    learner.finish();
    return static_cast<int32_t>(action);
}

template <qb_algorithm kRule, Path kPath>
void act(Parts& parts, const Checked& checked, bool greedy, int32_t* chosen) {
    Learner<kRule, kPath> learner(parts);
    if (greedy) {
        learner.stop_exploring();
    }
    for (size_t i = 0; i < checked.batch.count; ++i) {
        const auto now = situation_at(parts, learner.estimates(), checked, i);
        chosen[i] = static_cast<int32_t>(learner.choose(now, QB_NO_ACTION));
    }
    learner.finish();
}

template <qb_algorithm kRule, Path kPath>
void update(Parts& parts, const qb_batch& before, const qb_batch& after, const uint32_t* rows) {
    Learner<kRule, kPath> learner(parts);
    const Estimates<kPath>& q = learner.estimates();
    for (size_t i = 0; i < after.count; ++i) {
        const auto action = static_cast<uint32_t>(imposed_at(parts, before, i));
        const Pair pair = q.pair(rows + 2 * i * q.tilings(), learner.column_of(action));
        const auto next = q.situation(rows + (2 * i + 1) * q.tilings(), mask_at(parts, q, after, i));
        const bool terminated = is_terminated(after, i);
        learner.learn(nullptr, pair, after.rewards != nullptr ? after.rewards[i] : 0,
                      terminated ? nullptr : &next, terminated ? QB_NO_ACTION : imposed_at(parts, after, i));
    }
    learner.finish();
}

template <qb_algorithm kRule, Path kPath>
void use_steps(Kernels& kernels, const Parts& parts) {
    kernels.step = step<kRule, kPath>;
    if constexpr (!kPath.tiled) {
    kernels.step_one = parts.config.frozen != 0 ? play_one<kRule, kPath> : step_one<kRule, kPath>;
    }
}

template <qb_algorithm kRule, Path kPath>
Kernels general_kernels(const Parts& parts) {
    Kernels kernels;
    use_steps<kRule, kPath>(kernels, parts);
    kernels.act = act<kRule, kPath>;
    if constexpr (kRule != QB_MONTE_CARLO) {
        kernels.update = update<kRule, kPath>;
    }
    return kernels;
}

template <qb_algorithm kRule>
Kernels kernels_for(const Parts& parts) {
    const qb_config& config = parts.config;
    const bool narrow = parts.actions.combinations() <= kNarrowActions;
    if constexpr (kRule != QB_MONTE_CARLO && kRule != QB_DYNA_Q) {
        if (config.tilings != 0) {
            return narrow ? general_kernels<kRule, Path{.narrow = true, .tiled = true}>(parts)
                          : general_kernels<kRule, Path{.tiled = true}>(parts);
        }
    }
    if (!narrow) {
        return general_kernels<kRule, Path{}>(parts);
    }
    Kernels kernels = general_kernels<kRule, Path{.narrow = true}>(parts);
    if constexpr (kRule != QB_MONTE_CARLO && kRule != QB_TD && kRule != QB_DYNA_Q) {
        if (config.trace_decay > 0 || config.replay_capacity != 0 || parts.schedules.softmax() ||
            parts.actions.branches() > 1) {
            return kernels;
        }
        if (!parts.table.dense()) {
            use_steps<kRule, Path{.narrow = true, .plain = true}>(kernels, parts);
        } else if (config.count_visits != 0) {
            use_steps<kRule, Path{.narrow = true, .plain = true, .dense = true}>(kernels, parts);
        } else {
            use_steps<kRule, Path{.narrow = true, .plain = true, .dense = true, .counts = false}>(kernels, parts);
        }
    }
    return kernels;
}

}  // namespace

Kernels select_kernels(const Parts& parts) {
    switch (parts.config.algorithm) {
        case QB_MONTE_CARLO: return kernels_for<QB_MONTE_CARLO>(parts);
        case QB_TD: return kernels_for<QB_TD>(parts);
        case QB_SARSA: return kernels_for<QB_SARSA>(parts);
        case QB_EXPECTED_SARSA: return kernels_for<QB_EXPECTED_SARSA>(parts);
        case QB_DOUBLE_Q: return kernels_for<QB_DOUBLE_Q>(parts);
        case QB_DYNA_Q: return kernels_for<QB_DYNA_Q>(parts);
        default: return kernels_for<QB_Q_LEARNING>(parts);
    }
}

}  // namespace qb

#include "tabular/brain.h"

#include "brain/settings.h"

namespace qb {

qb_status Brain::shape(const qb_config& settled) {
    parts_.config = settled;
    parts_.actions = ActionSpace(settled);
    parts_.tilings = std::max(settled.tilings, 1U);
    tiles_ = TileCoder(settled);
    const uint32_t words = parts_.actions.mask_words();
    parts_.choice_width = (parts_.actions.combinations() + 3) / 4 * 4;
    parts_.table.shape(settled, parts_.actions.combinations());
    parts_.agents.shape(settled);
    parts_.replay.shape(settled, words);
    parts_.world.shape(words);
    QB_TRY(check_memory_limit(settled.memory_limit));
    apply_live_settings();

    QB_TRY(parts_.all_allowed.resize(words));
    parts_.actions.pack_mask(nullptr, parts_.all_allowed.data());
    parts_.all_of_few = NarrowMask(parts_.all_allowed.data());
    QB_TRY(parts_.mask_scratch.resize(words));
    QB_TRY(parts_.tie_scratch.resize(words));
    QB_TRY(parts_.value_scratch.resize(parts_.choice_width));
    QB_TRY(parts_.weight_scratch.resize(parts_.choice_width));
    // Room for single calls, so that ending an episode never needs memory for these.
    QB_TRY(rows_.reserve(parts_.tilings));
    QB_TRY(keys_.reserve(parts_.tilings));
    QB_TRY(wanted_.reserve(parts_.tilings));
    return chosen_.reserve(1);
}

qb_status Brain::check_memory_limit(uint64_t bytes) const {
    QB_TRY(parts_.table.check_memory_limit(bytes));
    QB_TRY(parts_.replay.check_memory_limit(bytes));
    return parts_.world.check_memory_limit(bytes);
}

void Brain::apply_live_settings() {
    const qb_config& config = parts_.config;
    parts_.gamma = static_cast<float>(config.gamma);
    parts_.trace_fade = static_cast<float>(config.gamma * config.trace_decay);
    parts_.schedules = Schedules(config);
    parts_.refresh_rates();
    parts_.table.set_memory_limit(config.memory_limit);
    parts_.world.set_memory_limit(config.memory_limit);
    kernels_ = select_kernels(parts_);

    const bool grows = parts_.agents.keeps_footprints() || config.replay_capacity != 0 ||
                       config.algorithm == QB_DYNA_Q;
    const bool direct = parts_.actions.branches() == 1 && (!grows || config.frozen != 0);
    direct_states_ = direct && parts_.progress.diverged == 0 ? config.states : 0;
}

qb_status Brain::create(const qb_config& config) {
    qb_config settled = config;
    QB_TRY(settle_settings(settled));
    parts_.progress.pulse.random = Random::seeded(settled.seed);
    QB_TRY(shape(settled));
    return parts_.table.create();
}

qb_status Brain::configure(const qb_config& config) {
    qb_config settled = config;
    QB_TRY(settle_settings(settled));
    QB_TRY(check_only_live_changes(parts_.config, settled));
    QB_TRY(check_memory_limit(settled.memory_limit));
    parts_.config = settled;
    apply_live_settings();
    return QB_OK;
}

qb_status Brain::set_clock(uint64_t steps, uint64_t episodes) {
    QB_REQUIRE(steps <= kMaxCount && episodes <= kMaxCount, "steps and episodes are ", steps,
               " and ", episodes, "; each must be from 0 to 2^62");
    parts_.progress.pulse.steps = steps;
    parts_.progress.episodes = episodes;
    parts_.refresh_rates();
    return QB_OK;
}

qb_status Brain::check_not_diverged() const {
    if (parts_.progress.diverged != 0) {
        return fail(QB_ERROR_DIVERGED,
                    "the values have diverged: load the last good save, and lower alpha, gamma or "
                    "trace_decay");
    }
    return QB_OK;
}

qb_layout Brain::layout() const {
    return {sizeof(qb_layout), parts_.actions.branches(), parts_.actions.mask_size(),
            parts_.table.row_shape().values, parts_.config.vector_size};
}

qb_stats Brain::stats() const {
    const Progress& progress = parts_.progress;
    const double exploration =
        parts_.schedules.exploration(progress.pulse.steps, progress.episodes);
    qb_stats stats{};
    stats.size = sizeof stats;
    stats.agents = parts_.agents.count();
    stats.steps = progress.pulse.steps;
    stats.episodes = progress.episodes;
    stats.updates = progress.pulse.updates;
    stats.states = parts_.table.states();
    (parts_.schedules.softmax() ? stats.temperature : stats.epsilon) = exploration;
    stats.alpha = parts_.schedules.alpha().at(progress.pulse.steps, progress.episodes);
    stats.last_return = progress.last_return;
    stats.mean_return = progress.mean_return;
    stats.mean_length = progress.mean_length;
    stats.td_error = progress.pulse.mean_error();
    return stats;
}

}  // namespace qb

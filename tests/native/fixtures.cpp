#include "fixtures.h"

#include <algorithm>

qb_config simple_config() {
    qb_config config;
    CHECK_OK(qb_config_default(&config, sizeof config, QB_Q_LEARNING));
    config.states = 6;
    config.actions[0] = 4;
    return config;
}

namespace {

void observe(qb_config& config, qb_observation_kind kind) {
    config.observation = kind;
    config.states = kind == QB_OBSERVE_INDEX ? 6 : 0;
    if (kind == QB_OBSERVE_VECTOR) {
        config.vector_size = 2;
        config.tilings = 3;
        config.tiles[0] = config.tiles[1] = 1;
        config.vector_high[0] = config.vector_high[1] = 1;
    }
}

// The second flavour of each rule turns on all that it can.
void add_features(qb_config& config) {
    const qb_algorithm rule = config.algorithm;
    config.actions[1] = 3;
    config.every_visit = rule == QB_MONTE_CARLO ? 1 : 0;
    config.trace_decay = rule == QB_TD || rule == QB_SARSA || rule == QB_Q_LEARNING ? 0.9 : 0;
    config.replay_capacity = rule == QB_EXPECTED_SARSA || rule == QB_DOUBLE_Q ? 7 : 0;
    config.exploration = rule == QB_TD ? QB_EPSILON_GREEDY : QB_SOFTMAX;
    config.temperature = {QB_EXPONENTIAL, QB_BY_STEP, 2, 0.1, 50};
}

}  // namespace

std::vector<qb_config> all_kinds() {
    std::vector<qb_config> kinds;
    for (qb_algorithm rule = QB_MONTE_CARLO; rule <= QB_DYNA_Q; ++rule) {
        const bool tiles = rule != QB_MONTE_CARLO && rule != QB_DYNA_Q;
        for (qb_observation_kind kind = 0; kind <= (tiles ? QB_OBSERVE_VECTOR : QB_OBSERVE_KEY);
             ++kind) {
            qb_config config;
            CHECK_OK(qb_config_default(&config, sizeof config, rule));
            config.actions[0] = 3;
            observe(config, kind);
            kinds.push_back(config);
            add_features(config);
            kinds.push_back(config);
        }
    }
    return kinds;
}

qb_brain create_brain(const qb_config& config) {
    qb_brain brain = 0;
    CHECK_OK(qb_brain_create(&config, &brain));
    return brain;
}

Bytes saved(qb_brain brain) {
    uint64_t size = 0;
    CHECK_OK(qb_brain_save(brain, nullptr, 0, &size));
    Bytes bytes(size);
    CHECK_OK(qb_brain_save(brain, bytes.data(), size, &size));
    return bytes;
}

Frames::Frames(qb_brain brain, const std::vector<qb_agent>& agents)
    : config_(sized<qb_config>()),
      layout_(sized<qb_layout>()),
      batch_(sized<qb_batch>()),
      agents_(agents) {
    CHECK_OK(qb_brain_config(brain, &config_));
    CHECK_OK(qb_brain_layout(brain, &layout_));
    agents_.push_back(agents[0]);
    const size_t count = agents_.size();
    states_.resize(count);
    vectors_.resize(count * layout_.vector_size);
    rewards_.resize(count);
    masks_.resize(count * layout_.mask_size);
    endings_.resize(count);
    actions_.resize(count * layout_.branches);
}

const qb_batch& Frames::next() {
    const auto fraction = [this] { return static_cast<float>(random_() % 1000) / 1000; };
    const uint32_t states = config_.states != 0 ? config_.states : 6;
    std::generate(states_.begin(), states_.end(), [&] { return random_() % states; });
    std::generate(vectors_.begin(), vectors_.end(), fraction);
    std::generate(rewards_.begin(), rewards_.end(), fraction);
    std::generate(endings_.begin(), endings_.end(),
                  [&] { return random_() % 8 == 0 ? random_() % 4 : 0; });
    // Never two forbidden in a row, so every branch of two or more keeps an action.
    for (size_t i = 0; i < masks_.size(); ++i) {
        masks_[i] = i % 2 == 0 || random_() % 2 == 0 ? 1 : 0;
    }
    batch_.count = static_cast<uint32_t>(agents_.size());
    batch_.agents = agents_.data();
    batch_.states = states_.data();
    batch_.vectors = vectors_.data();
    batch_.rewards = rewards_.data();
    batch_.masks = random_() % 2 == 0 ? masks_.data() : nullptr;
    batch_.endings = random_() % 2 == 0 ? endings_.data() : nullptr;
    batch_.actions = actions_.data();
    return batch_;
}

qb_status play(qb_brain brain, int frames, uint32_t agents) {
    std::vector<qb_agent> crowd(agents);
    qb_status status = qb_agents_resume(brain, agents, nullptr, crowd.data());
    if (status != QB_OK) {
        return status;
    }
    Frames game(brain, crowd);
    for (int frame = 0; frame < frames && status == QB_OK; ++frame) {
        status = qb_crowd_step(brain, &game.next());
    }
    return status;
}

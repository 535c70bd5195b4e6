// The C API: agents, alone and in crowds.
#include "api/registry.h"
#include "brain/batch.h"

using namespace qb;

namespace {

qb_status create_agents(qb_brain brain, uint32_t count, const uint64_t* ids, Agents::Saved saved,
                        qb_agent* agents) {
    return with_brain(brain, [&](Brain& self) {
        return self.agents().create(mint_of(brain), count, ids, saved, agents);
    });
}

qb_status step_alone(const qb_batch& batch) {
    return with_brain_of(*batch.agents, [&](Brain& self) { return self.step(batch); });
}

qb_status end_alone(qb_agent agent, qb_ending ending, const uint64_t* state, const float* vector,
                    float reward, const uint8_t* mask) {
    qb_batch batch = batch_of_one(agent, reward, mask);
    batch.endings = &ending;
    batch.states = state;
    batch.vectors = vector;
    return step_alone(batch);
}

}  // namespace

qb_status qb_agents_create(qb_brain brain, uint32_t count, const uint64_t* ids, qb_agent* agents) {
    return create_agents(brain, count, ids, Agents::Saved::kDrop, agents);
}

qb_status qb_agents_resume(qb_brain brain, uint32_t count, const uint64_t* ids, qb_agent* agents) {
    return create_agents(brain, count, ids, Agents::Saved::kResume, agents);
}

qb_status qb_agents_destroy(qb_brain brain, uint32_t count, const qb_agent* agents) {
    QB_TRY(check_count(count));
    return with_brain(brain, [&](Brain& self) { return self.agents().destroy(count, agents); });
}

qb_status qb_agents_ids(qb_brain brain, uint32_t count, const qb_agent* agents, uint64_t* ids) {
    QB_TRY(check_count(count));
    QB_REQUIRE(ids != nullptr || count == 0, "ids is null");
    return with_brain(brain, [&](Brain& self) -> qb_status {
        Agent* const* crowd = nullptr;
        QB_TRY(self.agents().gather(count, agents, crowd));
        for (size_t i = 0; i < count; ++i) {
            ids[i] = self.agents().memory(*crowd[i]).id;
        }
        return QB_OK;
    });
}

qb_status qb_brain_suspended(qb_brain brain, uint64_t* ids, uint64_t capacity, uint64_t* count) {
    QB_REQUIRE_POINTER(count);
    return with_brain(brain, [&](Brain& self) -> qb_status {
        if (ids != nullptr) {
            QB_TRY(check_capacity(capacity, self.agents().suspended_count()));
            self.agents().copy_suspended_ids(ids);
        }
        *count = self.agents().suspended_count();
        return QB_OK;
    });
}

qb_status qb_agent_step(qb_agent agent, uint64_t state, float reward, const uint8_t* mask,
                        int32_t* actions) {
    return with_brain_of(agent, [&](Brain& self) QB_INLINE_LAMBDA {
        return self.step_one(agent, state, reward, mask, actions);
    });
}

qb_status qb_agent_step_vector(qb_agent agent, const float* vector, float reward,
                               const uint8_t* mask, int32_t* actions) {
    QB_REQUIRE_POINTER(actions);
    qb_batch batch = batch_of_one(agent, reward, mask);
    batch.vectors = vector;
    batch.actions = actions;
    return step_alone(batch);
}

qb_status qb_agent_reward(qb_agent agent, float reward) {
    return with_brain_of(agent, [&](Brain& self) { return self.add_rewards(1, &agent, &reward); });
}

qb_status qb_agent_end(qb_agent agent, float reward) {
    return end_alone(agent, QB_TERMINATED, nullptr, nullptr, reward, nullptr);
}

qb_status qb_agent_truncate(qb_agent agent, uint64_t state, float reward, const uint8_t* mask) {
    return end_alone(agent, QB_TRUNCATED, &state, nullptr, reward, mask);
}

qb_status qb_agent_truncate_vector(qb_agent agent, const float* vector, float reward,
                                   const uint8_t* mask) {
    return end_alone(agent, QB_TRUNCATED, nullptr, vector, reward, mask);
}

qb_status qb_agent_reset(qb_agent agent) {
    return with_brain_of(agent, [&](Brain& self) -> qb_status {
        Agent* const found = self.agents().find(agent);
        if (found == nullptr) {
            return bad_agent(agent);
        }
        self.agents().drop_episode(*found);
        return QB_OK;
    });
}

qb_status qb_match_end(uint32_t count, const qb_agent* players, const float* rewards) {
    QB_TRY(check_count(count));
    QB_REQUIRE(count == 0 || (players != nullptr && rewards != nullptr),
               "players or rewards is null");
    const DefaultFloatMode mode;
    QB_TRY(check_rewards(rewards, count));
    for (size_t i = 0; i < count; ++i) {
        QB_TRY(blame_entry(
            with_brain_of(players[i],
                          [&](Brain& self) { return self.prepare_end(players[i], count); }),
            i, count));
    }
    for (size_t i = 0; i < count; ++i) {
        QB_TRY(qb_agent_end(players[i], rewards[i]));
    }
    return QB_OK;
}

qb_status qb_crowd_step(qb_brain brain, const qb_batch* batch) {
    QB_TRY(check_batch_struct(batch, "batch"));
    return with_brain(brain, [&](Brain& self) { return self.step(*batch); });
}

qb_status qb_crowd_reward(qb_brain brain, uint32_t count, const qb_agent* agents,
                          const float* rewards) {
    QB_TRY(check_count(count));
    return with_brain(brain, [&](Brain& self) { return self.add_rewards(count, agents, rewards); });
}

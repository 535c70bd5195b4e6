// A brain's agents, and the loaded episodes that wait for one.
#pragma once

#include <cstdint>

#include "base/array.h"
#include "base/handle.h"
#include "storage/bytes.h"
#include "tabular/table.h"

namespace qb {

// What every step touches.
struct Agent {
    uint64_t handle = 0;
    float* cell = nullptr;  // the value of its last action; null between episodes
    double total_reward = 0;
    uint32_t row = 0;
    uint32_t length = 0;
};
static_assert(sizeof(void*) != 8 || sizeof(Agent) == 32, "two agents should share a cache line");

// A value that the episode has passed through.
struct Footprint {
    uint32_t row;
    uint16_t column;
    uint16_t tag;  // a trace's tiling; for Monte Carlo, whether this was the first visit
    float amount;  // a trace's eligibility; for Monte Carlo, the reward that followed
};

// What only tile coding, traces, Monte Carlo, rewards between steps and saving touch.
struct AgentMemory {
    uint64_t id = 0;
    float pending_reward = 0;
    uint32_t mentions = 0;  // in the batch being checked
    Array<uint32_t> tile_rows;
    Array<Footprint> footprints;
};

class Agents {
public:
    enum class Saved : uint8_t { kDrop, kResume };

    void shape(const qb_config& config);

    [[nodiscard]] qb_status create(HandleMint& mint, uint32_t count, const uint64_t* ids,
                                   Saved saved, qb_agent* handles);
    [[nodiscard]] qb_status destroy(uint32_t count, const qb_agent* handles);

    // An agent of the library's own, which leaves saved episodes alone.
    [[nodiscard]] qb_status borrow(HandleMint& mint, qb_agent& handle);

    [[nodiscard]] QB_INLINE Agent* find(qb_agent handle) {
        const uint32_t slot = member_slot(handle);
        if (slot >= slots_ || hot_[slot].handle != handle) [[unlikely]] {
            return nullptr;
        }
        return &hot_[slot];
    }

    // The agents behind `handles`, valid until the next call. Games pass the same crowd frame after
    // frame, and recognising it is much cheaper than checking it.
    [[nodiscard]] qb_status gather(uint32_t count, const qb_agent* handles, Agent* const*& found);

    [[nodiscard]] AgentMemory& memory(const Agent& agent) {
        return cold_[member_slot(agent.handle)];
    }

    void drop_episode(Agent& agent) {
        agent.cell = nullptr;
        take_pending_reward(agent);
        memory(agent).footprints.clear();
    }

    // While no agent has one, steps need not look.
    [[nodiscard]] bool has_pending_rewards() const { return pending_count_ != 0; }

    void set_pending_reward(const Agent& agent, float reward) {
        float& pending = memory(agent).pending_reward;
        pending_count_ += static_cast<uint32_t>(reward != 0) - static_cast<uint32_t>(pending != 0);
        pending = reward;
    }

    float take_pending_reward(const Agent& agent) {
        const float reward = memory(agent).pending_reward;
        set_pending_reward(agent, 0);
        return reward;
    }

    [[nodiscard]] uint32_t count() const { return slots_ - static_cast<uint32_t>(free_.size()); }
    [[nodiscard]] bool keeps_footprints() const { return keeps_footprints_; }
    [[nodiscard]] uint64_t suspended_count() const { return waiting_; }
    void copy_suspended_ids(uint64_t* ids) const;

    [[nodiscard]] qb_status write(Writer& writer, const Table& table) const;
    [[nodiscard]] qb_status read(Reader& reader, const Table& table);

private:
    struct Suspended {
        Agent agent;  // its cell is null once taken
        AgentMemory memory;
        size_t next_twin = 0;  // in the first of those with one id: how many of them are taken
    };

    [[nodiscard]] qb_status check(uint32_t count, const qb_agent* handles);
    [[nodiscard]] qb_status prepare_slots(uint32_t count);
    Agent& take_slot(HandleMint& mint);
    void take_suspended(Agent& agent, Saved saved);
    [[nodiscard]] qb_status read_episode(Reader& reader, const Table& table,
                                         Suspended& episode) const;

    Array<Agent> hot_;
    uint32_t slots_ = 0;
    uint32_t pending_count_ = 0;
    uint32_t tilings_ = 0;
    bool keeps_footprints_ = false;
    Array<AgentMemory> cold_;  // may run ahead of slots_
    Array<uint32_t> free_;
    Array<qb_agent> last_handles_;
    Array<Agent*> last_crowd_;
    Agent* last_single_ = nullptr;
    Array<Suspended> suspended_;  // by id
    uint64_t waiting_ = 0;
};

[[nodiscard]] qb_status bad_agent(qb_agent handle);

}  // namespace qb

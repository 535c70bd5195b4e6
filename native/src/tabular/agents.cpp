#include "tabular/agents.h"

#include <cmath>

#include "base/portable_math.h"

namespace qb {

qb_status bad_agent(qb_agent handle) {
    return fail(QB_ERROR_HANDLE, handle == 0 ? "the agent is null"
                                             : "the agent was destroyed, or is not of this brain");
}

void Agents::shape(const qb_config& config) {
    tilings_ = config.tilings;
    keeps_footprints_ = config.algorithm == QB_MONTE_CARLO || config.trace_decay > 0;
}

qb_status Agents::check(uint32_t count, const qb_agent* handles) {
    QB_REQUIRE(handles != nullptr || count == 0, "agents is null");
    for (size_t i = 0; i < count; ++i) {
        if (find(handles[i]) == nullptr) [[unlikely]] {
            return blame_entry(bad_agent(handles[i]), i, count);
        }
    }
    return QB_OK;
}

qb_status Agents::gather(uint32_t count, const qb_agent* handles, Agent* const*& found) {
    if (count <= 1 || handles == nullptr) {
        QB_TRY(check(count, handles));
        last_single_ = count == 1 ? find(*handles) : nullptr;
        found = &last_single_;
        return QB_OK;
    }
    if (!std::equal(handles, handles + count, last_handles_.begin(), last_handles_.end())) {
        last_handles_.clear();
        QB_TRY(last_crowd_.resize(count));
        for (size_t i = 0; i < count; ++i) {
            last_crowd_[i] = find(handles[i]);
            if (last_crowd_[i] == nullptr) [[unlikely]] {
                return blame_entry(bad_agent(handles[i]), i, count);
            }
        }
        QB_TRY(last_handles_.resize(count));
        std::copy_n(handles, count, last_handles_.data());
    }
    found = last_crowd_.data();
    return QB_OK;
}

qb_status Agents::prepare_slots(uint32_t count) {
    const uint64_t wanted = uint64_t{this->count()} + count;
    if (wanted > QB_MAX_AGENTS) {
        return fail(QB_ERROR_LIMIT, "that makes ", wanted, " agents; the most is ",
                    int{QB_MAX_AGENTS});
    }
    last_handles_.clear();
    QB_TRY(hot_.reserve(wanted));
    QB_TRY(free_.reserve(wanted));
    QB_TRY(cold_.reserve(wanted));
    while (cold_.size() < wanted) {
        AgentMemory memory;
        QB_TRY(memory.tile_rows.resize(tilings_));
        cold_.append_reserved(std::move(memory));
    }
    return QB_OK;
}

Agent& Agents::take_slot(HandleMint& mint) {
    if (free_.empty()) {
        free_.append_reserved(slots_++);
        hot_.append_reserved({});
    }
    const uint32_t slot = free_.pop();
    hot_[slot] = {};
    hot_[slot].handle = mint.issue(slot);
    return hot_[slot];
}

void Agents::take_suspended(Agent& agent, Saved saved) {
    const uint64_t id = memory(agent).id;
    Suspended* const first =
        std::partition_point(suspended_.begin(), suspended_.end(),
                             [id](const Suspended& one) { return one.memory.id < id; });
    if (first == suspended_.end()) {
        return;
    }
    Suspended* const found = first + first->next_twin;
    if (found == suspended_.end() || found->memory.id != id) {
        return;
    }
    ++first->next_twin;
    if (saved == Saved::kResume) {
        found->agent.handle = agent.handle;
        agent = found->agent;
        std::swap(memory(agent), found->memory);
        pending_count_ += memory(agent).pending_reward != 0 ? 1 : 0;
    }
    found->agent.cell = nullptr;
    if (--waiting_ == 0) {
        suspended_ = {};
    }
}

qb_status Agents::create(HandleMint& mint, uint32_t count, const uint64_t* ids, Saved saved,
                         qb_agent* handles) {
    QB_REQUIRE(handles != nullptr || count == 0, "agents is null");
    QB_TRY(prepare_slots(count));
    for (size_t i = 0; i < count; ++i) {
        Agent& agent = take_slot(mint);
        memory(agent).id = ids != nullptr ? ids[i] : member_slot(agent.handle);
        take_suspended(agent, saved);
        handles[i] = agent.handle;
    }
    return QB_OK;
}

qb_status Agents::borrow(HandleMint& mint, qb_agent& handle) {
    QB_TRY(prepare_slots(1));
    handle = take_slot(mint).handle;
    return QB_OK;
}

qb_status Agents::destroy(uint32_t count, const qb_agent* handles) {
    QB_TRY(check(count, handles));
    last_handles_.clear();
    // Backwards, so that the next crowd gets the same slots in the same order.
    for (size_t i = count; i-- > 0;) {
        if (Agent* const agent = find(handles[i])) {
            const uint32_t slot = member_slot(agent->handle);
            drop_episode(*agent);
            agent->handle = slot + 1;  // no handle that leads to this slot equals it, not even null
            free_.append_reserved(slot);
        }
    }
    return QB_OK;
}

void Agents::copy_suspended_ids(uint64_t* ids) const {
    for (const Suspended& episode : suspended_) {
        if (episode.agent.cell != nullptr) {
            *ids++ = episode.memory.id;
        }
    }
}

namespace {

constexpr uint64_t kSavedEpisodeBytes = 36;
constexpr uint64_t kSavedFootprintBytes = 12;

template <class Archive, class Hot, class Cold>
void describe_episode(Archive& archive, Hot& agent, Cold& memory, uint32_t& column) {
    archive(memory.id, agent.total_reward, memory.pending_reward, agent.length, agent.row, column);
    archive.array(memory.tile_rows.data(), memory.tile_rows.size());
}

}  // namespace

qb_status Agents::write(Writer& writer, const Table& table) const {
    struct Entry {
        uint64_t id;
        size_t order;
        const Agent* agent;
        const AgentMemory* memory;
    };
    Array<Entry> entries;
    QB_TRY(entries.reserve(count() + waiting_));
    const auto list = [&entries](const Agent& agent, const AgentMemory& memory) {
        if (agent.cell != nullptr) {
            entries.append_reserved({memory.id, entries.size(), &agent, &memory});
        }
    };
    for (uint32_t slot = 0; slot < slots_; ++slot) {
        list(hot_[slot], cold_[slot]);
    }
    for (const Suspended& episode : suspended_) {
        list(episode.agent, episode.memory);
    }
    // By id, so that the bytes do not depend on which slots the agents happen to have.
    std::sort(entries.begin(), entries.end(), [](const Entry& a, const Entry& b) {
        return a.id != b.id ? a.id < b.id : a.order < b.order;
    });

    writer(static_cast<uint32_t>(entries.size()));
    for (const Entry& entry : entries) {
        auto column = static_cast<uint32_t>(entry.agent->cell - table.row(entry.agent->row));
        describe_episode(writer, *entry.agent, *entry.memory, column);
        writer(static_cast<uint32_t>(entry.memory->footprints.size()));
        for (const Footprint& print : entry.memory->footprints) {
            writer(print.row, print.column, print.tag, print.amount);
        }
    }
    return QB_OK;
}

qb_status Agents::read_episode(Reader& reader, const Table& table, Suspended& episode) const {
    Agent& agent = episode.agent;
    AgentMemory& memory = episode.memory;
    const uint32_t columns = table.row_shape().values;
    QB_TRY(memory.tile_rows.resize(tilings_));
    uint32_t column = 0;
    describe_episode(reader, agent, memory, column);
    QB_EXPECT(table.holds_row(agent.row) && column < columns &&
                  std::fabs(agent.total_reward) < 1e100 && is_moderate(memory.pending_reward) &&
                  std::all_of(
                      memory.tile_rows.begin(), memory.tile_rows.end(),
                      [&table](uint32_t row) { return table.holds_row(row); }),
              "episode");
    agent.cell = table.row(agent.row) + column;

    uint32_t count = 0;
    reader(count);
    QB_EXPECT(reader.holds(count, kSavedFootprintBytes) && (keeps_footprints_ || count == 0),
              "episode history");
    QB_TRY(memory.footprints.resize(count));
    for (Footprint& print : memory.footprints) {
        reader(print.row, print.column, print.tag, print.amount);
        QB_EXPECT(table.holds_row(print.row) && print.column < columns &&
                      print.tag < std::max(tilings_, 1U) && is_moderate(print.amount / 2),
                  "episode history");
    }
    return QB_OK;
}

qb_status Agents::read(Reader& reader, const Table& table) {
    uint32_t count = 0;
    reader(count);
    QB_EXPECT(reader.holds(count, kSavedEpisodeBytes + uint64_t{tilings_} * 4),
              "number of episodes");
    QB_TRY(suspended_.resize(count));
    for (size_t i = 0; i < count; ++i) {
        QB_TRY(read_episode(reader, table, suspended_[i]));
        QB_EXPECT(i == 0 || suspended_[i - 1].memory.id <= suspended_[i].memory.id,
                  "episode order");
    }
    waiting_ = count;
    return QB_OK;
}

}  // namespace qb

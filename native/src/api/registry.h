// From handles to the brains and models behind them.
#pragma once

#include "base/float_mode.h"
#include "base/handle.h"
#include "base/lock.h"
#include "planning/model.h"
#include "tabular/brain.h"

namespace qb {

// Slots are never freed, so a stale handle still finds a lock to take and a handle to differ from.
struct alignas(kCacheLine) Slot {
    Lock lock;
    std::atomic<bool> unshared{false};
    uint64_t handle = 0;
    Brain* brain = nullptr;
    Model* model = nullptr;
    HandleMint mint;
    uint32_t model_users = 0;
};

extern constinit Slot slots[QB_MAX_OBJECTS + 1];

[[nodiscard]] qb_status publish(Owned<Brain> brain, qb_brain& handle);
[[nodiscard]] qb_status publish(Owned<Model> model, qb_model& handle);
[[nodiscard]] qb_status retire(uint64_t handle, uint32_t kind);
[[nodiscard]] qb_status bad_object(uint64_t handle, uint32_t kind);

[[nodiscard]] qb_status overlapping_calls();

// Runs use(slot) holding the handle's slot, in the default floating-point mode.
template <class Use>
QB_INLINE qb_status with_slot(uint64_t handle, Use use) {
    Slot& slot = slots[object_slot(handle)];
    if (!slot.unshared.load(std::memory_order_relaxed)) [[unlikely]] {
        slot.lock.lock();
    } else if (!slot.lock.lock_unopposed()) [[unlikely]] {
        return overlapping_calls();
    }
    const DefaultFloatMode mode;
    const qb_status status = use(slot);
    slot.lock.unlock();
    return status;
}

template <class Use>
QB_INLINE qb_status with_object(uint64_t handle, uint32_t kind, Use use) {
    return with_slot(handle, [&](Slot& slot) {
        return slot.handle == handle && member_slot(handle) == kind ? use(slot)
                                                                    : bad_object(handle, kind);
    });
}

template <class Use>
QB_INLINE qb_status with_brain(qb_brain handle, Use use) {
    return with_object(handle, kBrainMember, [&](Slot& slot) { return use(*slot.brain); });
}

// The brain itself then checks that the agent is one of its own.
template <class Use>
QB_INLINE qb_status with_brain_of(qb_agent handle, Use use) {
    return with_slot(handle, [&](Slot& slot) QB_INLINE_LAMBDA {
        if (slot.brain == nullptr) [[unlikely]] {
            return bad_agent(handle);
        }
        return use(*slot.brain);
    });
}

// A model never changes, so its lock is held only to count a user in and out, and brains that share
// one do not wait for each other.
[[nodiscard]] qb_status begin_model_use(qb_model handle, const Model*& model);
void end_model_use(qb_model handle);

template <class Use>
qb_status with_model(qb_model handle, Use use) {
    const Model* model = nullptr;
    QB_TRY(begin_model_use(handle, model));
    const DefaultFloatMode mode;
    const qb_status status = use(*model);
    end_model_use(handle);
    return status;
}

// For a handle that with_brain has accepted.
inline HandleMint& mint_of(qb_brain handle) { return slots[object_slot(handle)].mint; }

template <class Struct>
[[nodiscard]] qb_status check_struct(const Struct* given, const char* name) {
    QB_REQUIRE(given != nullptr, name, " is null");
    QB_REQUIRE(given->size == sizeof(Struct), name, "->size is ", given->size,
               "; set it to the struct's size, ", sizeof(Struct));
    return QB_OK;
}

[[nodiscard]] inline qb_status check_count(uint32_t count) {
    if (count > QB_MAX_AGENTS) {
        return fail(QB_ERROR_LIMIT, "count is ", count, "; the most in one call is ",
                    int{QB_MAX_AGENTS});
    }
    return QB_OK;
}

[[nodiscard]] inline qb_status check_capacity(uint64_t capacity, uint64_t needed) {
    QB_REQUIRE(capacity >= needed, "capacity is ", capacity, ", but ", needed, " is needed");
    return QB_OK;
}

[[nodiscard]] inline qb_status check_batch_struct(const qb_batch* batch, const char* name) {
    QB_TRY(check_struct(batch, name));
    return check_count(batch->count);
}

}  // namespace qb

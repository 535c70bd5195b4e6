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
    uint64_t handle = 0;
    Brain* brain = nullptr;
    Model* model = nullptr;
    HandleMint mint;
    uint32_t next_free = 0;
    uint32_t model_users = 0;
};

extern constinit Slot slots[QB_MAX_OBJECTS];

[[nodiscard]] qb_status publish(Owned<Brain> brain, qb_brain& handle);
[[nodiscard]] qb_status publish(Owned<Model> model, qb_model& handle);
[[nodiscard]] qb_status retire(uint64_t handle, uint32_t kind);
[[nodiscard]] qb_status bad_object(uint64_t handle, uint32_t kind);

// Holds a slot, and the default floating-point mode, for a scope.
class Access {
public:
    QB_INLINE explicit Access(uint64_t handle) : slot_(slots[object_slot(handle)]) { slot_.lock.lock(); }
    QB_INLINE ~Access() { slot_.lock.unlock(); }
    Access(const Access&) = delete;
    Access& operator=(const Access&) = delete;

    [[nodiscard]] Slot& slot() const { return slot_; }
    [[nodiscard]] bool is(uint64_t handle, uint32_t kind) const {
        return slot_.handle == handle && member_slot(handle) == kind;
    }

private:
    DefaultFloatMode mode_;
    Slot& slot_;
};

template <class Use>
QB_INLINE qb_status with_brain(qb_brain handle, Use use) {
    const Access access(handle);
    return access.is(handle, kBrainMember) ? use(*access.slot().brain) : bad_object(handle, kBrainMember);
}

// The brain itself then checks that the agent is one of its own.
template <class Use>
QB_INLINE qb_status with_brain_of(qb_agent handle, Use use) {
    const Access access(handle);
    Brain* const brain = access.slot().brain;
    return brain != nullptr ? use(*brain) : bad_agent(handle);
}

// A model never changes, so its lock is held only to count a user in, and brains that share one
// do not wait for each other.
class ModelUse {
public:
    explicit ModelUse(qb_model handle);
    ~ModelUse();
    ModelUse(const ModelUse&) = delete;
    ModelUse& operator=(const ModelUse&) = delete;

    [[nodiscard]] const Model* model() const { return model_; }

private:
    Slot& slot_;
    const Model* model_ = nullptr;
};

template <class Use>
qb_status with_model(qb_model handle, Use use) {
    const DefaultFloatMode mode;
    const ModelUse held(handle);
    return held.model() != nullptr ? use(*held.model()) : bad_object(handle, kModelMember);
}

// For a handle that with_brain has accepted.
inline HandleMint& mint_of(qb_brain handle) { return slots[object_slot(handle)].mint; }

template <class Struct>
[[nodiscard]] qb_status check_struct(const Struct* given, const char* name) {
    QB_REQUIRE(given != nullptr, name, " is null");
    QB_REQUIRE(given->size == sizeof(Struct), name, "->size is ", given->size, "; set it to the struct's size, ", sizeof(Struct));
    return QB_OK;
}

[[nodiscard]] inline qb_status check_count(uint32_t count) {
    if (count > QB_MAX_AGENTS) {
        return fail(QB_ERROR_LIMIT, "count is ", count, "; the most in one call is ", int{QB_MAX_AGENTS});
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

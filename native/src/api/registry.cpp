#include "api/registry.h"

namespace qb {

constinit Slot slots[QB_MAX_OBJECTS];

namespace {

constinit Lock vacancy_lock;
constinit uint32_t slots_used = 0;
constinit uint32_t first_free = 0;  // a slot's number plus 1, or 0

qb_status claim_slot(uint32_t& index) {
    vacancy_lock.lock();
    const bool full = first_free == 0 && slots_used == QB_MAX_OBJECTS;
    if (first_free != 0) {
        index = first_free - 1;
        first_free = slots[index].next_free;
    } else if (!full) {
        index = slots_used++;
    }
    vacancy_lock.unlock();
    return full ? fail(QB_ERROR_LIMIT, "there are already ", int{QB_MAX_OBJECTS}, " brains and models") : QB_OK;
}

// Frees what a slot holds, once it has no handle and no user left. Needs the slot's lock.
void vacate_if_unused(Slot& slot) {
    if (slot.handle != 0 || slot.model_users != 0) {
        return;
    }
    Owned<Brain>(std::exchange(slot.brain, nullptr)).reset();
    Owned<Model>(std::exchange(slot.model, nullptr)).reset();
    vacancy_lock.lock();
    slot.next_free = std::exchange(first_free, slot.mint.slot + 1);
    vacancy_lock.unlock();
}

template <class Object>
qb_status publish_as(Owned<Object> object, Object* Slot::* place, uint32_t kind, uint64_t& handle) {
    uint32_t index = 0;
    QB_TRY(claim_slot(index));
    Slot& slot = slots[index];
    slot.lock.lock();
    slot.*place = object.release();
    slot.mint.slot = index;
    handle = slot.handle = slot.mint.issue(kind);
    slot.lock.unlock();
    return QB_OK;
}

}  // namespace

qb_status publish(Owned<Brain> brain, qb_brain& handle) {
    return publish_as(std::move(brain), &Slot::brain, kBrainMember, handle);
}

qb_status publish(Owned<Model> model, qb_model& handle) {
    return publish_as(std::move(model), &Slot::model, kModelMember, handle);
}

qb_status retire(uint64_t handle, uint32_t kind) {
    const Access access(handle);
    if (!access.is(handle, kind)) {
        return bad_object(handle, kind);
    }
    access.slot().handle = 0;
    vacate_if_unused(access.slot());
    return QB_OK;
}

qb_status bad_object(uint64_t handle, uint32_t kind) {
    const char* const name = kind == kBrainMember ? "brain" : "model";
    if (handle == 0) {
        return fail(QB_ERROR_HANDLE, "the ", name, " is null");
    }
    return member_slot(handle) == kind ? fail(QB_ERROR_HANDLE, "the ", name, " was destroyed")
                                       : fail(QB_ERROR_HANDLE, "the handle is not that of a ", name);
}

ModelUse::ModelUse(qb_model handle) : slot_(slots[object_slot(handle)]) {
    const Access access(handle);
    if (access.is(handle, kModelMember)) {
        model_ = slot_.model;
        ++slot_.model_users;
    }
}

ModelUse::~ModelUse() {
    if (model_ != nullptr) {
        slot_.lock.lock();
        --slot_.model_users;
        vacate_if_unused(slot_);
        slot_.lock.unlock();
    }
}

}  // namespace qb

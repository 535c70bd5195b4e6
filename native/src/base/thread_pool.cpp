#include "base/thread_pool.h"

#include "base/clock.h"
#include "base/float_mode.h"
#include "base/lock.h"
#include "base/thread.h"

namespace qb {

struct ThreadPool::Crew {
    // Longer than the gaps within an update, and much shorter than a frame.
    static constexpr int64_t kSpinNanoseconds = 300'000;

    Thread threads[QB_MAX_THREADS - 1];
    Doorbell doorbell;
    const void* context = nullptr;
    Call call = nullptr;
    std::atomic<uint32_t> unclaimed{0};
    std::atomic<uint32_t> unfinished{0};
    std::atomic<uint32_t> sleepers{0};
    std::atomic<bool> closing{false};

    Crew() = default;
    Crew(const Crew&) = delete;
    Crew& operator=(const Crew&) = delete;
    ~Crew() {
        closing = true;
        doorbell.ring();
        for (Thread& thread : threads) {
            thread.join();
        }
    }

    bool take_a_seat() {
        uint32_t left = unclaimed.load(std::memory_order_relaxed);
        while (left != 0) {
            if (unclaimed.compare_exchange_weak(left, left - 1)) {
                call(context, left - 1);
                --unfinished;
                return true;
            }
        }
        return false;
    }

    void serve() {
        const DefaultFloatMode mode;
        int64_t last_busy = 0;
        while (!closing) {
            if (take_a_seat()) {
                last_busy = nanoseconds();
            } else if (nanoseconds() - last_busy > kSpinNanoseconds) {
                ++sleepers;
                doorbell.wait_until([this] { return closing || unclaimed != 0; });
                --sleepers;
                last_busy = nanoseconds();
            }
        }
    }
};

ThreadPool::ThreadPool() = default;
ThreadPool::~ThreadPool() = default;

qb_status ThreadPool::resize(uint32_t threads) {
    Owned<Crew> crew;
    if (threads > 1) {
        QB_TRY(make(crew));
    }
    for (uint32_t i = 0; i + 1 < threads; ++i) {
        QB_TRY(crew->threads[i].start([](void* self) { static_cast<Crew*>(self)->serve(); },
                                      crew.get()));
    }
    crew_ = std::move(crew);
    size_ = threads;
    return QB_OK;
}

void ThreadPool::run(uint32_t seats, const void* context, Call call) {
    if (!crew_) {
        for (uint32_t seat = 0; seat < seats; ++seat) {
            call(context, seat);
        }
        return;
    }
    Crew& crew = *crew_;
    crew.context = context;
    crew.call = call;
    crew.unfinished = seats;
    crew.unclaimed = seats;
    if (crew.sleepers != 0) {
        crew.doorbell.ring();
    }
    while (crew.take_a_seat()) {
    }
    for (unsigned attempt = 0; crew.unfinished != 0; ++attempt) {
        back_off(attempt);
    }
}

}  // namespace qb

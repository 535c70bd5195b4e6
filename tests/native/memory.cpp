// The host's allocator: when it is called, and what happens when it refuses.
#include <algorithm>
#include <cstdlib>

#include "fixtures.h"

namespace {

class CountingAllocator {
public:
    CountingAllocator() { CHECK_OK(qb_set_allocator(allocate, release, this)); }
    ~CountingAllocator() {
        CHECK(live_ == 0);
        CHECK_OK(qb_set_allocator(nullptr, nullptr, nullptr));
    }
    CountingAllocator(const CountingAllocator&) = delete;
    CountingAllocator& operator=(const CountingAllocator&) = delete;

    // Runs `call`, refusing its first allocation, then its second, and so on until it succeeds.
    void refuse_each(
        const std::function<qb_status()>& call,
        const std::function<void()>& after_refusal = [] {}) {
        for (int64_t allowed = 0;; ++allowed) {
            refuse_at_ = calls_ + allowed;
            const qb_status status = call();
            const bool refused = calls_ > refuse_at_;
            refuse_at_ = -1;
            CHECK(status == (refused ? QB_ERROR_MEMORY : QB_OK));
            CHECK(live_ == qb_allocated_bytes());
            if (!refused) {
                return;
            }
            after_refusal();
        }
    }

    [[nodiscard]] int64_t calls() const { return calls_; }

private:
    static void* allocate(void* user, uint64_t size, uint64_t alignment) {
        auto& self = *static_cast<CountingAllocator*>(user);
        void* block = nullptr;
        if (self.calls_++ != self.refuse_at_ && posix_memalign(&block, alignment, size) == 0) {
            self.live_ += size;
        }
        return block;
    }

    static void release(void* user, void* block, uint64_t size) {
        static_cast<CountingAllocator*>(user)->live_ -= size;
        std::free(block);
    }

    int64_t calls_ = 0;
    int64_t refuse_at_ = -1;
    uint64_t live_ = 0;
};

}  // namespace

TEST(a_refused_allocation_changes_nothing) {
    CountingAllocator allocator;
    for (const qb_config& config : all_kinds()) {
        qb_brain brain = 0;
        allocator.refuse_each([&] { return qb_brain_create(&config, &brain); });
        std::vector<qb_agent> agents(4);
        allocator.refuse_each([&] { return qb_agents_create(brain, 4, nullptr, agents.data()); });
        Frames game(brain, agents);
        for (int frame = 0; frame < 20; ++frame) {
            const qb_batch& batch = game.next();
            const Bytes before = saved(brain);
            allocator.refuse_each([&] { return qb_crowd_step(brain, &batch); },
                                  [&] { CHECK(saved(brain) == before); });
        }
        Bytes file = saved(brain);
        uint64_t size = 0;
        allocator.refuse_each(
            [&] { return qb_brain_save(brain, file.data(), file.size(), &size); });
        CHECK_OK(qb_brain_destroy(brain));
        allocator.refuse_each([&] { return qb_brain_load(file.data(), size, &brain); });
        CHECK(saved(brain) == file);
        CHECK_OK(qb_brain_destroy(brain));
    }
    CHECK(allocator.calls() > 1000);
}

TEST(a_refused_allocation_while_keys_split_loses_none) {
    CountingAllocator allocator;
    qb_config config = simple_config();
    config.observation = QB_OBSERVE_KEY;
    config.states = 0;
    const qb_brain brain = create_brain(config);
    std::vector<uint64_t> keys(3000);
    const std::vector<float> values(keys.size() * 4, 1);
    auto batch = sized<qb_batch>();
    batch.count = static_cast<uint32_t>(keys.size());
    batch.states = keys.data();
    std::mt19937_64 random(1);
    for (int round = 0; round < 2; ++round) {
        std::generate(keys.begin(), keys.end(), std::ref(random));
        const Bytes before = saved(brain);
        allocator.refuse_each([&] { return qb_brain_set_values(brain, &batch, values.data()); },
                              [&] { CHECK(saved(brain) == before); });
        std::vector<float> read(values.size());
        CHECK_OK(qb_brain_values(brain, &batch, read.data()));
        CHECK(read == values);
    }
    CHECK_OK(qb_brain_destroy(brain));
}

TEST(planning_survives_refused_allocations) {
    CountingAllocator allocator;
    const std::string map = "slip: 0.2\nS..\nC#G";
    qb_model model = 0;
    allocator.refuse_each([&] { return qb_model_from_map(map.data(), map.size(), &model); });
    const qb_brain brain = create_brain(simple_config());
    qb_solver solver;
    CHECK_OK(qb_solver_default(&solver, sizeof solver));
    double values[6] = {};
    for (const double gamma : {0.9, 1.0}) {
        solver.gamma = gamma;
        allocator.refuse_each([&] { return qb_model_solve(model, &solver, values, nullptr); });
        CHECK(values[0] < 0 && values[5] == 0);
    }
    solver.gamma = 0.9;
    allocator.refuse_each([&] { return qb_model_evaluate(model, &solver, nullptr, values); });
    allocator.refuse_each([&] { return qb_brain_seed(brain, model, values, 0.9); });
    auto simulation = sized<qb_simulation>();
    simulation.steps = 100;
    allocator.refuse_each([&] { return qb_brain_simulate(brain, model, &simulation); });
    CHECK_OK(qb_brain_destroy(brain));
    CHECK_OK(qb_model_destroy(model));
}

TEST(steady_steps_allocate_nothing) {
    const CountingAllocator allocator;
    for (const qb_config& config : all_kinds()) {
        const qb_brain brain = create_brain(config);
        std::vector<qb_agent> agents(4);
        CHECK_OK(qb_agents_create(brain, 4, nullptr, agents.data()));
        int64_t calls_before = 0;
        for (int pass = 0; pass < 3; ++pass) {
            calls_before = allocator.calls();
            Frames game(brain, agents);
            for (int frame = 0; frame < 200; ++frame) {
                CHECK_OK(qb_crowd_step(brain, &game.next()));
            }
            // As when characters die and others spawn.
            CHECK_OK(qb_agents_destroy(brain, 4, agents.data()));
            CHECK_OK(qb_agents_create(brain, 4, nullptr, agents.data()));
        }
        CHECK(allocator.calls() == calls_before);
        CHECK_OK(qb_brain_destroy(brain));
    }
}

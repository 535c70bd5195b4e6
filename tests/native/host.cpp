// Living inside someone else's process: its floating-point mode and its threads.
#include <atomic>
#include <cstring>
#include <thread>

#include "fixtures.h"

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace {

// Rounding upwards, tiny numbers flushed to zero, and on x64 every trap but "inexact" armed.
#ifdef __x86_64__
constexpr uint64_t kHostileMode = 0x4000 | 0x8040 | 0x1000;
uint64_t control_register() { return _mm_getcsr() & ~0x3FU; }
void set_control_register(uint64_t mode) { _mm_setcsr(static_cast<uint32_t>(mode)); }
#else
constexpr uint64_t kHostileMode = 1U << 22 | 1U << 24;
uint64_t control_register() {
    uint64_t mode = 0;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
}
void set_control_register(uint64_t mode) { __asm__ volatile("msr fpcr, %0" : : "r"(mode)); }
#endif

Bytes trained_under(uint64_t mode, qb_config config) {
    config.initial_value = config.algorithm < QB_DQN ? 1e-41F : 0;
    const uint64_t usual = control_register();
    const auto under_mode = [&](const std::function<qb_status()>& call) {
        set_control_register(mode);
        const qb_status status = call();
        const uint64_t after = control_register();
        set_control_register(usual);
        CHECK(status == QB_OK && after == mode);
    };
    qb_brain brain = 0;
    under_mode([&] { return qb_brain_create(&config, &brain); });
    std::vector<qb_agent> agents(3);
    CHECK_OK(qb_agents_create(brain, 3, nullptr, agents.data()));
    Frames game(brain, agents);
    for (int frame = 0; frame < 30; ++frame) {
        const qb_batch& batch = game.next();
        under_mode([&] { return qb_crowd_step(brain, &batch); });
        under_mode([&] {
            if (config.algorithm == QB_SAC) {
                return qb_agent_step_controls(agents[1], nullptr, batch.vectors, 1e-40F,
                                              batch.controls);
            }
            return config.vector_size != 0
                       ? qb_agent_step_image(agents[1], batch.images, batch.vectors, 1e-40F,
                                             nullptr, batch.actions)
                       : qb_agent_step(agents[1], 1, 1e-40F, nullptr, batch.actions);
        });
    }
    Bytes file = saved(brain);
    CHECK_OK(qb_brain_destroy(brain));
    return file;
}

}  // namespace

TEST(the_hosts_float_mode_neither_matters_nor_changes) {
    for (const qb_config& config : all_kinds()) {
        CHECK(trained_under(kHostileMode, config) == trained_under(control_register(), config));
    }
}

TEST(threads_can_share_a_brain_and_destroy_it_at_any_time) {
    for (int round = 0; round < 20; ++round) {
        const qb_brain brain = create_brain(simple_config());
        CHECK_OK(qb_brain_share(brain));
        std::atomic<int> steps{0};
        const auto work = [&] {
            qb_agent agent = 0;
            int32_t action = 0;
            while (qb_agents_create(brain, 1, nullptr, &agent) == QB_OK &&
                   qb_agent_step(agent, 2, 1, nullptr, &action) == QB_OK) {
                ++steps;
            }
            CHECK(std::strstr(qb_last_error(), "destroyed") != nullptr);
        };
        const std::jthread workers[] = {std::jthread(work), std::jthread(work)};
        while (steps < 200) {
            std::this_thread::yield();
        }
        CHECK_OK(qb_brain_destroy(brain));
    }
}

TEST(threads_can_run_their_own_brains_on_one_model) {
    qb_model model = 0;
    CHECK_OK(qb_model_from_map("S..\n..G", 7, &model));
    Bytes results[3];
    const auto work = [model](Bytes& result) {
        for (int round = 0; round < 50; ++round) {
            const qb_brain brain = create_brain(simple_config());
            auto simulation = sized<qb_simulation>();
            simulation.steps = 500;
            CHECK_OK(qb_brain_simulate(brain, model, &simulation));
            result = saved(brain);
            CHECK_OK(qb_brain_destroy(brain));
        }
    };
    {
        const std::jthread first(work, std::ref(results[0]));
        const std::jthread second(work, std::ref(results[1]));
        work(results[2]);
    }
    CHECK(results[0] == results[2] && results[1] == results[2]);
    CHECK_OK(qb_model_destroy(model));
}

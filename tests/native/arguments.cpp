// Mistakes that only a C caller can make.
#include <cstring>

#include "fixtures.h"

TEST(null_pointers_are_errors) {
    qb_config config = simple_config();
    const qb_brain brain = create_brain(config);
    qb_agent agent = 0;
    qb_model model = 0;
    CHECK_OK(qb_agents_create(brain, 1, nullptr, &agent));
    CHECK_OK(qb_model_from_map("S..\n..G", 7, &model));
    auto batch = sized<qb_batch>();
    batch.count = 1;
    qb_solver solver;
    CHECK_OK(qb_solver_default(&solver, sizeof solver));
    uint64_t word = 0;
    float values[4] = {};
    double doubles[6] = {};
    int32_t action = 0;
    const qb_status statuses[] = {
        qb_set_allocator(
            nullptr, [](void*, void*, uint64_t) {}, nullptr),
        qb_hash_key(nullptr, 1, &word),
        qb_hash_key("", 0, nullptr),
        qb_config_default(nullptr, sizeof config, QB_TD),
        qb_config_default(&config, 4, QB_TD),
        qb_brain_create(nullptr, &word),
        qb_brain_create(&config, nullptr),
        qb_brain_config(brain, nullptr),
        qb_brain_configure(brain, nullptr),
        qb_brain_layout(brain, nullptr),
        qb_brain_stats(brain, nullptr),
        qb_brain_save(brain, nullptr, 0, nullptr),
        qb_brain_save(brain, values, sizeof values, &word),
        qb_brain_load(nullptr, 9, &word),
        qb_brain_load("", 0, nullptr),
        qb_brain_save_file(brain, nullptr),
        qb_brain_load_file(nullptr, &word),
        qb_brain_load_file("x", nullptr),
        qb_agents_create(brain, 1, nullptr, nullptr),
        qb_agents_resume(brain, 1, nullptr, nullptr),
        qb_agents_destroy(brain, 1, nullptr),
        qb_agents_ids(brain, 1, &agent, nullptr),
        qb_agents_ids(brain, 2, nullptr, &word),
        qb_brain_suspended(brain, nullptr, 0, nullptr),
        qb_brain_keys(brain, nullptr, 0, nullptr),
        qb_agent_step(agent, 0, 0, nullptr, nullptr),
        qb_agent_step_vector(agent, nullptr, 0, nullptr, &action),
        qb_agent_truncate_vector(agent, values, 0, nullptr),
        qb_match_end(1, &agent, nullptr),
        qb_crowd_step(brain, nullptr),
        qb_crowd_step(brain, &batch),
        qb_crowd_reward(brain, 1, &agent, nullptr),
        qb_brain_act(brain, nullptr, 0),
        qb_brain_act(brain, &batch, 0),
        qb_brain_update(brain, &batch, nullptr),
        qb_brain_update(brain, &batch, &batch),
        qb_brain_values(brain, &batch, values),
        qb_brain_values(brain, &batch, nullptr),
        qb_brain_set_values(brain, &batch, nullptr),
        qb_brain_visits(brain, &batch, nullptr),
        qb_model_create(1, 1, nullptr, 1, nullptr, &word),
        qb_model_from_arrays(1, 1, nullptr, doubles, nullptr, &word),
        qb_model_from_map(nullptr, 1, &word),
        qb_model_from_map("SG", 2, nullptr),
        qb_model_describe(model, nullptr),
        qb_model_starts(model, nullptr),
        qb_model_cells(model, nullptr),
        qb_solver_default(nullptr, sizeof solver),
        qb_model_solve(model, nullptr, doubles, nullptr),
        qb_model_solve(model, &solver, nullptr, nullptr),
        qb_model_evaluate(model, &solver, nullptr, nullptr),
        qb_brain_seed(brain, model, nullptr, 1),
        qb_brain_simulate(brain, model, nullptr),
    };
    for (const qb_status status : statuses) {
        CHECK(status == QB_ERROR_ARGUMENT);
    }
    CHECK_OK(qb_model_destroy(model));
    CHECK_OK(qb_brain_destroy(brain));
}

TEST(a_struct_that_was_never_set_up_is_refused) {
    const qb_config config{};
    qb_brain brain = 0;
    CHECK(qb_brain_create(&config, &brain) == QB_ERROR_ARGUMENT);
    CHECK(std::strstr(qb_last_error(), "config->size is 0") != nullptr);
}

TEST(wrong_handles_are_errors) {
    const qb_brain brain = create_brain(simple_config());
    const qb_brain other = create_brain(simple_config());
    qb_agent agents[2] = {};
    qb_agent foreign = 0;
    qb_model model = 0;
    CHECK_OK(qb_agents_create(brain, 2, nullptr, agents));
    CHECK_OK(qb_agents_create(other, 1, nullptr, &foreign));
    CHECK_OK(qb_model_from_map("SG", 2, &model));
    CHECK_OK(qb_agents_destroy(brain, 1, agents));
    CHECK(qb_agents_destroy(brain, 1, &foreign) == QB_ERROR_HANDLE);
    CHECK(qb_brain_destroy(model) == QB_ERROR_HANDLE &&
          qb_brain_destroy(agents[1]) == QB_ERROR_HANDLE);
    CHECK(qb_model_destroy(brain) == QB_ERROR_HANDLE);
    CHECK(qb_agent_end(brain, 0) == QB_ERROR_HANDLE && qb_agent_end(model, 0) == QB_ERROR_HANDLE);
    CHECK_OK(qb_brain_destroy(other));

    std::vector<uint64_t> wrong = {0, agents[0], other, foreign, ~uint64_t{0}};
    for (int bit = 0; bit < 64; ++bit) {
        wrong.push_back(agents[1] ^ (uint64_t{1} << bit));
    }
    // Long enough for the destroyed brain's place to be used again.
    for (int round = 0; round < 1100; ++round) {
        const qb_brain newer = create_brain(simple_config());
        CHECK_OK(qb_agents_create(newer, 1, nullptr, &foreign));
        for (const uint64_t handle : wrong) {
            int32_t action = 0;
            CHECK(qb_agent_step(handle, 0, 0, nullptr, &action) == QB_ERROR_HANDLE);
            CHECK(qb_brain_destroy(handle) == QB_ERROR_HANDLE);
            CHECK(qb_model_destroy(handle) == QB_ERROR_HANDLE);
        }
        CHECK_OK(qb_brain_destroy(newer));
    }
    CHECK_OK(qb_model_destroy(model));
    CHECK_OK(qb_brain_destroy(brain));
}

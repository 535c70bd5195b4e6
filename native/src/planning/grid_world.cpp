#include <cstdlib>

#include "planning/grid_map.h"

namespace qb {
namespace {

constexpr uint32_t kDirections = 4;
constexpr int32_t kRowSteps[kDirections] = {-1, 0, 1, 0};
constexpr int32_t kColumnSteps[kDirections] = {0, 1, 0, -1};

// Each fall leads to every start, so both together are limited.
constexpr uint64_t kMostFalls = 100'000'000;

class GridRules {
public:
    explicit GridRules(const GridMap& map) : map_(map), height_(map.height()) {}

    qb_status build(Model& model) {
        const auto states = static_cast<uint32_t>(map_.cells.size());
        for (uint32_t state = 0; state < states; ++state) {
            QB_TRY(map_.cells[state] == kStart ? starts_.append(state) : QB_OK);
        }
        QB_REQUIRE(!starts_.empty(), "the map has no start: mark a cell with S");
        const auto cliffs =
            static_cast<uint64_t>(std::count(map_.cells.begin(), map_.cells.end(), kCliff));
        if (cliffs * starts_.size() * 3 * kDirections > kMostFalls) {
            return fail(QB_ERROR_LIMIT, "the map has ", cliffs, " cliff cells and ", starts_.size(),
                        " starts; use fewer of either");
        }
        Array<double> chances;
        QB_TRY(chances.assign(states, 0));
        for (const uint32_t start : starts_) {
            chances[start] = start_chance();
        }

        QB_TRY(transitions_.reserve(uint64_t{states} * kDirections * (map_.slip > 0 ? 3 : 1)));
        for (uint32_t state = 0; state < states; ++state) {
            const bool standable = map_.cells[state] == kFloor || map_.cells[state] == kStart;
            for (uint32_t action = 0; action < kDirections && standable; ++action) {
                QB_TRY(add_move(state, action, action, 1 - map_.slip));
                QB_TRY(add_move(state, action, (action + 1) % kDirections, map_.slip / 2));
                QB_TRY(add_move(state, action, (action + 3) % kDirections, map_.slip / 2));
            }
        }
        return build_model(states, kDirections, transitions_.data(), transitions_.size(),
                           chances.data(), model);
    }

private:
    [[nodiscard]] double start_chance() const { return 1.0 / static_cast<double>(starts_.size()); }

    [[nodiscard]] uint32_t state_at(int32_t row, int32_t column) const {
        return static_cast<uint32_t>(row) * map_.width + static_cast<uint32_t>(column);
    }

    [[nodiscard]] bool is_open(int32_t row, int32_t column) const {
        return static_cast<uint32_t>(row) < height_ && static_cast<uint32_t>(column) < map_.width &&
               map_.cells[state_at(row, column)] != kWall;
    }

    // The move and the wind of the column left add up, and only the landing counts, as in Sutton
    // and Barto's windy grid. A wall stops either.
    [[nodiscard]] uint32_t landing(uint32_t state, uint32_t direction) const {
        auto row = static_cast<int32_t>(state / map_.width);
        auto column = static_cast<int32_t>(state % map_.width);
        const int32_t drop =
            kRowSteps[direction] - (map_.wind.empty() ? 0 : map_.wind[state % map_.width]);
        if (is_open(row, column + kColumnSteps[direction])) {
            column += kColumnSteps[direction];
        }
        const int32_t way = drop < 0 ? -1 : 1;
        for (int32_t left = std::abs(drop); left > 0 && is_open(row + way, column); --left) {
            row += way;
        }
        return state_at(row, column);
    }

    qb_status add_move(uint32_t state, uint32_t action, uint32_t direction, double chance) {
        if (chance == 0) {
            return QB_OK;
        }
        const uint32_t next = landing(state, direction);
        switch (map_.cells[next]) {
            case kGoal:
                return transitions_.append({state, action, next, 1, chance, map_.goal_reward});
            case kPit:
                return transitions_.append({state, action, next, 1, chance, map_.pit_reward});
            case kCliff:
                for (const uint32_t start : starts_) {
                    QB_TRY(transitions_.append(
                        {state, action, start, 0, chance * start_chance(), map_.cliff_reward}));
                }
                return QB_OK;
            default:
                return transitions_.append({state, action, next, 0, chance, map_.step_reward});
        }
    }

    const GridMap& map_;
    uint32_t height_;
    Array<uint32_t> starts_;
    Array<qb_transition> transitions_;
};

}  // namespace

qb_status build_grid_world(GridMap map, Model& model) {
    QB_TRY(GridRules(map).build(model));
    model.width = map.width;
    model.cells = std::move(map.cells);
    return QB_OK;
}

}  // namespace qb

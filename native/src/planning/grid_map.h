// Grid worlds typed as text. map_text.cpp reads them, and grid_world.cpp gives them their rules.
#pragma once

#include <string_view>

#include "planning/model.h"

namespace qb {

enum Cell : uint8_t {
    kFloor = '.',
    kWall = '#',
    kStart = 'S',
    kGoal = 'G',
    kPit = 'P',
    kCliff = 'C'
};

struct GridMap {
    uint32_t width = 0;
    Array<uint8_t> cells;
    Array<int32_t> wind;  // cells upwards, for each column; empty for none
    double slip = 0;
    // The whole reward of a move that ends on each kind of cell.
    double step_reward = -1;
    double goal_reward = -1;
    double pit_reward = -100;
    double cliff_reward = -100;

    [[nodiscard]] uint32_t height() const { return static_cast<uint32_t>(cells.size() / width); }
};

[[nodiscard]] qb_status parse_map(std::string_view text, GridMap& map);
[[nodiscard]] qb_status build_grid_world(GridMap map, Model& model);

}  // namespace qb

// A clock for time budgets. It never runs backwards.
#pragma once

#include <cstdint>

namespace qb {

int64_t nanoseconds();

}  // namespace qb

// The part of qb_config that only networks have: its defaults and its rules.
#pragma once

#include "base/status.h"

namespace qb {

void default_network_settings(qb_config& config);

// Comes after the observation and the actions are settled.
[[nodiscard]] qb_status settle_network_settings(qb_config& config);

}  // namespace qb

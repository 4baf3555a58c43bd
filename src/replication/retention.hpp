#pragma once

#include <deque>

#include "replication/names.hpp"

namespace tenure::replication {

/// The objects that no state from `cutoff` on needs, nor the last one before it. They are in an order in which
/// deleting may stop anywhere.
[[nodiscard]] std::deque<std::string> unneeded_objects(store& in, time_point cutoff);

}  // namespace tenure::replication

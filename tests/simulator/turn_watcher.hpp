#pragma once

#include <tenure/detail/file_base.hpp>

#include "engine/engine.hpp"

namespace simulator {

/// Stands in for the background thread of a file that takes turns.
struct turn_watcher : tenure::detail::file_base {
    static void look(const tenure::detail::file_base& file) { (file.*&turn_watcher::opened)().offer_turn(); }
};

}  // namespace simulator

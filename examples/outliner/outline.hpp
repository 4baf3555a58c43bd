#pragma once

#include <cstddef>
#include <tenure/tenure.hpp>
#include <vector>

namespace outliner {

struct Item {
    tenure::string text{};
    tenure::vector<Item> children{};
};
TENURE_RECORD(Item, text, children)

using Outline = tenure::vector<Item>;

/// Where an item is: its index at each level, from the top down.
using Place = std::vector<std::size_t>;

}  // namespace outliner

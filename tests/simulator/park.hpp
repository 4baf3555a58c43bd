#pragma once

#include <algorithm>
#include <tenure/set.hpp>

#include "simulator/world.hpp"

/// A root for followers: all that a writer can move, share, shift, thin out and bring back.
namespace park {

struct node {
    tenure::string label{};
    std::int32_t weight = 0;
    tenure::shared<node> next{};
    tenure::weak<node> friend_of{};
    tenure::vector<node> children{};
    std::variant<bool, tenure::string, tenure::box<node>> extra{};
};
TENURE_RECORD(node, label, weight, next, friend_of, children, extra)

struct old_root {
    std::uint64_t serial = 0;
    tenure::vector<node> nodes{};
};
TENURE_RECORD(old_root, serial, nodes)

struct root {
    std::uint64_t serial = 0;  ///< No two commits have the same.
    tenure::vector<node> nodes{};
    tenure::vector<tenure::shared<node>> objects{};
    tenure::vector<tenure::weak<node>> selection{};
    tenure::map<tenure::string, node> by_name{};
    tenure::sorted_map<std::int32_t, std::optional<tenure::integer>> by_number{};
    tenure::string text{};
    tenure::vector<std::uint16_t> samples{};
    std::array<std::uint8_t, 300> grid{};
    tenure::value any{};
};
TENURE_RECORD(root, serial, nodes, objects, selection, by_name, by_number, text, samples, grid, any)

/// Spells a root out: maps in their order, and shared targets numbered as they are met.
[[nodiscard]] std::string spell(const root& top);

/// One random edit, which may take several calls. With `held`, it may also leave a value there, or store that.
void edit(const tenure::guard<root>& top, std::uint64_t seed, std::optional<tenure::detached<node>>* held = nullptr);

}  // namespace park

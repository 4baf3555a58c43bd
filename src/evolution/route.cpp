#include "evolution/route.hpp"

#include <algorithm>
#include <tenure/core/error.hpp>
#include <tenure/schema_difference.hpp>

namespace tenure::detail {
namespace {

constexpr std::size_t unreachable = SIZE_MAX;

/// How many differences the rules would have to convert.
std::size_t distance(const schema& stored, const schema& version) {
    const std::vector<schema_difference> found = differences(stored, version);
    return std::ranges::all_of(found, &schema_difference::automatic) ? found.size() : unreachable;
}

/// The function from `first` on that takes these very types, or else the first that the rules lead to.
std::size_t next_after(const schema& types, std::span<const migration_types> chain, std::size_t first) {
    const auto rest = chain.subspan(first);
    auto found = std::ranges::find(rest, types, &migration_types::from);
    if (found == rest.end()) {
        found = std::ranges::find_if(rest, [&](const auto& step) { return distance(types, step.from) != unreachable; });
    }
    return first + static_cast<std::size_t>(found - rest.begin());
}

std::size_t first_for(const schema& stored, std::span<const migration_types> chain, const schema& expected,
                      std::string_view file_name) {
    const auto position = [&](schema migration_types::*side) {
        return static_cast<std::size_t>(std::ranges::find(chain, stored, side) - chain.begin());
    };
    if (const std::size_t taking = position(&migration_types::from); taking < chain.size()) return taking;
    if (const std::size_t making = position(&migration_types::to); making < chain.size()) {
        return next_after(stored, chain, making + 1);
    }

    // To run a function twice, or not at all, could change every value without a word.
    const auto version = [&](std::size_t index) -> auto& {
        return index < chain.size() ? chain[index].from : expected;
    };
    std::vector<std::size_t> distances;
    for (std::size_t index = 0; index <= chain.size(); ++index) distances.push_back(distance(stored, version(index)));
    const auto nearest = std::ranges::min_element(distances);
    if (*nearest == unreachable) return chain.size();
    const auto first = static_cast<std::size_t>(nearest - distances.begin());
    const auto rival = std::find(nearest + 1, distances.end(), *nearest);
    if (rival == distances.end()) return first;
    const schema &one = version(first), &other = version(static_cast<std::size_t>(rival - distances.begin()));
    throw error(errc::schema_mismatch, file_name,
                "its types are as near to " + one.name_of(one.root()) + " as to " + other.name_of(other.root()) +
                    ", with a migration between them; give open a migration function from the stored types");
}

}  // namespace

std::vector<std::size_t> choose_migrations(const schema& stored, std::span<const migration_types> chain,
                                           const schema& expected, std::string_view file_name) {
    std::vector<std::size_t> route;
    if (chain.empty()) return route;
    for (std::size_t next = first_for(stored, chain, expected, file_name); next < chain.size();) {
        route.push_back(next);
        next = chain[next].to == expected ? chain.size() : next_after(chain[next].to, chain, next + 1);
    }
    return route;
}

}  // namespace tenure::detail

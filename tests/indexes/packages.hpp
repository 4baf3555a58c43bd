#pragma once

#include <algorithm>
#include <string>
#include <tenure/indexed_map.hpp>
#include <tenure/set.hpp>

namespace packages {

struct Package {
    tenure::string path;
    std::int64_t size = 0;
    tenure::vector<tenure::string> depends{};
    std::optional<int> rank{};
    tenure::string section{};
    tenure::set<int> tags{};

    bool operator==(const Package&) const = default;
};
TENURE_RECORD(Package, path, size, depends, rank, section, tags)

inline std::tuple<std::string, std::int64_t> shelf(const Package& package) {
    return {std::string(package.section), -package.size};
}

using Plain = tenure::map<tenure::string, Package>;
using Indexed =
    tenure::indexed_map<tenure::string, Package, tenure::index_by<&Package::size>,
                        tenure::index_each<&Package::depends>, tenure::unique_index<&Package::path>,
                        tenure::index_by<&Package::rank>, tenure::index_by<&shelf>, tenure::index_each<&Package::tags>>;

/// The keys of these entries, each before a space.
std::string names(auto&& entries) {
    std::string all;
    for (const auto& [name, value] : entries) all += std::string(name) + ' ';
    return all;
}

}  // namespace packages

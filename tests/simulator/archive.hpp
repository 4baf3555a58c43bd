#pragma once

#include <map>
#include <random>
#include <tenure/disk_map.hpp>
#include <tenure/on_disk.hpp>
#include <tenure/tenure.hpp>

/// A root whose values stay on disk, and the same in standard containers.
namespace archive {

struct letter {
    tenure::string body{};
    std::int64_t stamp = 0;
};
TENURE_RECORD(letter, body, stamp)

struct old_letter {
    tenure::string body{};
    std::int16_t stamp = 0;
};
TENURE_RECORD(old_letter, body, stamp)

struct old_root {
    std::uint64_t serial = 0;
    tenure::disk_map<std::int16_t, old_letter> letters{};
    tenure::vector<tenure::string> parcels{};
};
TENURE_RECORD(old_root, serial, letters, parcels)

using letter_map = tenure::disk_map<std::int32_t, letter>;

struct root {
    std::uint64_t serial = 0;
    letter_map letters{}, spare{};
    tenure::disk_map<tenure::string, tenure::string> names{};
    tenure::vector<tenure::on_disk<tenure::string>> parcels{};
};
TENURE_RECORD(root, serial, letters, spare, names, parcels)

struct model {
    using letters_by_number = std::map<std::int32_t, std::pair<std::string, std::int64_t>>;
    std::uint64_t serial = 0;
    letters_by_number letters{}, spare{};
    std::map<std::string, std::string> names{};
    std::vector<std::string> parcels{};

    friend bool operator==(const model&, const model&) = default;
};

/// By iterating.
[[nodiscard]] model model_of(const root& top);
[[nodiscard]] std::string spell(const model& state);
[[nodiscard]] inline std::string spell(const root& top) { return spell(model_of(top)); }

/// One random edit, which may take several calls. It does the same to `expected`, and throws `std::logic_error` if a
/// call returns anything else than that says.
void edit(const tenure::guard<root>& top, model& expected, std::uint64_t seed);

/// Gives it some letters and parcels.
void fill(const tenure::guard<old_root>& top, std::uint64_t seed);

}  // namespace archive

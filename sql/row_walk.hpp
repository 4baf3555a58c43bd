#pragma once

#include <optional>
#include <tenure/dynamic_file.hpp>
#include <vector>

#include "cells.hpp"

namespace tenure::sql {

/// The keys that a query can want, ends included. SQLite tests each row again, so a walk may give more.
struct key_bounds {
    std::optional<cell> low, high;
    bool is_descending = false;
};

constexpr bool has_keys(kind of) noexcept { return of == kind::map || of == kind::sorted_map || of == kind::disk_map; }

/// Whether a walk over this container gives its keys in SQL's order.
[[nodiscard]] bool is_in_key_order(const view& container);

/// A map's entries in SQL's order of keys, for ranges that the map cannot find itself. Sorting costs more than one
/// scan, so it waits for the second such range.
struct sorted_entries {
    struct keyed {
        cell key;
        view::entry entry;
    };
    std::vector<keyed> all;
    int ranges = 0;
};

/// Goes through the parts of one value: elements, entries, fields or a variant's alternative. A scalar is its own part.
class row_walk {
public:
    /// `sorted` may be null.
    void start(const std::optional<view>& whole, const key_bounds& bounds, sorted_entries* sorted);

    [[nodiscard]] bool is_over() const noexcept { return !row_; }
    void advance();

    [[nodiscard]] cell key() const;
    [[nodiscard]] const view& row() const { return *row_; }
    /// What leads from the whole to the row in a JSON Pointer.
    [[nodiscard]] std::string step() const;

private:
    enum class way { by_position, by_iterator, by_sorted, over };

    void start_positions(std::size_t count, const key_bounds& bounds);
    /// False if the map cannot find these keys.
    bool start_in_map(const key_bounds& bounds);
    void start_sorted(const key_bounds& bounds, sorted_entries& sorted);
    /// As a key of the map, or empty if it has no such key.
    std::optional<view> whole_key(std::int64_t number);

    std::optional<view> whole_, key_, row_;
    way way_ = way::over;
    bool is_descending_ = false;
    std::size_t first_ = 0, end_ = 0, position_ = 0;  ///< Those that are still to come; that of the row.
    view::iterator first_entry_, end_entry_;
    const sorted_entries* sorted_ = nullptr;
    std::optional<dynamic_file> made_key_;
    const descriptor* made_for_ = nullptr;
    std::string text_key_;
};

}  // namespace tenure::sql

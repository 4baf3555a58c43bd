#include "row_walk.hpp"

#include <algorithm>
#include <cmath>
#include <tenure/json.hpp>
#include <tenure/path_steps.hpp>

namespace tenure::sql {
namespace {

/// Of a number, duration or time point, or null.
const descriptor* whole_number_in(const schema& types, type_id type) {
    const descriptor& outer = types[type];
    const bool has_ticks = outer.kind == kind::duration || outer.kind == kind::time_point;
    const descriptor& number = has_ticks ? types[outer.members.front().type] : outer;
    return number.kind == kind::signed_integer || number.kind == kind::unsigned_integer ? &number : nullptr;
}

/// A bound as a whole number. One that is no number, or too large for its last digits to count, limits nothing.
std::optional<std::int64_t> whole_bound(const std::optional<cell>& bound, bool is_low) {
    if (!bound) return std::nullopt;
    if (const auto* whole = std::get_if<std::int64_t>(&*bound)) return *whole;
    const auto* floating = std::get_if<double>(&*bound);
    if (floating == nullptr || std::abs(*floating) >= 0x1p53) return std::nullopt;
    return static_cast<std::int64_t>(is_low ? std::ceil(*floating) : std::floor(*floating));
}

std::optional<std::string_view> text_bound(const std::optional<cell>& bound) {
    const auto* text = bound ? std::get_if<std::string_view>(&*bound) : nullptr;
    return text != nullptr ? std::optional(*text) : std::nullopt;
}

}  // namespace

bool is_in_key_order(const view& container) {
    const kind of = container.kind();
    if (of != kind::sorted_map && of != kind::disk_map) return of == kind::vector;
    const schema& types = container.schema();
    const type_id key = container.descriptor().members.front().type;
    if (whole_number_in(types, key) == nullptr) return types[key].kind == kind::string;
    if (!declared_type(types, key).empty() || container.size() == 0) return true;
    // Past 64 signed bits, a key is text.
    return std::holds_alternative<std::int64_t>(cell_of((*--view::iterator::end_of(container)).key));
}

void row_walk::start(const std::optional<view>& whole, const key_bounds& bounds, sorted_entries* sorted) {
    whole_ = whole;
    key_ = row_ = std::nullopt;
    is_descending_ = bounds.is_descending;
    way_ = way::over;
    if (!whole) return;
    const kind of = whole->kind();
    if (of == kind::vector || of == kind::array || of == kind::tuple) {
        start_positions(whole->size(), bounds);
    } else if (!has_keys(of)) {
        start_positions(of == kind::record ? whole->size() : 1, {});
    } else if (!start_in_map(bounds)) {
        way_ = way::by_iterator;
        first_entry_ = whole->items().begin();
        end_entry_ = whole->items().end();
        const bool may_sort = sorted != nullptr && of != kind::disk_map && !is_in_key_order(*whole);
        if (may_sort && (bounds.low || bounds.high) && sorted->ranges++ != 0) start_sorted(bounds, *sorted);
    }
    if (!row_) advance();
}

void row_walk::start_positions(std::size_t count, const key_bounds& bounds) {
    const auto last = static_cast<std::int64_t>(count) - 1;
    way_ = way::by_position;
    first_ = static_cast<std::size_t>(std::clamp<std::int64_t>(whole_bound(bounds.low, true).value_or(0), 0, last + 1));
    end_ = static_cast<std::size_t>(std::clamp<std::int64_t>(whole_bound(bounds.high, false).value_or(last), -1, last) +
                                    1);
}

std::optional<view> row_walk::whole_key(std::int64_t number) {
    if (std::exchange(made_for_, &whole_->descriptor()) != &whole_->descriptor() || !made_key_) {
        made_key_.reset();
        made_key_ = dynamic_file::scratch(whole_->schema().rooted_at(made_for_->members.front().type));
    }
    const cursor key = made_key_->edit();
    try {
        (key->descriptor().members.empty() ? key : key.value()).set_int64(number);
    } catch (const std::out_of_range&) {
        return std::nullopt;
    }
    return *key;
}

bool row_walk::start_in_map(const key_bounds& bounds) {
    const view& map = *whole_;
    const type_id key_type = map.descriptor().members.front().type;
    const bool is_text = map.schema()[key_type].kind == kind::string;
    if (!is_text && whole_number_in(map.schema(), key_type) == nullptr) return false;
    const auto low_text = text_bound(bounds.low), high_text = text_bound(bounds.high);
    const auto low = whole_bound(bounds.low, true), high = whole_bound(bounds.high, false);
    if (is_text ? low_text && high_text && low_text > high_text : low && high && low > high) return true;

    const bool is_one_key = is_text ? low_text && low_text == high_text : low && low == high;
    if (is_one_key || map.kind() == kind::map) {
        if (!is_one_key) return false;
        if (is_text) text_key_ = *low_text;
        if (!is_text) key_ = whole_key(*low);
        row_ = is_text ? map.find(text_key_) : key_ ? map.find(*key_) : std::nullopt;
        return true;
    }
    // A number that the key's type lacks lies before all keys, or after them.
    const auto bound = [&](std::int64_t number, bool is_low) {
        const std::optional<view> key = whole_key(number);
        if (!key) return number < 0 ? map.items().begin() : view::iterator::end_of(map);
        return is_low ? map.lower_bound(*key) : map.upper_bound(*key);
    };
    way_ = way::by_iterator;
    first_entry_ = is_text && low_text ? map.lower_bound(*low_text)
                   : !is_text && low   ? bound(*low, true)
                                       : map.items().begin();
    end_entry_ = is_text && high_text ? map.upper_bound(*high_text)
                 : !is_text && high   ? bound(*high, false)
                                      : view::iterator::end_of(map);
    return true;
}

void row_walk::start_sorted(const key_bounds& bounds, sorted_entries& sorted) {
    const auto is_less = [](const cell& left, const cell& right) { return compare(left, right) < 0; };
    const auto key = &sorted_entries::keyed::key;
    if (sorted.all.empty()) {
        std::vector<sorted_entries::keyed> all;
        all.reserve(whole_->size());
        for (const view::entry entry : whole_->items()) all.push_back({cell_of(entry.key), entry});
        std::ranges::sort(all, is_less, key);
        sorted.all = std::move(all);
    }
    const auto position = [&](auto found) { return static_cast<std::size_t>(found - sorted.all.begin()); };
    way_ = way::by_sorted;
    sorted_ = &sorted;
    first_ = bounds.low ? position(std::ranges::lower_bound(sorted.all, *bounds.low, is_less, key)) : 0;
    end_ = bounds.high ? position(std::ranges::upper_bound(sorted.all, *bounds.high, is_less, key)) : sorted.all.size();
}

void row_walk::advance() {
    row_.reset();
    if (way_ == way::over || (way_ == way::by_iterator ? first_entry_ == end_entry_ : first_ >= end_)) return;
    if (way_ != way::by_iterator) position_ = is_descending_ ? --end_ : first_++;
    if (way_ == way::by_position) {
        const kind of = whole_->kind();
        const bool has_positions = of == kind::vector || of == kind::record || of == kind::array || of == kind::tuple;
        row_ = has_positions ? (*whole_)[position_] : of == kind::variant ? whole_->value() : *whole_;
        return;
    }
    const view::entry entry = way_ == way::by_sorted ? sorted_->all[position_].entry
                              : is_descending_       ? *--end_entry_
                                                     : *first_entry_++;
    key_ = entry.key;
    row_ = entry.value;
}

cell row_walk::key() const {
    const kind of = whole_->kind();
    if (has_keys(of)) return key_ ? cell_of(*key_) : cell(std::string_view(text_key_));
    if (of == kind::record) return std::string_view(whole_->descriptor().members[position_].name);
    if (of == kind::variant) return alternative_token(whole_->schema(), whole_->descriptor(), whole_->index());
    if (of == kind::vector || of == kind::array || of == kind::tuple) return static_cast<std::int64_t>(position_);
    return {};
}

std::string row_walk::step() const {
    if (key_) return path_step(json::key_token(*key_));
    const cell name = key();
    if (const auto* index = std::get_if<std::int64_t>(&name)) return path_step(std::to_string(*index));
    if (const auto* text = std::get_if<std::string_view>(&name)) return path_step(*text);
    return std::holds_alternative<std::string>(name) ? path_step(std::get<std::string>(name)) : "";
}

}  // namespace tenure::sql

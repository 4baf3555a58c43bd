#pragma once

#include <tenure/compare/equal.hpp>

/// Aligning a native sequence with its twin. Fingerprints and sketches take a `Value` from either side.
namespace tenure::detail {

/// It looks only so far into containers, so that no value is hashed for each of its many ancestors.
template <class Twin, class Value>
std::uint64_t fingerprint(const Value& value, std::uint64_t seed, int depth = 0) {
    constexpr int most_levels = 3;
    constexpr std::size_t most_elements = 8;
    if constexpr (is_special<Twin>) {
        return special<Twin>::fingerprint(value, seed, depth);
    } else if constexpr (stored<Twin>::is_word) {
        std::uint64_t word = 0;
        std::memcpy(&word, std::addressof(value), sizeof value);
        return hash_word(word, seed);
    } else if constexpr (makeup_of<Twin> == makeup::text) {
        return hash_sample(text_of(value).data(), text_of(value).size(), seed);
    } else if constexpr (makeup_of<Twin> == makeup::product) {
        each_of(typename stored<Twin>::indexes{},
                [&](auto at) { seed = fingerprint<part_type<at(), Twin>>(part_of<at()>(value), seed, depth); });
    } else if constexpr (makeup_of<Twin> == makeup::sum) {
        seed = hash_word(held_by(value), seed);
        one_of(typename stored<Twin>::indexes{}, held_by(value),
               [&](auto at) { seed = fingerprint<part_type<at(), Twin>>(part_of<at()>(value), seed, depth); });
    } else if constexpr (makeup_of<Twin> == makeup::box) {
        if (value && depth < most_levels) seed = fingerprint<typename Twin::element_type>(*value, seed, depth + 1);
    } else if constexpr (makeup_of<Twin> == makeup::map) {
        std::uint64_t in_any_order = value.size();
        if (value.size() <= most_elements && depth < most_levels) {
            for (const auto& item : value) {
                const std::uint64_t key = fingerprint<typename Twin::key_type>(key_of<Value>(item), 0);
                in_any_order += fingerprint<typename Twin::mapped_type>(value_of<Value>(item), key, depth + 1);
            }
        }
        return hash_word(in_any_order, seed);
    } else if constexpr (makeup_of<Twin> != makeup::whole) {
        if constexpr (stored<element_of<Twin>>::is_dense) {
            const auto all = contiguous(value);
            return hash_sample(all.data(), all.size() * sizeof(element_of<Twin>), seed);
        } else {
            seed = hash_word(std::size(value), seed);
            std::size_t left = depth < most_levels ? most_elements : 0;
            for (auto at = std::begin(value); at != std::end(value) && left-- != 0; ++at) {
                seed = fingerprint<element_of<Twin>>(*at, seed, depth + 1);
            }
        }
    } else if constexpr (requires { stored<Twin>::fingerprint(value); }) {
        return hash_word(stored<Twin>::fingerprint(value), seed);
    } else if constexpr (stored<Twin>::owns) {
        return hash_word(std::hash<Twin>{}(value), seed);
    } else {
        std::array<std::byte, stored<Twin>::stride> slot;
        stored<Twin>::encode(value, slot.data());
        return hash_sample(slot.data(), slot.size(), seed);
    }
    return seed;
}

template <class Twin, class Value>
sketch sketch_from(const Value& value) {
    sketch made{};
    if constexpr (is_special<Twin>) {
        made[0] = fingerprint<Twin>(value, 0);
    } else if constexpr (makeup_of<Twin> == makeup::text) {
        made = sketch_bytes(text_of(value).data(), text_of(value).size());
    } else if constexpr (makeup_of<Twin> == makeup::product) {
        each_of(typename stored<Twin>::indexes{}, [&](auto at) {
            std::uint64_t& lane = made[at() % made.size()];
            lane = fingerprint<part_type<at(), Twin>>(part_of<at()>(value), lane);
        });
    } else if constexpr (makeup_of<Twin> == makeup::sum) {
        one_of(typename stored<Twin>::indexes{}, held_by(value),
               [&](auto at) { made = sketch_from<part_type<at(), Twin>>(part_of<at()>(value)); });
    } else if constexpr (makeup_of<Twin> == makeup::sequence) {
        if constexpr (stored<element_of<Twin>>::is_dense) {
            const auto all = contiguous(value);
            made = sketch_bytes(all.data(), all.size() * sizeof(element_of<Twin>));
        } else {
            auto lane = made.begin();
            for (auto at = value.begin(); at != value.end() && lane != made.end(); ++at) {
                *lane++ = fingerprint<element_of<Twin>>(*at, 0, 1);
            }
        }
    } else if constexpr (makeup_of<Twin> == makeup::box) {
        // A box that holds itself directly has nothing else to tell it by.
        if constexpr (makeup_of<typename Twin::element_type> == makeup::product) {
            if (value) made = sketch_from<typename Twin::element_type>(*value);
        }
    }
    return made;
}

/// What is left of a native sequence and its twin after the elements that are equal at their start.
template <class Iterator, class Element>
class sequence_pair final : object_pair {
public:
    sequence_pair(Iterator first, std::size_t count, std::span<const Element> twins, walk& state) : state_(state) {
        // Two single elements can only be each other's, and whoever edits them compares them anyway.
        const std::size_t most = count == 1 && twins.size() == 1 ? 0 : (std::min)(count, twins.size());
        for (; skipped_ != most && detail::equal(*first, twins[skipped_], state); ++first) ++skipped_;
        first_ = first;
        count_ = count - skipped_;
        twins_ = twins.subspan(skipped_);
        if constexpr (!std::random_access_iterator<Iterator>) {
            for (nodes_.reserve(count_); nodes_.size() != count_; ++first) nodes_.push_back(first);
        }
    }

    /// How many were equal. All other indexes count from there.
    [[nodiscard]] std::size_t skipped() const noexcept { return skipped_; }
    [[nodiscard]] std::span<const Element> twins() const noexcept { return twins_; }
    [[nodiscard]] bool is_empty() const noexcept { return count_ == 0 && twins_.empty(); }
    /// Whether there is nothing to align, but one element to compare with another.
    [[nodiscard]] bool is_one_to_one() const noexcept { return count_ == 1 && twins_.size() == 1; }
    [[nodiscard]] Iterator native(std::size_t index) const noexcept {
        if constexpr (std::random_access_iterator<Iterator>) {
            return first_ + static_cast<std::ptrdiff_t>(index);
        } else {
            return nodes_[index];
        }
    }

    /// For making the twin like the native sequence, and the reverse.
    [[nodiscard]] alignment align_to_native() { return align(side::fresh, twins_.size(), count_); }
    [[nodiscard]] alignment align_to_twin() { return align(side::old, count_, twins_.size()); }

private:
    alignment align(side native_side, std::size_t old_count, std::size_t fresh_count) {
        native_side_ = native_side;
        return align_objects(*this, old_count, fresh_count);
    }
    bool equal(std::size_t old_index, std::size_t fresh_index) override {
        if (native_side_ == side::old) std::swap(old_index, fresh_index);
        return detail::equal(*native(fresh_index), twins_[old_index], state_);
    }
    std::uint64_t fingerprint_of(side list, std::size_t index) override {
        return list == native_side_ ? fingerprint<Element>(*native(index), 0) : fingerprint<Element>(twins_[index], 0);
    }
    sketch sketch_of(side list, std::size_t index) override {
        return list == native_side_ ? sketch_from<Element>(*native(index)) : sketch_from<Element>(twins_[index]);
    }

    walk& state_;
    std::size_t skipped_ = 0, count_ = 0;
    Iterator first_{};
    std::vector<Iterator> nodes_;
    std::span<const Element> twins_;
    side native_side_ = side::fresh;
};

}  // namespace tenure::detail

#pragma once

#include <tenure/compare/parts.hpp>

namespace tenure::detail {

/// Whether storing the native value would change nothing: floats compare by their bits, and a `shared` by identity.
/// Unless the walk is exact, it also says no to whatever is too deep to tell at once.
template <class Native, class Twin>
bool equal(const Native& native, const Twin& twin, walk& state, int depth = 0);

/// Of a twin that a comparison does not take apart.
template <class Twin>
bool equal_whole(const Twin& one, const Twin& other) {
    if constexpr (requires { stored<Twin>::is_same(one, other); }) {
        return stored<Twin>::is_same(one, other);
    } else if constexpr (stored<Twin>::owns) {
        return one == other;
    } else {
        std::array<std::byte, stored<Twin>::stride> left, right;
        stored<Twin>::encode(one, left.data());
        stored<Twin>::encode(other, right.data());
        return left == right;
    }
}

/// The twin's entry for a native key, or `no_entry`. `guess` is tried first, since both often have one order.
template <class Key, class Map>
std::uint32_t entry_for(const Key& key, const Map& twin, std::uint32_t guess, walk& state) {
    using entries = entries_of<Map>;
    using K = typename Map::key_type;
    const block* map = access::block_of(twin);
    const auto has_key = [&](std::uint32_t entry) {
        return entry != no_entry && detail::equal(key, (*entries::at(map, entry)).first, state);
    };
    if (has_key(guess)) return guess;
    if constexpr (makeup_of<K> == makeup::text) {
        return entries::find(map, text_of(key));
    } else {
        // The two zeros are one key, but not one value.
        const std::uint32_t found = entries::find(map, twin_from<K>(key, state));
        return has_key(found) ? found : no_entry;
    }
}

/// Finds the twin's entry for each key of a native map in turn.
template <class Map>
class entry_finder {
public:
    using entries = entries_of<Map>;

    explicit entry_finder(const Map& twin) noexcept : twin_(twin) {}

    template <class Key>
    std::uint32_t find(const Key& key, walk& state) {
        const std::uint32_t guess = misses_ < 8 ? entries::after(access::block_of(twin_), last_) : no_entry;
        const std::uint32_t found = entry_for(key, twin_, guess, state);
        misses_ = found == guess ? 0 : misses_ + 1;
        if (found != no_entry) last_ = found;
        return found;
    }
    [[nodiscard]] auto& at(std::uint32_t entry) const noexcept { return entries::at(access::block_of(twin_), entry); }

private:
    const Map& twin_;
    std::uint32_t last_ = no_entry;
    std::uint32_t misses_ = 0;
};

/// Of a container or box.
template <class Native, class Twin>
bool equal_within(const Native& native, const Twin& twin, walk& state, int depth) {
    if constexpr (is_special<Twin>) {
        return special<Twin>::equal(native, twin, state, depth);
    } else if constexpr (makeup_of<Twin> == makeup::box) {
        return native && twin ? detail::equal(*native, *twin, state, depth) : !native && !twin;
    } else if constexpr (makeup_of<Twin> == makeup::map) {
        if (native.size() != twin.size()) return false;
        entry_finder entries(twin);
        for (const auto& item : native) {
            const std::uint32_t entry = entries.find(key_of<Native>(item), state);
            if (entry == no_entry ||
                !detail::equal(value_of<Native>(item), (*entries.at(entry)).second, state, depth)) {
                return false;
            }
        }
        return true;
    } else {
        if (native.size() != twin.size()) return false;
        const auto* next = twin.data();
        if constexpr (dense_pair<element_of<Native>, element_of<Twin>> && std::ranges::contiguous_range<Native>) {
            return twin.empty() || std::memcmp(native.data(), next, twin.size() * sizeof *next) == 0;
        } else {
            for (const element_of<Native>& element : native) {
                if (!detail::equal(element, *next++, state, depth)) return false;
            }
            return true;
        }
    }
}

template <class Native, class Twin>
void resume_equal(walk& state, const walk::job& left) {
    if (!equal_within(*static_cast<const Native*>(left.native), *static_cast<const Twin*>(left.twin), state, 0)) {
        state.differs = true;
    }
}

/// A job on this pair.
template <class Native, class Twin>
walk::job job_of(void (*run)(walk&, const walk::job&), const Native& native, const Twin& twin) noexcept {
    return {run, const_cast<Native*>(std::addressof(native)), const_cast<Twin*>(std::addressof(twin))};
}

template <class Native, class Twin>
bool equal(const Native& native, const Twin& twin, walk& state, int depth) {
    if constexpr (nests<Twin>) {
        if (depth < walk::max_depth) return equal_within(native, twin, state, depth + 1);
        if (state.is_exact) state.defer(job_of(&resume_equal<Native, Twin>, native, twin));
        return state.is_exact;
    } else if constexpr (is_special<Twin>) {
        return special<Twin>::equal(native, twin, state, depth);
    } else if constexpr (dense_pair<Native, Twin>) {
        // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): it has no padding, and floats compare by their bits.
        return std::memcmp(std::addressof(native), std::addressof(twin), sizeof twin) == 0;
    } else if constexpr (makeup_of<Twin> == makeup::text) {
        return text_of(native) == twin.view();
    } else if constexpr (makeup_of<Twin> == makeup::product) {
        return all_of(typename stored<Twin>::indexes{},
                      [&](auto at) { return detail::equal(part_of<at()>(native), part_of<at()>(twin), state, depth); });
    } else if constexpr (makeup_of<Twin> == makeup::array) {
        for (std::size_t at = 0; at != twin.size(); ++at) {
            if (!detail::equal(native[at], twin[at], state, depth)) return false;
        }
        return true;
    } else if constexpr (makeup_of<Twin> == makeup::sum) {
        bool same = held_by(native) == held_by(twin);
        if (!same) return false;
        one_of(typename stored<Twin>::indexes{}, held_by(twin),
               [&](auto at) { same = detail::equal(part_of<at()>(native), part_of<at()>(twin), state, depth); });
        return same;
    } else {
        return equal_whole(native, twin);
    }
}

}  // namespace tenure::detail

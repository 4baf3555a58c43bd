#pragma once

#include <tenure/compare/align.hpp>
#include <tenure/document/twin.hpp>
#include <tenure/document/walk.hpp>

/// The reverse of `update`: making a native value like its twin, by assigning only what differs.
namespace tenure::detail {

/// It may leave jobs, so a container is given its shape before any of its elements is entered.
template <class Native, class Twin>
void restore(Native& native, const Twin& twin, walk& state);

/// Makes a native value, which `emplace(arguments...)` constructs and returns.
template <class Native, class Twin, class Emplace>
void restore_new(const Twin& twin, walk& state, Emplace emplace) {
    if constexpr (std::is_same_v<Native, Twin> && stored<Twin>::is_dense) {
        emplace(twin);
    } else if constexpr (std::is_default_constructible_v<Native>) {
        restore(emplace(), twin, state);
    } else if constexpr (converted<Native>) {
        emplace(special<Twin>::converted_from(twin, state));
    } else if constexpr (!is_special<Twin> && !declared_record<Native>) {
        // Those two have errors of their own.
        check_default<Native>();
    }
}

/// Loosens the objects that a value's own pointers lead to.
template <class Twin, class Native>
void loosen_objects(Native& native, walk& state);

template <class Twin, class Native>
void loosen_objects_within(walk& state, const walk::job& left) {
    for (auto& item : *static_cast<Native*>(left.native)) {
        if constexpr (makeup_of<Twin> == makeup::map) {
            loosen_objects<typename Twin::mapped_type>(value_of<Native>(item), state);
        } else {
            loosen_objects<element_of<Twin>>(item, state);
        }
    }
}

template <class Twin, class Native>
void loosen_objects(Native& native, walk& state) {
    if constexpr (is_special<Twin>) {
        special<Twin>::loosen(native, state);
    } else if constexpr (std::is_same_v<Native, Twin> || !stored<Twin>::owns || makeup_of<Twin> == makeup::text) {
        return;
    } else if constexpr (makeup_of<Twin> == makeup::product) {
        each_of(typename stored<Twin>::indexes{},
                [&](auto at) { loosen_objects<part_type<at(), Twin>>(part_of<at()>(native), state); });
    } else if constexpr (makeup_of<Twin> == makeup::sum) {
        one_of(typename stored<Twin>::indexes{}, held_by(native),
               [&](auto at) { loosen_objects<part_type<at(), Twin>>(part_of<at()>(native), state); });
    } else if constexpr (!std::is_same_v<element_of<Native>, element_of<Twin>>) {
        state.descend({&loosen_objects_within<Twin, Native>, std::addressof(native), nullptr});
    }
}

/// Before a value is destroyed.
template <class Twin, class Native>
void discard(Native& native, walk& state) {
    if constexpr (stored<Twin>::owns) {
        document_walk& whole = document_walk::of(state);
        if (whole.keeps_loose()) whole.gather_loose([&] { loosen_objects<Twin>(native, state); });
    }
}

template <class T>
inline constexpr bool is_indexed_map = false;
template <class K, class V, class... Indexes>
inline constexpr bool is_indexed_map<indexed_map<K, V, Indexes...>> = true;

template <class Elements>
concept splices = requires(Elements& list) { list.splice(list.end(), list); };
template <class Elements>
concept double_ended = requires(Elements& queue) { queue.pop_front(); } && !splices<Elements>;

template <class Native, class Element>
void restore_back(Native& native, const Element& twin, walk& state) {
    restore_new<element_of<Native>>(twin, state, [&](auto&&... made) -> auto& {
        return native.emplace_back(std::forward<decltype(made)>(made)...);
    });
}

/// Gives the elements the plan's order, and adds the fresh ones. `old(index)` is an iterator to one that does not stay.
template <class Native, class Element, class Old>
void restore_order(Native& native, const vector<Element>& twin, const refill& plan, Old old, walk& state) {
    using element = element_of<Native>;
    const std::size_t old_count = native.size(), staying = plan.staying.count;
    for (std::size_t at = 0; at != old_count; ++at) {
        if (plan.survives[at]) continue;
        discard<Element>(*old(at), state);
        if constexpr (splices<Native>) native.erase(old(at));
    }
    constexpr bool moves = std::is_move_constructible_v<element> && !splices<Native>;
    std::vector<std::conditional_t<moves, element, int>> taken;
    [[maybe_unused]] const auto take = [&](std::size_t from) -> auto&& {
        return std::move(taken[from < plan.staying.first ? from : from - staying]);
    };
    if constexpr (moves) {
        taken.reserve(old_count - staying);
        for (std::size_t at = 0; at != old_count - staying; ++at)
            taken.emplace_back(std::move(*old(at < plan.staying.first ? at : at + staying)));
    }
    if constexpr (!splices<Native>) {
        while (native.size() != plan.staying.first + staying) native.pop_back();
    }
    if constexpr (requires { native.reserve(0); }) native.reserve(twin.size());
    if constexpr (double_ended<Native>) {
        while (native.size() != staying) native.pop_front();
        const auto emplace = [&](auto&&... made) -> auto& {
            return native.emplace_front(std::forward<decltype(made)>(made)...);
        };
        for (std::size_t at = plan.first_staying; at-- != 0;) {
            if (plan.sources[at] == refill::no_source) {
                restore_new<element>(twin[at], state, emplace);
            } else if constexpr (moves) {
                emplace(take(plan.sources[at]));
            }
        }
    }
    for (std::size_t at = plan.first_staying + staying; at != twin.size(); ++at) {
        if (plan.sources[at] == refill::no_source) {
            restore_back(native, twin[at], state);
            continue;
        }
        if constexpr (moves) native.emplace_back(take(plan.sources[at]));
        if constexpr (splices<Native>) native.splice(native.end(), native, old(plan.sources[at]));
    }
}

template <class Native, class Element>
void restore_elements(Native& native, const vector<Element>& twin, walk& state) {
    if constexpr (dense_pair<element_of<Native>, Element> && !splices<Native> && !double_ended<Native>) {
        if (native.size() != twin.size()) return native.assign(twin.begin(), twin.end());
        if (!detail::equal(native, twin, state)) std::copy(twin.begin(), twin.end(), native.begin());
    } else if (native.empty()) {
        if constexpr (requires { native.reserve(0); }) native.reserve(twin.size());
        for (const Element& one : twin) restore_back(native, one, state);
    } else {
        sequence_pair rest(native.begin(), native.size(), std::span(twin), state);
        if (rest.is_empty()) return;
        if (rest.is_one_to_one()) return restore(*rest.native(0), rest.twins()[0], state);
        alignment plan = rest.align_to_twin();
        plan.put_after_equal(rest.skipped());
        std::optional<refill> order;
        if (!plan.is_in_place(native.size())) {
            std::function<bool(std::uint32_t, std::uint32_t)> is_equal;
            if constexpr (double_ended<Native>) {
                is_equal = [&](std::uint32_t from, std::uint32_t to) {
                    return detail::equal(native[from], twin[to], state);
                };
            }
            order.emplace(plan, native.size(), splices<Native> || std::is_move_constructible_v<element_of<Native>>,
                          is_equal);
            const auto old = [&](std::size_t index) {
                if constexpr (splices<Native>) {
                    return rest.native(index - rest.skipped());
                } else {
                    return native.begin() + static_cast<std::ptrdiff_t>(index);
                }
            };
            restore_order(native, twin, *order, old, state);
        }
        auto at = native.begin();
        std::size_t index = 0;
        for (const run part : plan.changed) {
            std::advance(at, static_cast<std::ptrdiff_t>(part.first - index));
            for (index = part.first; index != part.first + part.count; ++index, ++at) {
                if (!order || order->sources[index] != refill::no_source) restore(*at, twin[index], state);
            }
        }
    }
}

template <class Twin, class Native, class Item>
void restore_item(Native& native, const Item& item, walk& state) {
    std::optional<typename Native::key_type> key;
    restore_new<typename Native::key_type>(
        item.first, state, [&](auto&&... made) -> auto& { return key.emplace(std::forward<decltype(made)>(made)...); });
    const std::size_t before = native.size();
    if constexpr (requires { typename Native::mapped_type; }) {
        restore_new<typename Native::mapped_type>(item.second, state, [&](auto&&... made) -> auto& {
            const auto added = [&] {
                if constexpr (standard_map<Native>) {
                    return native.try_emplace(native.end(), std::move(*key), std::forward<decltype(made)>(made)...);
                } else {
                    return native.try_emplace(*key, std::forward<decltype(made)>(made)...).first;
                }
            }();
            if (native.size() == before) state.refuse_same_keys<Twin>(item.first);
            return added->second;
        });
    } else {
        native.insert(native.end(), std::move(*key));
        if (native.size() == before) state.refuse_same_keys<Twin>(item.first);
    }
}

template <class Native, class Twin>
void restore_entries(Native& native, const Twin& twin, walk& state) {
    if constexpr (requires { native.reserve(0); }) {
        if (twin.size() > native.size()) native.reserve(twin.size());
    }
    entry_finder entries(twin);
    std::vector<bool> is_found(native.empty() || twin.empty() ? 0 : access::block_of(twin)->count);
    std::size_t found = 0;
    for (auto item = native.begin(); item != native.end();) {
        const std::uint32_t entry = twin.empty() ? no_entry : entries.find(key_of<Native>(*item), state);
        if (entry == no_entry || is_found[entry]) {
            discard<typename Twin::mapped_type>(value_of<Native>(*item), state);
            item = native.erase(item);
            continue;
        }
        is_found[entry] = true;
        ++found;
        restore(value_of<Native>(*item++), (*entries.at(entry)).second, state);
    }
    if (found == twin.size()) return;
    for (auto item = twin.begin(); item != twin.end(); ++item) {
        if (found == 0 || !is_found[item.entry_index()]) restore_item<Twin>(native, *item, state);
    }
}

/// Its keys may lie behind pointers, so they are not asked for until the whole model is restored.
template <class Native, class Twin>
void restore_indexed(Native& native, const Twin& twin, walk& state) {
    if (detail::equal(native, twin, state)) return;
    native.reserve(twin.size());
    restore_entries(stored<Native>::without_indexes(native), twin, state);
    const auto check = [](walk& /*state*/, const walk::job& left) {
        stored<Native>::require_unique(*static_cast<Native*>(left.native));
    };
    document_walk::of(state).run_last(job_of(check, native, twin));
}

template <class Native, class Twin>
void restore_within(walk& state, const walk::job& both) {
    auto& native = *static_cast<Native*>(both.native);
    const auto& twin = *static_cast<const Twin*>(both.twin);
    if constexpr (is_special<Twin>) {
        special<Twin>::restore(native, twin, state);
    } else if constexpr (is_indexed_map<Native>) {
        restore_indexed(native, twin, state);
    } else if constexpr (makeup_of<Twin> == makeup::map) {
        restore_entries(native, twin, state);
    } else {
        restore_elements(native, twin, state);
    }
}

template <class Native, class Twin>
void restore_alternative(Native& native, const Twin& twin, walk& state) {
    using reach = typename stored<Native>::reach;
    const bool is_same = held_by(native) == held_by(twin);
    if (!is_same) discard<Twin>(native, state);
    if constexpr (stored<Twin>::first_tag != 0) {
        if (!twin.has_value()) return reach::reset(native);
    }
    one_of(typename stored<Twin>::indexes{}, held_by(twin), [&](auto at) {
        constexpr std::size_t index = at();
        if (is_same) return restore(part_of<index>(native), part_of<index>(twin), state);
        if constexpr (std::is_same_v<Native, Twin>) {
            native = twin;
        } else {
            restore_new<part_type<index, Native>>(part_of<index>(twin), state, [&](auto&&... made) -> auto& {
                return reach::template emplace<index>(native, std::forward<decltype(made)>(made)...);
            });
        }
    });
}

template <class Native, class Twin>
void restore(Native& native, const Twin& twin, walk& state) {
    if constexpr (nests<Twin>) {
        state.descend(job_of(&restore_within<Native, Twin>, native, twin));
    } else if constexpr (is_special<Twin>) {
        special<Twin>::restore(native, twin, state);
    } else if constexpr (dense_pair<Native, Twin> || makeup_of<Twin> == makeup::whole) {
        if (!detail::equal(native, twin, state)) native = twin;
    } else if constexpr (makeup_of<Twin> == makeup::text) {
        if (!detail::equal(native, twin, state)) assign_text(native, twin.view());
    } else if constexpr (makeup_of<Twin> == makeup::product) {
        each_of(typename stored<Twin>::indexes{},
                [&](auto at) { restore(part_of<at()>(native), part_of<at()>(twin), state); });
    } else if constexpr (makeup_of<Twin> == makeup::array) {
        for (std::size_t at = 0; at != twin.size(); ++at) restore(native[at], twin[at], state);
    } else {
        restore_alternative(native, twin, state);
    }
}

}  // namespace tenure::detail

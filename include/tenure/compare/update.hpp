#pragma once

#include <tenure/compare/align.hpp>
#include <tenure/transaction.hpp>

namespace tenure::detail {

/// Makes the ordinary edits that turn a stored twin into the native value. It may leave jobs.
template <class Native, class Twin>
void update(const Native& native, const Twin& twin, const position& at, walk& state);

template <class Native, class Twin>
void replace(const Native& native, const Twin& twin, const position& at, walk& state) {
    if constexpr (stored<Twin>::is_word) {
        overwrite_scalar(state.edit(at, std::addressof(twin)), std::addressof(native), sizeof twin);
    } else {
        Twin made = twin_from<Twin>(native, state);
        overwrite(state.edit(at, std::addressof(twin)), slot_type_of<Twin>, {std::addressof(made)});
    }
}

template <class Element>
position position_in(const block* elements, std::size_t index, const Element& element) noexcept {
    return {std::addressof(element), elements->id, static_cast<std::uint32_t>(index), 0};
}

/// Many small values in a row are cheaper to write whole than part by part. `at(index)` gives a twin's position.
template <class Element, class PositionOf>
void update_flat(const Element* natives, const Element* twins, run part, PositionOf at, walk& state) {
    constexpr std::uint32_t many = 8, small_bytes = 64;
    if (part.count >= many && stored<Element>::stride <= small_bytes) {
        const incoming values{const_cast<Element*>(natives + part.first), nullptr, part.count};
        return overwrite(state.edit(at(part.first), twins + part.first), slot_type_of<Element>, values);
    }
    for (std::uint32_t index = part.first; index != part.first + part.count; ++index) {
        update(natives[index], twins[index], at(index), state);
    }
}

/// Erases, moves and inserts within the `replaced` elements. `native(index)` gives the value of a new one.
template <class Element, class NativeAt>
void follow_pieces(const alignment& plan, NativeAt native, const vector<Element>& twin, run replaced,
                   const position& at, walk& state) {
    if (plan.is_in_place(replaced.count)) return;
    std::size_t count = 0, next = 0;
    for (const piece& one : plan.pieces) count += one.what == piece::of::fresh ? one.count : 0;
    vector<Element> fresh;
    fresh.reserve(count);
    const auto emplace = [&](const auto&... copied) -> Element& { return fresh.emplace_back(copied...); };
    state.finish([&] {
        for (const piece& one : plan.pieces) {
            for (std::size_t added = 0; one.what == piece::of::fresh && added != one.count; ++added) {
                build_new<Element>(native(next + added), state, emplace);
            }
            next += one.count;
        }
    });
    rearrange({state.edit(at, &twin), slot_type_of<vector<Element>>}, replaced, plan.pieces, fresh.data());
}

/// Turns some elements of the twin into the native ones. Neither those nor the twin are empty.
template <class Native, class Element>
void update_elements(const Native& native, const vector<Element>& twin, run some, const position& at, walk& state) {
    const auto position_at = [&](std::size_t index) {
        return position_in(access::block_of(twin), some.first + index, twin[some.first + index]);
    };
    if constexpr (std::is_same_v<element_of<Native>, Element> && !stored<Element>::owns) {
        if (some.count == twin.size() && detail::equal(native, twin, state)) return;
        const auto values = contiguous(native);
        const flat_pair both{twin.data() + some.first, some.count, values.data(), values.size(), sizeof(Element)};
        const alignment plan =
            stored<Element>::is_dense ? align_flat(both) : walk::align_slots(slot_type_of<Element>, both);
        follow_pieces(
            plan, [&](std::size_t index) -> const Element& { return values[index]; }, twin, some, at, state);
        for (const run part : plan.changed)
            update_flat(values.data(), twin.data() + some.first, part, position_at, state);
    } else {
        sequence_pair rest(native.begin(), native.size(), std::span(twin).subspan(some.first, some.count), state);
        if (rest.is_empty()) return;
        some = {some.first + static_cast<std::uint32_t>(rest.skipped()),
                static_cast<std::uint32_t>(rest.twins().size())};
        if (rest.is_one_to_one()) return update(*rest.native(0), twin[some.first], position_at(0), state);
        const alignment plan = rest.align_to_native();
        follow_pieces(
            plan, [&](std::size_t index) -> const auto& { return *rest.native(index); }, twin, some, at, state);
        for (const run part : plan.changed) {
            for (std::size_t index = part.first; index != part.first + part.count; ++index) {
                update(*rest.native(index), twin[some.first + index], position_at(index), state);
            }
        }
    }
}

template <class Native, class Map>
void update_entries(const Native& native, const Map& twin, const position& at, walk& state) {
    using K = typename Map::key_type;
    using V = typename Map::mapped_type;
    entry_finder entries(twin);
    const block* map = access::block_of(twin);
    std::vector<bool> is_found(map->count);
    std::vector<const typename Native::value_type*> added;
    for (const auto& item : native) {
        const std::uint32_t entry = entries.find(key_of<Native>(item), state);
        if (entry == no_entry) {
            added.push_back(std::addressof(item));
            continue;
        }
        if (is_found[entry]) state.refuse_same_keys<Map>((*entries.at(entry)).first);
        is_found[entry] = true;
        const position value_at = position_in(map, entry, entries.at(entry)) + tag_stride + stored<K>::stride;
        update(value_of<Native>(item), (*entries.at(entry)).second, value_at, state);
    }
    if (added.empty() && native.size() == twin.size()) return;
    if (added.size() == native.size()) return replace(native, twin, at, state);

    const place handle = state.edit(at, &twin);
    const container whole{handle, slot_type_of<Map>};
    for (std::uint32_t entry = 0; entry < map->count; ++entry) {
        map_entry<K, V> dead;
        if (!is_found[entry] && entries.at(entry).has_value()) erase_entry(whole, entry, &dead);
    }
    for (const auto* item : added) {
        map_entry<K, V> live(std::in_place, twin_from<K>(key_of<Native>(*item), state),
                             twin_from<V>(value_of<Native>(*item), state));
        if (twin.contains((*live).first)) state.refuse_same_keys<Map>((*live).first);
        insert_entry(whole, &live);
    }
}

/// Of a container or box.
template <class Native, class Twin>
void update_within(const Native& native, const Twin& twin, const position& at, walk& state) {
    if constexpr (is_special<Twin>) {
        special<Twin>::update(native, twin, at, state);
    } else if constexpr (makeup_of<Twin> == makeup::box) {
        if (native && twin) return update(*native, *twin, position_in(access::block_of(twin), 0, *twin), state);
        if (native || twin) replace(native, twin, at, state);
    } else if (native.empty() || twin.empty()) {
        if (native.size() != twin.size()) replace(native, twin, at, state);
    } else if constexpr (makeup_of<Twin> == makeup::map) {
        update_entries(native, twin, at, state);
    } else {
        update_elements(native, twin, {0, static_cast<std::uint32_t>(twin.size())}, at, state);
    }
}

template <class Native, class Twin>
void resume_update(walk& state, const walk::job& left) {
    const auto& twin = *static_cast<const Twin*>(resolve(left.where));
    update_within(*static_cast<const Native*>(left.native), twin, walk::position_of(left.where, &twin), state);
}

template <class Native, class Twin>
void update_array(const Native& native, const Twin& twin, const position& at, walk& state) {
    using element = element_of<Twin>;
    const auto position_at = [&](std::size_t index) { return at + index * stored<element>::stride; };
    if constexpr (dense_pair<element_of<Native>, element> && std::tuple_size_v<Twin> > 16) {
        for (const run part :
             changed_runs({twin.data(), twin.size(), std::data(native), twin.size(), sizeof(element)})) {
            update_flat(std::data(native), twin.data(), part, position_at, state);
        }
    } else {
        for (std::size_t index = 0; index != twin.size(); ++index)
            update(native[index], twin[index], position_at(index), state);
    }
}

template <class Native, class Twin>
void update(const Native& native, const Twin& twin, const position& at, walk& state) {
    if constexpr (nests<Twin>) {
        if (!state.is_deep()) return state.deeper([&] { update_within(native, twin, at, state); });
        state.defer({&resume_update<Native, Twin>, const_cast<Native*>(std::addressof(native)), nullptr,
                     state.place_of(at, &twin)});
    } else if constexpr (is_special<Twin>) {
        special<Twin>::update(native, twin, at, state);
    } else if constexpr (makeup_of<Twin> == makeup::product) {
        each_of(typename stored<Twin>::indexes{}, [&](auto part) {
            update(part_of<part()>(native), part_of<part()>(twin), at + stored<Twin>::template offset_of<part()>,
                   state);
        });
    } else if constexpr (makeup_of<Twin> == makeup::array) {
        update_array(native, twin, at, state);
    } else if constexpr (makeup_of<Twin> == makeup::sum) {
        if (held_by(native) != held_by(twin)) return replace(native, twin, at, state);
        one_of(typename stored<Twin>::indexes{}, held_by(twin),
               [&](auto held) { update(part_of<held()>(native), part_of<held()>(twin), at + tag_stride, state); });
    } else if (!detail::equal(native, twin, state)) {
        if constexpr (makeup_of<Twin> == makeup::text) {
            if ((std::min)(text_of(native).size(), twin.size()) > max_inline_text) {
                return walk::edit_text({state.edit(at, &twin), slot_type_of<string>}, twin, text_of(native));
            }
        }
        replace(native, twin, at, state);
    }
}

/// One edit, which `emit(twin, position, walk)` makes.
template <class Twin, class Emit>
void edit_twin(const place& where, Emit emit) {
    const auto& twin = *static_cast<const Twin*>(resolve(where));
    transaction all(begin(where));
    walk state(where);
    state.finish([&] { emit(twin, walk::position_of(where, std::addressof(twin)), state); });
    all.commit();
}

template <class T>
void store_differences(const place& where, const T& changed) {
    edit_twin<T>(where, [&](const T& twin, const position& at, walk& state) { update(changed, twin, at, state); });
}

}  // namespace tenure::detail

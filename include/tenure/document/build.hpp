#pragma once

#include <tenure/compare/equal.hpp>
#include <tenure/document/twin.hpp>
#include <tenure/document/walk.hpp>

/// Making the twin of a native value that the file has none for.
namespace tenure::detail {

/// Of a container or pointer. Its room is reserved first, so that no job finds its twin moved.
template <class Native, class Twin>
void build_within(walk& state, const walk::job& both) {
    const auto& native = *static_cast<const Native*>(both.native);
    auto& twin = *static_cast<Twin*>(both.twin);
    if constexpr (is_special<Twin>) {
        special<Twin>::build(twin, native, state);
    } else if constexpr (makeup_of<Twin> == makeup::map) {
        twin.reserve(native.size());
        for (const auto& item : native) {
            const auto key = twin_from<typename Twin::key_type>(key_of<Native>(item), state);
            build_new<typename Twin::mapped_type>(value_of<Native>(item), state, [&](const auto&... copied) -> auto& {
                const auto [added, is_new] = twin.try_emplace(key, copied...);
                if (!is_new) state.refuse_same_keys<Twin>(key);
                return added->second;
            });
        }
    } else if constexpr (std::is_same_v<element_of<Native>, element_of<Twin>>) {
        twin.assign(native.begin(), native.end());
    } else {
        twin.reserve(native.size());
        for (const auto& element : native) build(twin.emplace_back(), element, state);
    }
}

template <class Native, class Twin>
void build(Twin& twin, const Native& native, walk& state) {
    if constexpr (std::is_same_v<Native, Twin>) {
        twin = native;
    } else if constexpr (nests<Twin>) {
        state.descend(job_of(&build_within<Native, Twin>, native, twin));
    } else if constexpr (is_special<Twin>) {
        special<Twin>::build(twin, native, state);
    } else if constexpr (makeup_of<Twin> == makeup::text) {
        twin = string(text_of(native));
    } else if constexpr (makeup_of<Twin> == makeup::product) {
        each_of(typename stored<Twin>::indexes{},
                [&](auto at) { build(part_of<at()>(twin), part_of<at()>(native), state); });
    } else if constexpr (makeup_of<Twin> == makeup::array) {
        for (std::size_t at = 0; at != twin.size(); ++at) build(twin[at], native[at], state);
    } else {
        if (stored<Native>::reach::tag(native) == std::variant_npos) throw std::bad_variant_access();
        one_of(typename stored<Twin>::indexes{}, held_by(native), [&](auto at) {
            build(stored<Twin>::reach::template emplace<at()>(twin), part_of<at()>(native), state);
        });
    }
}

/// A root for a file.
template <class T>
block* build_root(const T& model, document_walk& state) {
    using twin = twin_of<T>;
    block* root = make_single<twin>();
    try {
        state.run([&] { build(*elements_in<twin>(root), model, state); });
        state.succeed();
    } catch (...) {
        destroy_block(root, layout_of<twin>);
        throw;
    }
    return root;
}

/// The same without links, for a value that is no document's model.
template <class T>
block* copy_as_root(const T& value) {
    identities none;
    document_walk state(none, document_walk::purpose::copy);
    return build_root(value, state);
}

template <class T>
block* default_twin() {
    if constexpr (std::is_default_constructible_v<T>) {
        return copy_as_root(*std::make_unique<T>());
    } else {
        return nullptr;  // `check_default` says why.
    }
}

}  // namespace tenure::detail

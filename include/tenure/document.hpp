#pragma once

// First, so that a compile error from it comes without a long chain of includes.
#include <tenure/detail/diagnostics.hpp>

#include <tenure/document/base.hpp>
#include <tenure/document/migration.hpp>
#include <tenure/tenure.hpp>

namespace tenure {

namespace detail {

template <class T>
struct model_walks {
    using twin = twin_of<T>;

    static void* make() {
        check_default<T>();
        if constexpr (std::is_default_constructible_v<T>) return new T();
        return nullptr;
    }
    static void destroy(void* model) noexcept { delete static_cast<T*>(model); }
    static block* build(const void* model, document_walk& state) {
        return build_root(*static_cast<const T*>(model), state);
    }
    static bool equal(const void* model, const void* held, walk& state) {
        return detail::equal(*static_cast<const T*>(model), *static_cast<const twin*>(held), state);
    }
    static void update(const void* model, const void* held, const position& at, walk& state) {
        detail::update(*static_cast<const T*>(model), *static_cast<const twin*>(held), at, state);
    }
    static void restore(void* model, const void* held, walk& state) {
        detail::restore(*static_cast<T*>(model), *static_cast<const twin*>(held), state);
    }

    static constexpr model_type type{&twin_root_of<T>, &make, &destroy, &build, &equal, &update, &restore};
};

}  // namespace detail

/// A program's own `T`, of standard containers and ordinary classes, beside a file that has its last saved state.
/// The program changes the model as it likes, and `save` finds what it changed. One thread may use it at a time,
/// except through `read` and `write`.
template <class T>
class document : public detail::document_base {
public:
    /// It keeps its address when the document is moved. Assigning another document destroys it.
    T& operator*() { return *static_cast<T*>(model()); }
    const T& operator*() const { return *static_cast<const T*>(model()); }
    T* operator->() { return std::addressof(**this); }
    const T* operator->() const { return std::addressof(**this); }

    /// As those of `file`, on the model. `write` saves when `function` returns, and reverts if either throws.
    template <class Function>
    detail::result_by_value<Function, const T&> read(Function&& function) const {
        const detail::hold beside_readers(opened(), detail::hold::of::reading);
        return std::invoke(function, **this);
    }
    template <class Function>
    detail::result_by_value<Function, T&> write(const step& described, Function&& function) {
        using result_type = detail::result_by_value<Function, T&>;
        if constexpr (std::is_void_v<result_type>) {
            write_by(described, [&] { std::invoke(function, **this); });
        } else {
            std::optional<result_type> result;
            write_by(described, [&] { result.emplace(std::invoke(function, **this)); });
            return std::move(*result);
        }
    }
    template <class Function>
    detail::result_by_value<Function, T&> write(Function&& function) {
        return write(step{}, function);
    }

private:
    friend struct detail::access;
    document(const std::filesystem::path* path, const options& settings, std::span<const migration> migrations,
             bool follows = false)
        : document_base(path, settings, detail::model_walks<T>::type, migrations, follows) {}
};

/// Opens as `open` does, but an upgrade is written only with the first save.
template <class T, std::derived_from<migration>... Migrations>
[[nodiscard]] document<T> open_document(const std::filesystem::path& path, const options& settings = {},
                                        Migrations... migrations) {
    const std::array<migration, sizeof...(Migrations)> steps{std::move(migrations)...};
    return detail::access::make<document<T>>(&path, settings, steps);
}
template <class T, std::derived_from<migration>... Migrations>
[[nodiscard]] document<T> open_document(const std::filesystem::path& path, migration first, Migrations... others) {
    return open_document<T>(path, options{}, std::move(first), std::move(others)...);
}

/// As `follow`. Each `refresh` that finds a change assigns what differs, as `revert` does.
template <class T>
[[nodiscard]] document<T> follow_document(const std::filesystem::path& path, const options& settings = {}) {
    return detail::access::make<document<T>>(&path, settings, std::span<const migration>(), true);
}

/// A new document, which has no file until `save_as`.
template <class T>
[[nodiscard]] document<T> open_document_in_memory(const options& settings = {}) {
    return detail::access::make<document<T>>(nullptr, settings, std::span<const migration>());
}

}  // namespace tenure

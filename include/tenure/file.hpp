#pragma once

#include <tenure/detail/file_base.hpp>
#include <tenure/weak.hpp>

namespace tenure {

/// An open file whose root is a `T`. Any threads may use it at once through `read` and `write`. The other ways to its
/// values take no lock: one thread may change it at a time, and many may read while none does.
template <class T>
class file : public detail::file_base {
public:
    const T& operator*() const { return *static_cast<const T*>(root()); }
    const T* operator->() const { return static_cast<const T*>(root()); }
    [[nodiscard]] guard<T> edit() { return guard<T>(root_place()); }
    /// The guard of its target. Throws `errc::not_found` unless that has an owner in this file.
    template <class Target>
    [[nodiscard]] guard<Target> edit(const shared<Target>& pointer) {
        return guard<Target>(target_place(detail::access::block_of(pointer)));
    }
    template <class Target>
    [[nodiscard]] guard<Target> edit(const weak<Target>& pointer) {
        return edit(pointer.lock());
    }

    /// Calls `function(const T&)` while no `write` runs, and returns its result by value.
    template <class Function>
    detail::result_by_value<Function, const T&> read(Function&& function) const {
        const detail::hold beside_readers(opened(), detail::hold::of::reading);
        return std::invoke(function, **this);
    }
    /// Calls `function(guard<T>)` as one transaction, while no other `read` or `write` runs, and returns its result by
    /// value. Within a `read` it throws `errc::in_transaction`.
    template <class Function>
    detail::result_by_value<Function, guard<T>&> write(const step& described, Function&& function) {
        return write_by(described, [&]() -> detail::result_by_value<Function, guard<T>&> {
            guard<T> whole = edit();
            return std::invoke(function, whole);
        });
    }
    template <class Function>
    detail::result_by_value<Function, guard<T>&> write(Function&& function) {
        return write(step{}, function);
    }

    using file_base::keep_history;
    /// Only edits within `scope`, which the root reaches through fields alone, are steps. Another scope than before
    /// clears the history. Throws `errc::foreign_value` if a shared target lies both within and outside it.
    template <class Scope>
    void keep_history(const history_limits& limits, const guard<Scope>& scope) {
        file_base::keep_history(limits, detail::place_of(scope), detail::slot_type_of<Scope>);
    }
    template <class Scope>
    void keep_history(std::integral auto steps, const guard<Scope>& scope) {
        keep_history(history_limits{.steps = static_cast<std::size_t>(steps)}, scope);
    }

private:
    friend struct detail::access;
    explicit file(detail::file_base opened) noexcept : file_base(std::move(opened)) {}
};

/// Loads the whole file. A missing or empty one starts as `T{}`. One with other types is upgraded, through whichever
/// of the `migrations`, oldest first, it needs, and the `conversion`s among them. If opening is refused, the file's
/// bytes are as they were.
template <class T, std::derived_from<migration>... Migrations>
[[nodiscard]] file<T> open(const std::filesystem::path& path, const options& settings = {}, Migrations... migrations) {
    const std::array<migration, sizeof...(Migrations)> steps{std::move(migrations)...};
    return detail::access::make<file<T>>(detail::opener::open(&path, settings, detail::root_type_of<T>, steps));
}
template <class T, std::derived_from<migration>... Migrations>
[[nodiscard]] file<T> open(const std::filesystem::path& path, migration first, Migrations... others) {
    return open<T>(path, options{}, std::move(first), std::move(others)...);
}

/// A read-only file that stands still until `refresh` moves it to what another has written since.
template <class T>
[[nodiscard]] file<T> follow(const std::filesystem::path& path, const options& settings = {}) {
    return detail::access::make<file<T>>(detail::opener::follow(path, settings, detail::root_type_of<T>));
}

/// A file that lasts as long as it is open, unless `backup` writes it out.
template <class T>
[[nodiscard]] file<T> open_in_memory(const options& settings = {}) {
    return detail::access::make<file<T>>(detail::opener::open(nullptr, settings, detail::root_type_of<T>, {}));
}

}  // namespace tenure

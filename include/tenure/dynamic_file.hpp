#pragma once

#include <tenure/core/compiler.hpp>
#include <tenure/cursor.hpp>
#include <tenure/detail/file_base.hpp>

namespace tenure {

namespace detail {
class runtime_schema;
}

/// What a program without C++ types starts its values as. Each function fills in a zero, through a cursor into a
/// scratch file of the same schema. Without one, that stays zero.
struct dynamic_defaults {
    std::function<void(const cursor& zero)> root{};  ///< Of a new file.
    /// Each record that gains a field in an upgrade. For values on disk, it may be called after the file was opened.
    std::function<void(const cursor& zero)> record{};
};

/// Any file, read and edited by its descriptors. It has the transactions, history and upkeep of `file<T>`.
class TENURE_API dynamic_file : public detail::file_base {
public:
    /// An existing file, with the types that it stores.
    [[nodiscard]] static dynamic_file open(const std::filesystem::path& path, const options& settings = {});
    /// A missing or empty file starts with a zero root. Other stored types are converted; new fields are zero.
    [[nodiscard]] static dynamic_file open(const std::filesystem::path& path, const tenure::schema& types,
                                           const options& settings = {});
    /// The same, with these in place of zeros. An existing file can also keep its own types, whatever they are.
    [[nodiscard]] static dynamic_file open(const std::filesystem::path& path, const tenure::schema& types,
                                           const options& settings, const dynamic_defaults& defaults);
    [[nodiscard]] static dynamic_file open_or_create(const std::filesystem::path& path, const tenure::schema& if_new,
                                                     const options& settings = {},
                                                     const dynamic_defaults& defaults = {});
    /// As `tenure::follow`: with the types that the file stores now, or with these.
    [[nodiscard]] static dynamic_file follow(const std::filesystem::path& path, const options& settings = {});
    [[nodiscard]] static dynamic_file follow(const std::filesystem::path& path, const tenure::schema& types,
                                             const options& settings = {});
    [[nodiscard]] static dynamic_file follow(const std::filesystem::path& path, const tenure::schema& types,
                                             const options& settings, const dynamic_defaults& defaults);
    [[nodiscard]] static dynamic_file open_in_memory(const tenure::schema& types, const options& settings = {});
    [[nodiscard]] static dynamic_file open_in_memory(const tenure::schema& types, const options& settings,
                                                     const dynamic_defaults& defaults);
    /// The same without a log: only room for values, such as a key to look up. Its `stats` are zero, and `backup` is
    /// refused within a transaction.
    [[nodiscard]] static dynamic_file scratch(const tenure::schema& types);

    /// As error messages spell it.
    [[nodiscard]] const std::string& name() const;
    [[nodiscard]] const tenure::schema& schema() const;
    [[nodiscard]] view operator*() const;
    cursor::arrow operator->() const { return {**this}; }
    [[nodiscard]] cursor edit();

    /// As those of `file<T>`, with the root's view and its cursor.
    template <class Function>
    detail::result_by_value<Function, const view&> read(Function&& function) const {
        const detail::hold beside_readers(opened(), detail::hold::of::reading);
        const view whole = **this;
        return std::invoke(function, whole);
    }
    template <class Function>
    detail::result_by_value<Function, cursor&> write(const step& described, Function&& function) {
        return write_by(described, [&]() -> detail::result_by_value<Function, cursor&> {
            cursor whole = edit();
            return std::invoke(function, whole);
        });
    }
    template <class Function>
    detail::result_by_value<Function, cursor&> write(Function&& function) {
        return write(step{}, function);
    }

    /// A zero value of one of `schema()`'s types, to fill in and then store or use as a key. This is an edit.
    /// The ids that a `schema_builder` returns are not those; one past the schema's throws `std::out_of_range`.
    [[nodiscard]] detached_value make(type_id type);
    /// The same for the root type of another schema, such as `builder.finish(id)`. Throws `errc::schema_mismatch` if
    /// the file has no such type.
    [[nodiscard]] detached_value make(const tenure::schema& rooted);

private:
    dynamic_file(std::unique_ptr<detail::engine> file, detail::runtime_schema& types) noexcept;
    friend struct detail::dynamic_access;
    friend class write_lock;

    detail::runtime_schema* types_;  ///< The engine owns them.
};

/// The lock and the turn of `write`, for a caller that cannot pass a function. Transactions begin and end while it is
/// held. It must end on the thread that took it, before the file is destroyed.
class write_lock {
public:
    explicit write_lock(dynamic_file& file) : alone_(file.opened(), detail::hold::of::writing) {}

    /// Lets go, and under `durability::power` waits for the sync, which destruction alone does not.
    void finish() { alone_.finish(); }

private:
    detail::hold alone_;
};

}  // namespace tenure

#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <tenure/core/compiler.hpp>
#include <tenure/core/stored_type.hpp>
#include <tenure/schema.hpp>

/// C++ types as constant data, from which the library builds their schema.
namespace tenure::detail {

struct description;
/// Through a function, so that a type can refer to itself.
using description_source = const description& (*)();

/// A type that a whole file can have.
struct root_type {
    const block_type* type;
    description_source describe;
    block* (*make_default)();
};

struct member_description {
    description_source type;
    std::string_view name{};
};

struct enumerator_description {
    std::string_view name;
    std::int64_t number;
};

/// A field of older files. It was dropped if it has no `new_name`.
struct former_field {
    std::string_view old_name;
    std::string_view new_name;
    bool is_member = false;  ///< Whether the type has a `new_name`, stored or not.
};

/// `Params` for "Sound::Params".
constexpr std::string_view unqualified(std::string_view name) {
    const std::size_t scope = name.substr(0, name.find('<')).rfind("::");
    return scope == std::string_view::npos ? name : name.substr(scope + 2);
}

/// The one field of the record that carries the stored name of a `stored_as` type.
inline constexpr std::string_view proxy_field = "stored_as";

/// What `TENURE_STORED_NAME` and `TENURE_FORMER_NAMES` say of a type.
struct declared_names {
    std::string_view stored{};
    std::span<const std::string_view> former{};
};

struct description {
    tenure::kind kind;
    std::uint32_t stride;
    std::span<const member_description> members{};
    std::string_view name{};  ///< As written in the macro.
    std::uint32_t length = 0;
    std::span<const enumerator_description> enumerators{};
    std::int64_t period_numerator = 1, period_denominator = 1;
    std::span<const former_field> former_fields{};
    const root_type* defaults = nullptr;  ///< Of a record.
    declared_names names{};
};

/// As `schema::name_of` gives it.
TENURE_API std::string name_of(description_source type);

}  // namespace tenure::detail

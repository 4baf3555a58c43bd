#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <tenure/core/compiler.hpp>
#include <vector>

namespace tenure {

/// What a type is. The numbers are those in the file.
enum class kind : std::uint8_t {
    unit = 1,              ///< `std::monostate`: one zero byte.
    boolean = 2,           ///< One byte, 0 or 1.
    character = 3,         ///< `char`: one byte, of no signedness.
    signed_integer = 4,    ///< 1, 2, 4 or 8 bytes, as the stride says.
    unsigned_integer = 5,  ///< Likewise.
    floating = 6,          ///< 4 or 8 bytes, IEEE 754.
    enumeration = 7,       ///< Stored as its one member, an integer. It may name some of its values.
    duration = 8,          ///< Stored as its one member, a number of periods.
    time_point = 9,        ///< Likewise, since 1970-01-01 UTC.
    record = 10,           ///< Named members end to end; one zero byte if there is none.
    tuple = 11,            ///< Likewise without names: `std::pair` and `std::tuple`.
    array = 12,            ///< `length` times its one member; one zero byte if that is 0.
    optional = 13,         ///< A tag, 0 or 1, then its one member or zeros.
    variant = 14,          ///< A tag, then that member, then zeros up to the size of the widest.
    string = 15,
    integer = 16,
    value = 17,       ///< A variant of unit, boolean, integer, 8-byte floating, string, vector and map of itself.
    vector = 18,      ///< A unique pointer to one or more slots of its one member.
    map = 19,         ///< A unique pointer to entries: a tag, 1 before a key and a value (its members), 0 before zeros.
    sorted_map = 20,  ///< Stored as a map is. The order exists only in memory.
    box = 21,         ///< A unique pointer to one slot of its one member.
    shared = 22,      ///< A shared pointer to one slot of its one member.
    weak = 23,        ///< The id of such a slot, which it does not own. It is null unless the root reaches that.
    on_disk = 24,     ///< A unique pointer to a segment with one value of its one member.
    disk_map = 25,    ///< A unique pointer to a sorted table of segments with keys and values (its members).
};

/// A type's position in its schema.
enum class type_id : std::uint32_t {};

/// A field, element, alternative, key or target of a type.
struct member {
    std::string name;  ///< Empty except in a record.
    type_id type{};
    std::uint32_t offset = 0;                 ///< In the slot, or in a map's entry. The builder fills it in.
    std::vector<std::string> former_names{};  ///< What older files call this field. Not stored.
};

struct enumerator {
    std::string name;
    std::int64_t number = 0;  ///< An unsigned 64-bit value wraps.
};

/// A field's change of name.
struct renamed_field {
    std::string old_name;
    std::string new_name;

    friend bool operator==(const renamed_field&, const renamed_field&) = default;
};

/// One type, as data.
struct descriptor {
    tenure::kind kind = tenure::kind::unit;
    std::string name{};        ///< Of a record or a named enumeration.
    std::uint32_t stride = 0;  ///< The slot's size. A number must give it; for the rest the builder fills it in.
    std::vector<member> members{};
    std::uint32_t length = 0;  ///< Of an array.
    std::vector<enumerator> enumerators{};
    std::int64_t period_numerator = 1, period_denominator = 1;  ///< Seconds per tick of a duration or time point.
    std::vector<std::string> dropped_fields{};                  ///< What older files may lose. Not stored.
    /// Renames to a name that was itself renamed or dropped later, so that no member has it. Not stored.
    std::vector<renamed_field> earlier_renames{};
    /// What older files call this record or enumeration as an alternative, as in `TENURE_FORMER_NAMES`. Not stored.
    std::vector<std::string> former_names{};
};

/// The enumerator's name, such as "sorted_map"; empty for a number that is no kind.
TENURE_API std::string_view to_string(kind of) noexcept;

/// The types of one file, checked and in canonical order. `schema_builder` makes one.
class TENURE_API schema {
public:
    [[nodiscard]] type_id root() const noexcept { return type_id{0}; }
    /// The ids are those below this.
    [[nodiscard]] std::uint32_t size() const noexcept { return size_; }
    /// A `value` lists its seven alternatives as members. Throws `std::out_of_range`.
    [[nodiscard]] const descriptor& operator[](type_id type) const { return types_.at(static_cast<std::size_t>(type)); }
    /// Such as "vector<Note>". The census and messages use it. Two types may have the same.
    [[nodiscard]] std::string name_of(type_id type) const;
    /// Whether a slot of this type can hold an owning pointer.
    [[nodiscard]] bool owns(type_id type) const { return owning_.at(static_cast<std::size_t>(type)) != 0; }
    /// The schema of a file whose root is a `type`.
    [[nodiscard]] schema rooted_at(type_id type) const;

    /// Whether a file stores the two alike.
    bool operator==(const schema& other) const;

private:
    friend class schema_builder;
    explicit schema(std::vector<descriptor> types);

    std::uint32_t size_;
    std::vector<descriptor> types_;  ///< Then those of the allocations under a type on disk, if there is one.
    std::vector<std::uint8_t> owning_;
};

/// Collects types in any order. Nothing is checked before `finish`.
class TENURE_API schema_builder {
public:
    /// A type to be defined later, so that it can refer to itself.
    type_id declare();
    void define(type_id declared, descriptor type);
    type_id add(descriptor type);

    /// A type that its kind and members describe in full: `add(kind::string)`, `add(kind::map, {key, value})`.
    type_id add(kind of, const std::vector<type_id>& members = {});
    type_id add_number(kind of, std::uint32_t width_bytes);
    type_id add_array(type_id element, std::uint32_t length);
    type_id add_record(std::string name, std::vector<member> fields);

    /// Checks and lays out what `root` reaches, merges equal types and renumbers them, so that equal programs give
    /// equal bytes on every processor. A stride that was given must agree with the layout.
    /// If given, `renumbered` receives the new id of each id from this builder that `root` reaches.
    /// Throws `std::invalid_argument` for a malformed type and `errc::limit` for too large a one.
    [[nodiscard]] schema finish(type_id root, std::vector<type_id>* renumbered = nullptr) const;

private:
    std::vector<descriptor> types_;
};

}  // namespace tenure

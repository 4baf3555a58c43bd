#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tenure/schema_difference.hpp>
#include <tuple>
#include <vector>

#include "evolution/matching.hpp"
#include "evolution/rules.hpp"

namespace tenure::detail {

/// How the slots of one stored type become those of one expected type, at one place in the schema.
struct conversion {
    enum class method {
        copy,         ///< The same bytes, and nothing beneath them changes.
        number,       ///< To another number type or period, if exact.
        enumeration,  ///< Through `renumbered`.
        members,      ///< Each of `parts`; other fields take their defaults.
        elements,     ///< The one part, for each element of an array.
        alternative,  ///< The part that the stored tag chooses.
        wrap,         ///< The one part, into an optional.
        unwrap,       ///< The one part, out of an optional.
        name,         ///< The one part, into the record that names a `stored_as` type.
        pointer,      ///< The same id; `parts` convert each slot or entry of its allocation.
        disk,         ///< `parts` convert each value, or key and value, from a segment or into one.
        function,     ///< Through one of the program's conversions.
        refuse,
    };

    /// A stored member and the expected one that it becomes.
    struct part {
        std::size_t stored_member;
        std::size_t expected_member;
        std::size_t conversion;
    };

    type_id stored;
    type_id expected;
    std::size_t parent;  ///< The conversion through which the root reaches this one soonest.
    std::string step;    ///< From there.
    std::size_t field;   ///< The conversion of the nearest field around this one, or of the root.

    method how = method::copy;
    std::vector<part> parts{};  ///< In stored order.
    std::map<std::int64_t, std::int64_t> renumbered{};
    /// By number or tag, the enumerators or alternatives that go, and the refusal if a stored value has one.
    std::map<std::int64_t, schema_difference> must_be_unused{};
    std::size_t function = 0;
    bool keeps_unnamed_numbers = true;
    bool drops_fields = false;    ///< Anywhere within the slot.
    bool rewrites_slot = false;   ///< Whether the slot's own bytes may change.
    bool needs_visiting = false;  ///< Whether they, or those of anything beneath, may.
};

/// The comparison of two schemas: what differs, and how to convert it. The root's conversion is the first.
class plan {
public:
    /// Throws `errc::limit` if the two schemas pair up in too many ways.
    plan(const schema& stored, const schema& expected, const extra_rules& rules);

    [[nodiscard]] const std::vector<conversion>& conversions() const { return conversions_; }
    [[nodiscard]] const std::vector<schema_difference>& differences() const { return differences_; }
    /// Unless it is `none`, every difference is automatic, or is only a match that cannot be decided.
    enum class fitness {
        none,
        lacking,  ///< The expected types lack something that the program says nothing about.
        whole,
    };
    [[nodiscard]] fitness fit() const;
    /// A difference at the place of one conversion.
    [[nodiscard]] schema_difference describe(std::size_t index, std::string remedy, bool automatic) const;

private:
    /// A trial of two types, for `likeness_of`. It does not look inside variants, so it starts no further trials.
    plan(const schema& stored, type_id from, const schema& expected, type_id to, const extra_rules& rules);
    [[nodiscard]] likeness likeness_of(type_id stored, type_id expected) const;

    std::size_t link(std::size_t parent, type_id stored, type_id expected, std::string step);
    void add_part(std::size_t index, std::size_t stored_member, std::size_t expected_member, std::string step);
    void note(std::size_t index, std::string remedy);
    void refuse(std::size_t index);
    [[nodiscard]] std::string path_of(std::size_t index) const;

    [[nodiscard]] std::optional<std::size_t> function_for(type_id stored, type_id expected) const;
    [[nodiscard]] matches fields_of(std::size_t index);
    void let_go_if_unused(std::size_t index, std::int64_t number, schema_difference refusal);

    void compare(std::size_t index);
    void compare_wrapped(std::size_t index, conversion::method how, std::string remedy);
    void compare_unwrapped(std::size_t index, conversion::method how, std::string remedy);
    void compare_numbers(std::size_t index);
    void compare_enumerations(std::size_t index);
    void compare_records(std::size_t index);
    void compare_variants(std::size_t index);
    void compare_in_order(std::size_t index, conversion::method how);

    void settle_slot(std::size_t index, std::vector<bool>& settled);
    void settle_visits();

    const schema& stored_;
    const schema& expected_;
    const extra_rules& rules_;
    std::vector<conversion> conversions_;
    std::map<std::tuple<type_id, type_id, std::size_t>, std::size_t> known_;
    std::vector<schema_difference> differences_;
    std::ptrdiff_t undecided_ = 0;  ///< How many of the differences are matches that cannot be decided.
    bool is_trial_ = false, is_lacking_ = false;
};

/// The remedy for a type or value that no rule converts.
inline constexpr const char* conversion_remedy = "give open a tenure::conversion or a migration function";
/// For what a function of one value cannot decide.
inline constexpr const char* migration_remedy = "give open a migration function";

/// The message of `errc::schema_mismatch`: those differences that are not automatic.
[[noreturn]] void throw_mismatch(const std::vector<schema_difference>& differences, std::string_view file_name);

}  // namespace tenure::detail

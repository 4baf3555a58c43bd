#pragma once

#include "dynamic/plain_values.hpp"
#include "packed/packed_value.hpp"

/// Views of what lies in segments, and packing what views show.
namespace tenure::detail {

/// A copy of one value or key of an `on_disk` or a `disk_map`. It may outlive the file.
struct loaded_value {
    /// `layout` is a stride or a `key_format`.
    template <class Layout>
    loaded_value(const runtime_type& type, packed_view packed, const Layout& layout);

    std::shared_ptr<const runtime_schema> types;
    std::string bytes;
    unpacked allocations;
    plain_values value;
};

/// Has what the value of a view owns. The bytes last until the next call.
class view_source final : public allocation_source {
public:
    explicit view_source(const view& of) noexcept;
    [[nodiscard]] std::span<const std::byte> bytes(allocation_id id) const override;
    /// The same, to keep.
    [[nodiscard]] unique_bytes copy(allocation_id id) const;

private:
    const runtime_schema& types_;
    const loaded_value* loaded_;
    mutable unique_bytes last_;
};

/// The type of the keys of a `disk_map`, or with `is_key` false of the values in that or in an `on_disk`.
[[nodiscard]] const runtime_type& held_type(const view& on_disk, bool is_key);
[[nodiscard]] view load_value(const view& on_disk, packed_view value);
[[nodiscard]] view load_key(const view& map, packed_view key);

// These throw `errc::schema_mismatch` unless it has the type that the first holds.
[[nodiscard]] std::string packed_value(const view& on_disk, const view& value);
[[nodiscard]] std::string packed_key(const view& map, const view& key);
[[nodiscard]] std::string packed_key(const view& map, std::string_view key);

}  // namespace tenure::detail

#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "schema/slots.hpp"

namespace tenure::detail {

/// The one checker of structure and ownership, behind `check`, `salvage`, an upgrade and any refused open.
/// It walks an image from its root, in time and memory proportional to it, whatever its bytes.
class survey {
public:
    /// How the root reaches an allocation first.
    struct arrival {
        type_id owner{};  ///< The type that points at it; for the root, its own.
        allocation_id parent = allocation_id::none;
        std::uint32_t offset_bytes = 0;  ///< Of the owner's slot in the parent.
        std::uint32_t owners = 0;        ///< 0 if it is not reached.
    };

    /// A slot, or a map's entry.
    struct spot {
        allocation_id allocation;
        std::uint32_t offset_bytes;
        std::uint32_t size_bytes;
        const descriptor* type;  ///< Null for an entry.
    };

    /// A weak slot that is not zero.
    struct weak_slot {
        spot where;
        allocation_id target;
    };

    /// Zeroing `where` mends the fault. The walk does not follow a faulty pointer.
    using fault_handler = std::function<void(const survey&, const spot& where, std::string_view cause)>;

    survey(const schema& types, const image& state, const fault_handler& on_fault);
    /// One that walks nothing until it is given the root of a small image, whose ids are below `id_limit`.
    survey(const schema& types, const fault_handler& on_fault);
    void walk_value(type_id root, const allocation_source& source, std::uint32_t id_limit);
    survey(const survey&) = delete;
    survey& operator=(const survey&) = delete;

    [[nodiscard]] const id_table<arrival>& arrivals() const { return arrivals_; }
    [[nodiscard]] bool reaches(allocation_id id) const;
    /// How many allocations the root reaches, itself included.
    [[nodiscard]] std::size_t reached() const noexcept { return reached_; }
    /// Those in the allocations that the root reaches.
    [[nodiscard]] const std::vector<weak_slot>& weak_slots() const noexcept { return weak_slots_; }
    /// The slots there of an `on_disk` or a `disk_map` that own what they point at. It reads no segment.
    [[nodiscard]] const std::vector<spot>& disk_slots() const noexcept { return disk_slots_; }
    /// A JSON Pointer to a place in an allocation that is reached.
    [[nodiscard]] std::string path_of(const spot& where) const;

private:
    void walk(type_id root);
    void check_allocation(allocation_id id);
    void check_entries(const descriptor& map);
    void check_slot(type_id id, const std::byte* slot);
    void check_tagged(const descriptor& type, const std::byte* slot);
    void check_tiered(const descriptor& type, const std::byte* slot);
    void check_padding(const descriptor& type, const std::byte* slot, std::size_t used_bytes);
    void check_weak(const weak_slot& slot);
    void follow(const owning_pointer& pointer);
    void report(const descriptor& type, const std::byte* slot, std::string_view cause);
    [[nodiscard]] std::string steps_to(const spot& where) const;

    const schema& types_;
    std::optional<image_source> whole_;
    const segment_table* segments_ = nullptr;
    const allocation_source* source_ = nullptr;
    const fault_handler& on_fault_;
    std::vector<bool> accepts_any_bytes_;
    id_table<arrival> arrivals_;
    std::vector<allocation_id> pending_;
    pointer_list pointers_;
    std::vector<weak_slot> weak_slots_;
    std::vector<spot> disk_slots_;
    std::size_t reached_ = 1;
    allocation_id current_ = allocation_id::root;
    std::span<const std::byte> current_bytes_;
};

/// Zeroes the weak slots whose targets the walk did not reach, so that those ids are free for others. Returns the
/// allocations that this changed.
std::vector<allocation_id> zero_expired(const survey& walk, image& state);

/// Throws `errc::corrupt` at the first fault.
survey::fault_handler refusing_faults(const std::string& file_name);

/// Calls `visit(id, size_bytes)` for each allocation of an image but its schema.
template <class Visit>
void for_each_allocation(const image& state, Visit&& visit) {
    state.for_each([&](allocation_id id, const unique_bytes& contents) {
        if (contents && id != allocation_id::schema) visit(id, contents->count);
    });
}

/// The ids in an image, but for the schema's.
std::vector<allocation_id> ids_in(const image& state);

/// Whether nothing was ever committed.
bool is_empty(const image& state);

/// The schema that an image stores. Throws `errc::not_a_tenure_file` if it has no commit, or as `decode_schema` does.
schema schema_in(const image& state, std::string_view file_name);

}  // namespace tenure::detail

#pragma once

#include <memory>
#include <optional>
#include <string>
#include <tenure/core/bytes.hpp>
#include <tenure/core/cipher.hpp>

#include "core/id_table.hpp"

/// A *segment* is an immutable run of bytes that is read on demand. One allocation *names* it, and so owns it.
namespace tenure::detail {

/// Where a segment lies. These are the bytes of the allocation that names it.
struct segment_place {
    static constexpr std::uint32_t stride = 20;

    std::uint64_t offset = 0;      ///< 0 unless it is in a file.
    std::uint64_t checksum = 0;    ///< Of its bytes alone, so it is the same in every file in the clear.
    std::uint32_t size_bytes = 0;  ///< Never 0.

    void encode(std::byte* slot) const noexcept {
        store_little(slot, offset);
        store_little(slot + 8, checksum);
        store_little(slot + 16, size_bytes);
    }
    static segment_place decoded(const std::byte* slot) noexcept {
        return {load_little<std::uint64_t>(slot), load_little<std::uint64_t>(slot + 8),
                load_little<std::uint32_t>(slot + 16)};
    }
    friend bool operator==(const segment_place&, const segment_place&) = default;
};

/// Has the bytes of segments: a file, memory, or a conversion of other segments. Any threads may read at once.
class segment_source {
public:
    virtual ~segment_source() = default;
    /// They are in `room`, or last as long as this does. Throws `errc::corrupt`, `errc::closed` or `errc::io`.
    [[nodiscard]] virtual std::string_view read(const segment_place& place, std::string& room) const = 0;
    /// Whether reading may also throw `errc::schema_mismatch`, or whatever a program's conversion does.
    [[nodiscard]] virtual bool may_refuse() const noexcept { return false; }
    /// Of the file, for messages. Empty without one.
    [[nodiscard]] virtual std::string_view name() const noexcept { return {}; }
};

struct segment {
    segment_place place;
    std::shared_ptr<const segment_source> source;
    /// Whether its place speaks of encrypted bytes and their seal, and so says little of its *content*.
    bool is_sealed = false;
    std::optional<std::uint64_t> sealed_content_checksum{};  ///< Only its writer knows it.
    // For its register. A reader may know only that it came somewhere between the two.
    mutable std::uint64_t birth_position = 0;  ///< No state of the log before this has it.
    mutable std::uint64_t seen_position = 0;   ///< Of the first state that is known to have it.

    [[nodiscard]] std::string_view read(std::string& room) const { return source->read(place, room); }
    [[nodiscard]] std::uint32_t content_bytes() const noexcept {
        return place.size_bytes - (is_sealed && place.size_bytes > seal_bytes ? std::uint32_t{seal_bytes} : 0);
    }
    [[nodiscard]] std::optional<std::uint64_t> content_checksum() const noexcept {
        return is_sealed ? sealed_content_checksum : place.checksum;
    }
    /// Whether it has the other's content, if their checksums can tell.
    [[nodiscard]] std::optional<bool> matches(const segment& other) const noexcept;
    /// The same, reading both where they cannot. One that is damaged or closed matches none.
    [[nodiscard]] bool has_content_of(const segment& other) const;
};

/// While there is one, the segment's space is not reused.
using segment_ref = std::shared_ptr<const segment>;

/// A `T` for each allocation that names a segment. Those may be few among many.
template <class T>
class by_segment_id {
public:
    /// Null if it names none.
    [[nodiscard]] const T* find(allocation_id id) const noexcept {
        const T* found = has_room_ ? entries_.find(id) : nullptr;
        return found == nullptr || *found == T() ? nullptr : found;
    }
    /// `T()` stands for none. It cannot fail for an id that it was given before.
    T& operator[](allocation_id id) {
        if (T* found = entries_.find(id)) return *found;
        has_room_ = true;
        entries_.trust_below(entries_.trusted() + 64);
        return entries_[id];
    }
    void erase(allocation_id id) noexcept {
        if (T* found = has_room_ ? entries_.find(id) : nullptr) *found = T();
    }
    /// If not, there never was one.
    [[nodiscard]] bool may_have_any() const noexcept { return has_room_; }
    template <class Visit>
    void for_each(Visit visit) const {
        entries_.for_each([&](allocation_id id, const T& entry) {
            if (entry != T()) visit(id, entry);
        });
    }

private:
    id_table<T> entries_;
    bool has_room_ = false;
};

using segment_table = by_segment_id<segment_ref>;

struct named_segment {
    allocation_id id;
    segment_ref content;
};

/// Throws `errc::limit`, for a value that no segment could hold.
[[noreturn]] void refuse_large_value(std::string_view file_name = "");

}  // namespace tenure::detail

#include "journal/record.hpp"

namespace tenure::detail {
namespace {

/// Reads varints of up to five bytes. After one that is cut off or too large, `ok` stays false.
struct number_reader {
    const std::byte* at;
    const std::byte* end;
    bool ok = true;

    std::uint64_t wide() noexcept {
        std::uint64_t number = 0;
        for (unsigned shift = 0; shift < 35 && at != end; shift += 7) {
            const auto part = static_cast<std::uint64_t>(*at++);
            number |= (part & 0x7F) << shift;
            if (part < 0x80) return number;
        }
        ok = false;
        return 0;
    }

    std::uint32_t size() noexcept {
        const std::uint64_t number = wide();
        if (number > max_allocation_bytes) ok = false;
        return static_cast<std::uint32_t>(number);
    }
};

}  // namespace

bool decode_record(std::span<const std::byte>& payload, record& found) noexcept {
    number_reader numbers{payload.data(), payload.data() + payload.size()};
    const std::uint64_t first = numbers.wide();
    found = {static_cast<record_kind>(first % (1U << record_kind_bits)),
             allocation_id{static_cast<std::uint32_t>(first >> record_kind_bits)}};
    switch (found.kind) {
        case record_kind::whole: found.size_bytes = found.removed_bytes = found.inserted_bytes = numbers.size(); break;
        case record_kind::put: found.size_bytes = numbers.size(); [[fallthrough]];
        case record_kind::write:
            found.offset_bytes = numbers.size();
            found.removed_bytes = found.inserted_bytes = numbers.size();
            break;
        case record_kind::splice:
        case record_kind::gap:
            found.offset_bytes = numbers.size();
            found.removed_bytes = numbers.size();
            found.inserted_bytes = numbers.size();
            break;
        case record_kind::free: break;
        default: return false;
    }
    if (!numbers.ok || found.id == allocation_id::none) return false;
    if (found.states_size() && std::uint64_t{found.offset_bytes} + found.inserted_bytes > found.size_bytes) return false;
    if (found.kind != record_kind::gap && found.kind != record_kind::free) {
        if (found.inserted_bytes > static_cast<std::size_t>(numbers.end - numbers.at)) return false;
        found.inserted = numbers.at;
        numbers.at += found.inserted_bytes;
    }
    payload = {numbers.at, numbers.end};
    return true;
}

}  // namespace tenure::detail

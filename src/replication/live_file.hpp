#pragma once

#include "replication/rebuild.hpp"

namespace tenure::replication {

/// A restored file that takes further shipments in place, beside its readers. At every moment, also after a power cut,
/// it has the old state or the new.
class live_file {
public:
    explicit live_file(rebuilt_file published);

    /// Takes the chunks from `first` to `state`, which are one shipment. False if that would overwrite what the present
    /// state or a reader needs. Then, as after an exception, it is of no more use but for its `disk`.
    [[nodiscard]] bool apply(catalog& listed, chunk_ref first, chunk_ref state);

    [[nodiscard]] detail::disk_file& disk() const noexcept { return *disk_; }

private:
    struct segment_room {
        detail::segment_place place;
        std::uint64_t death_position = detail::max_position;  ///< No state from here on has it.
    };
    struct in_use : std::exception {};

    /// Throws `in_use`.
    void write(std::uint64_t offset, std::span<const std::byte> bytes);
    void await_readers(std::uint64_t pin, std::uint64_t mark);
    void take(catalog& listed, chunk_ref first, chunk_ref state);

    std::unique_ptr<detail::disk_file> disk_;
    outline contents_;
    std::map<std::uint64_t, segment_room> segments_;  ///< By offset: all that have not been overwritten.
};

}  // namespace tenure::replication

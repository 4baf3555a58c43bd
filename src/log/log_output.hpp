#pragma once

#include <algorithm>
#include <array>
#include <tenure/core/error.hpp>

#include "log/syncer.hpp"

namespace tenure::detail {

/// The writes of a log's writer. It counts them, and tells the syncer of any failure but a lack of space.
struct log_output {
    disk_file& disk;
    syncer& syncing;
    std::uint64_t written_bytes = 0;
    bool partly_written = false;  ///< Whether a write failed midway.

    void write(std::uint64_t offset, std::span<const std::byte> bytes) {
        try {
            for (std::size_t done = 0; done < bytes.size();) {
                done += disk.write_some(offset + done, bytes.subspan(done));
                partly_written = done < bytes.size();
            }
        } catch (const error& failure) {
            if (failure.code() != errc::disk_full) syncing.note_failure();
            throw;
        }
        written_bytes += bytes.size();
    }

    /// With the zeros that follow them in memory, which do not count.
    void write_frames(std::uint64_t offset, std::span<const std::byte> frames) {
        write(offset, {frames.data(), frames.size() + frame_head_bytes});
        written_bytes -= frame_head_bytes;
    }

    void write_zeros(file_range range) {
        static std::array<std::byte, max_payload_bytes> zeros;
        for (std::uint64_t at = range.offset; at < range.end(); at += zeros.size()) {
            write(at,
                  {zeros.data(), static_cast<std::size_t>(std::min<std::uint64_t>(range.end() - at, zeros.size()))});
        }
    }
};

}  // namespace tenure::detail

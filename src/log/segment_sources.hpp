#pragma once

#include <tenure/core/compiler.hpp>

#include "core/gate.hpp"
#include "io/disk.hpp"
#include "io/fork.hpp"
#include "memory/segment.hpp"

namespace tenure::detail {

/// A segment that is in no file yet. Throws `errc::limit` past 4 GiB.
[[nodiscard]] segment_ref segment_in_memory(std::string bytes);

/// Whether the file has a segment's bytes at its place. It leaves in `room` what is there, and zeros past the end.
[[nodiscard]] TENURE_API bool read_segment(disk_file& disk, const segment_place& place, std::string& room);

/// For a message: the segment's size and offset, and then `problem`.
[[nodiscard]] TENURE_API std::string segment_problem(const segment_place& place,
                                                     std::string_view problem = "is damaged");

/// The segments of one open file.
class file_segments final : public segment_source, public std::enable_shared_from_this<file_segments> {
public:
    /// `cipher` is null for a file in the clear.
    file_segments(std::shared_ptr<disk_file> disk, std::shared_ptr<const file_cipher> cipher)
        : name_(disk->name()), disk_(std::move(disk)), cipher_(std::move(cipher)) {}

    /// For one who learns of it only later. No other thread may be calling `at`.
    void use_cipher(const std::shared_ptr<const file_cipher>& cipher) noexcept;
    [[nodiscard]] segment_ref at(const segment_place& place, std::optional<std::uint64_t> content_checksum = {}) const;

    [[nodiscard]] std::string_view read(const segment_place& place, std::string& room) const override;
    [[nodiscard]] std::string_view name() const noexcept override { return name_; }
    /// Lets go of the file once no thread is reading.
    void close() noexcept;

private:
    const std::string name_;
    process_mark process_;
    mutable gate reading_;
    std::shared_ptr<disk_file> disk_;
    std::shared_ptr<const file_cipher> cipher_;
};

}  // namespace tenure::detail

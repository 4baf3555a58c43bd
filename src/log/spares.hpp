#pragma once

#include <optional>
#include <vector>

#include "log/header.hpp"

namespace tenure::detail {

/// Records that are kept outside the log, after each copy of the header. Only salvage reads them. See docs/salvage.md.
struct spare {
    static constexpr std::size_t offset_in_page = 512;
    static constexpr std::size_t page_share_bytes = 4096 - offset_in_page;
    static constexpr std::size_t head_bytes = 20;
    static constexpr std::size_t max_record_bytes = page_share_bytes - head_bytes;  ///< With any seal.

    std::uint64_t position = 0;  ///< The end of a commit, after which the records were true.
    bool synced = false;         ///< Whether that commit was on the disk, so that no power cut can have undone it.
    std::vector<std::byte> records{};
};

/// Nothing if that copy of the header has no intact spare of this file.
std::optional<spare> read_spare(disk_file& disk, std::size_t copy, const header& fields);
/// Leaves no byte of the spare that stood there. It does not sync.
void write_spare(disk_file& disk, std::size_t copy, const header& fields, const spare& kept);

}  // namespace tenure::detail

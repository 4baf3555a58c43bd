#pragma once

#include <string>
#include <vector>

#include "log/keyring.hpp"
#include "log/spares.hpp"

namespace tenure::detail {

/// Records that follow each other in a log with none lost between them. They are well formed.
struct stretch {
    struct placed_spare {
        std::size_t offset_bytes;  ///< In `records`: it tells how things stood before the record there.
        spare kept;                ///< It is `synced` only if it is sure to belong there.
    };

    std::string loss_before{};  ///< For the user. The first stretch has none.
    std::vector<std::byte> records{};
    std::vector<placed_spare> spares{};  ///< In order.
};

struct scavenged_log {
    std::vector<stretch> stretches{1};  ///< Oldest first. A log that is intact is one.
    std::shared_ptr<const file_cipher> cipher{};
};

/// What is left of a log. Throws as `scavenge` does.
scavenged_log read_stretches(disk_file& disk, keyring& keys);

}  // namespace tenure::detail

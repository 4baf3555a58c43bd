#pragma once

#include "simulator/trial.hpp"

namespace simulator {

struct sharing_tally : tally {
    std::uint64_t turns = 0;
    std::uint64_t refreshes = 0;  ///< That found a change.
    std::uint64_t kills = 0;
};

/// Runs writers that take turns, and followers, on one file through failures and crashes that follow from the seed.
/// Returns the first violation, or an empty string.
std::string run_sharing_trial(std::uint64_t seed, sharing_tally& counts, const std::optional<tenure::key>& key = {});
/// The same with values that stay on disk.
std::string run_archive_sharing_trial(std::uint64_t seed, sharing_tally& counts,
                                      const std::optional<tenure::key>& key = {});

}  // namespace simulator

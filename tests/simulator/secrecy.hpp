#pragma once

#include <set>

#include "simulator/trial.hpp"

namespace simulator {

/// While it lives, it looks at each nonce that its keys use, and at every byte that any simulated disk is given.
class secrecy {
public:
    secrecy();
    secrecy(const secrecy&) = delete;
    ~secrecy();

    /// As `workload::key_of`.
    [[nodiscard]] tenure::key key_of(const std::vector<unsigned>& numbers);
    [[nodiscard]] workload encrypted(workload work);

    /// The first, or an empty string.
    [[nodiscard]] const std::string& violation() const noexcept { return violation_; }
    [[nodiscard]] std::size_t nonce_count() const noexcept { return nonces_.size(); }
    void note_nonce(const std::byte* nonce);

private:
    std::vector<tenure::key> keys_;
    std::set<std::array<std::byte, 24>> nonces_;  ///< Under all keys together.
    std::string violation_;
};

}  // namespace simulator

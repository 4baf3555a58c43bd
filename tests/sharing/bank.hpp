#pragma once

#include <numeric>
#include <tenure/tenure.hpp>

#include "support/scratch.hpp"

namespace banking {

struct bank {
    tenure::vector<int> balances{100, 100, 100, 100};
    std::array<int, 8> transfers{};  ///< By whoever made them.
    tenure::map<int, tenure::string> receipts{};
};
TENURE_RECORD(bank, balances, transfers, receipts)

inline int total_of(const bank& state) { return std::accumulate(state.balances.begin(), state.balances.end(), 0); }
inline int transfers_in(const bank& state) {
    return std::accumulate(state.transfers.begin(), state.transfers.end(), 0);
}

/// Returns how many this teller has now made.
inline int transfer(const tenure::guard<bank>& state, std::size_t teller) {
    const int count = state->transfers[teller] + 1;
    state.balances()[teller % 4] -= count;
    state.balances()[static_cast<std::size_t>(count) % 4] += count;
    state.receipts().insert_or_assign(count % 64, support::long_text(count));
    state.transfers()[teller].set(count);
    return count;
}

}  // namespace banking

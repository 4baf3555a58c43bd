// Runs trials until enough crash states have been checked. See scripts/soak.

#include <iostream>
#include <string_view>

#include "simulator/secrecy.hpp"
#include "simulator/sharing_trial.hpp"

int main(int argc, char** argv) {
    const std::string_view name = argc == 4 || (argc == 5 && argv[4] == std::string_view("encrypted")) ? argv[1] : "";
    if (name != "journal" && name != "typed" && name != "cursors" && name != "segments" && !name.ends_with("sharing")) {
        std::cerr << "usage: soak journal|typed|cursors|segments|sharing|segment-sharing CRASH_STATES FIRST_SEED "
                     "[encrypted]\n";
        return 2;
    }
    auto work = name == "typed"      ? simulator::typed_workload()
                : name == "cursors"  ? simulator::cursor_workload()
                : name == "segments" ? simulator::archive_workload()
                                     : simulator::journal_workload();
    std::optional<simulator::secrecy> watch;
    std::optional<tenure::key> key;
    if (argc == 5) {
        work = watch.emplace().encrypted(work);
        key = watch->key_of({0});
    }
    const std::uint64_t wanted = std::stoull(argv[2]), first_seed = std::stoull(argv[3]);
    simulator::sharing_tally counts;
    std::uint64_t seed = first_seed;
    int violations = 0;
    for (; counts.crash_states() < wanted && violations < 10; ++seed) {
        if (const std::string violation = name == "sharing"           ? run_sharing_trial(seed, counts, key)
                                          : name.ends_with("sharing") ? run_archive_sharing_trial(seed, counts, key)
                                                                      : run_trial(work, seed, counts);
            !violation.empty()) {
            std::cerr << name << ": " << violation << '\n';
            ++violations;
        }
    }
    std::cout << name << ": seeds " << first_seed << " to " << seed - 1 << ", " << counts.commits << " commits, "
              << counts.power_cuts << " power cuts, " << counts.process_crashes << " process crashes, "
              << counts.disk_failures << " disk failures, " << counts.memory_failures << " failed allocations, "
              << counts.evictions << " evicted pages, " << counts.torn_reads << " torn reads, ";
    if (name.ends_with("sharing")) {
        std::cout << counts.turns << " turns, " << counts.refreshes << " refreshes, " << counts.kills << " kills, ";
    }
    if (watch) {
        std::cout << counts.key_changes << " changes of key, " << watch->nonce_count() << " nonces, ";
        if (!watch->violation().empty()) std::cerr << name << ": " << watch->violation() << '\n';
        violations += watch->violation().empty() ? 0 : 1;
    }
    std::cout << violations << " violations\n";
    return violations == 0 ? 0 : 1;
}

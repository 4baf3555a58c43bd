// Workloads that only Tenure has.
#include <optional>

#include "engines/stored.hpp"
#include "workloads/workloads.hpp"

namespace bench {
namespace {

struct Node {
    tenure::string name{};
    tenure::vector<Node> children{};
};
TENURE_RECORD(Node, name, children)

struct Forest {
    tenure::vector<Node> left{}, right{};
};
TENURE_RECORD(Forest, left, right)

/// A node with up to ten children, which owns `allocations` in all: each name is one, and so is each list.
Node make_tree(std::uint32_t allocations) {
    Node node{.name = std::string_view(name_of(allocations))};
    if (allocations < 3) return node;
    std::uint32_t rest = allocations - 2;
    for (std::uint32_t children = rest < 30 ? rest : 10; children > 0; --children) {
        const std::uint32_t share = rest / children;
        node.children.push_back(make_tree(share));
        rest -= share;
    }
    return node;
}

/// Moves the one node of the forest from side to side.
double time_per_transfer(const Trial& trial, tenure::file<Forest>& file) {
    const auto move = [&](auto from, auto to) { file.transact([&] { to.push_back(from.pop()); }); };
    auto forest = file.edit();
    return 0.5 * time_per_call(trial.seconds / 10, 100, [&] {
               move(forest.left(), forest.right());
               move(forest.right(), forest.left());
           });
}

struct NewRecord {
    std::uint64_t id = 0;
    double x = 0, y = 0, z = 0;
    tenure::string name{};
    std::int32_t rating = 3;
};
TENURE_RECORD(NewRecord, id, x, y, z, name, rating)

struct NewStore {
    tenure::vector<NewRecord> records{};
    tenure::map<tenure::string, tenure::string> texts{};
    tenure::string document{};
};
TENURE_RECORD(NewStore, records, texts, document)

std::uint64_t digest_of_new_records(std::uint32_t first, std::uint32_t count) {
    std::uint64_t sum = 0;
    for (std::uint32_t id = first; id < first + count; ++id) sum += digest(new_record(id, name_of(id)));
    return sum;
}

}  // namespace

void queue(const Trial& trial) {
    verify_reopened(trial, isolated([&] {
                        load_records(*trial.open(), trial.records);
                        auto file = tenure::open<Store>(trial.path);
                        auto records = file.edit().records();
                        std::uint32_t next = trial.records;
                        const auto turn = [&] {
                            records.push_back(to_stored(new_record(next, name_of(next))));
                            records.remove(0);
                            ++next;
                        };
                        CleaningGauge gauge;
                        warm_up(turn, [&] { return gauge.is_cleaning(file.stats()); });
                        trial.report("", time_per_call(trial.seconds, 100, turn) / 2);
                        return digest_of_new_records(next - trial.records, trial.records);
                    }));
}

void tree(const Trial& trial) {
    isolated([&] {
        std::optional<Node> plain = make_tree(trial.records);
        const Stopwatch watch;
        plain.reset();
        trial.report(".destroy", watch.seconds());
        return 0;
    });
    const std::uint64_t empty = isolated([&] {
        auto file = tenure::open<Forest>(trial.path);
        const std::uint64_t allocations = file.census().allocations;
        auto left = file.edit().left();
        left.push_back(make_tree(1));
        trial.report(".transfer-leaf", time_per_transfer(trial, file));
        left[0].set(make_tree(trial.records));
        trial.report(".transfer", time_per_transfer(trial, file));
        return allocations;
    });
    isolated([&] {
        auto file = tenure::open<Forest>(trial.path);
        verify(file.census().allocations == empty + 1 + trial.records);
        const Stopwatch watch;
        file.edit().left().erase(0);
        trial.report(".free", watch.seconds());
        return 0;
    });
    verify(empty == isolated([&] { return tenure::open<Forest>(trial.path).census().allocations; }));
}

void upgrade(const Trial& trial) {
    isolated([&] {
        load_records(*trial.open(), trial.records);
        return 0;
    });
    const std::uint64_t expected = digest_of_new_records(0, trial.records);
    verify_reopened(trial, expected);
    wake_memory(trial);
    isolated([&] {
        const Stopwatch watch;
        const auto file = tenure::open<NewStore>(trial.path);
        trial.report("", watch.seconds());
        return 0;
    });
    verify(expected == isolated([&] {
               const auto file = tenure::open<NewStore>(trial.path);
               std::uint64_t sum = 0;
               for (const auto& [id, x, y, z, name, rating] : file->records) {
                   verify(rating == NewRecord{}.rating);
                   sum += digest({id, x, y, z, name});
               }
               return sum;
           }));
}

}  // namespace bench

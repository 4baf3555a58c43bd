// Large containers: filling, growing, searching and opening them.
#include <ranges>
#include <unordered_map>
#include <vector>

#include "engines/stored.hpp"
#include "workloads/workloads.hpp"

namespace bench {
namespace {

using Numbers = tenure::map<std::uint64_t, std::uint64_t>;
using PlainNumbers = std::unordered_map<std::uint64_t, std::uint64_t>;

std::uint64_t scattered(std::uint64_t number) { return (number ^ number << 23) * 0x2545'F491'4F6C'DD1D; }

double time_per_lookup(const Trial& trial, const auto& numbers, const auto& key_for) {
    Random random;
    std::vector<std::uint64_t> keys(numbers.size());
    std::uint64_t expected = 0;
    for (std::uint64_t& key : keys) {
        const std::uint32_t number = random.below(keys.size());
        key = key_for(number);
        expected += number;
    }
    return time_per_call(trial.seconds / 8, 1,
                         [&] {
                             std::uint64_t sum = 0;
                             for (const std::uint64_t key : keys) sum += numbers.find(key)->second;
                             verify(sum == expected);
                         }) /
           static_cast<double>(keys.size());
}

void report_lookups(const Trial& trial, std::string_view suffix, const auto& key_for) {
    isolated([&] {
        const std::uint32_t count = trial.records / 10;
        if (trial.is_tenure()) {
            auto file = tenure::open<Numbers>(trial.path + std::string(suffix));
            for (std::uint32_t number = 0; number < count; ++number)
                file.edit().insert_or_assign(key_for(number), number);
            trial.report(suffix, time_per_lookup(trial, *file, key_for));
        } else {
            PlainNumbers numbers;
            for (std::uint32_t number = 0; number < count; ++number) numbers[key_for(number)] = number;
            trial.report(suffix, time_per_lookup(trial, numbers, key_for));
        }
        return 0;
    });
}

struct PlainRow {
    std::uint64_t id;
    double x, y, z;
    std::string name;
};

/// Calls `add(container, number)` on a file's guard, or on the standard container.
template <class Stored, class Plain>
void report_worst_addition(const Trial& trial, std::string_view suffix, std::uint64_t count, const auto& add) {
    wake_memory(trial);
    isolated([&] {
        std::uint64_t number = 0;
        if (trial.is_tenure()) {
            auto file = tenure::open<Stored>(trial.path + std::string(suffix), {.wait_for_disk = false});
            const auto all = file.edit();
            trial.report(suffix, worst_of(count, [&] { add(all, number++); }));
            verify(file->size() == count);
        } else {
            Plain all;
            trial.report(suffix, worst_of(count, [&] { add(all, number++); }));
            verify(all.size() == count);
        }
        return 0;
    });
}

}  // namespace

void append_range(const Trial& trial) {
    const auto make = [](std::uint32_t id) { return to_stored(new_record(id, name_of(id))); };
    wake_memory(trial);
    verify_reopened(trial, isolated([&] {
                        auto file = tenure::open<Store>(trial.path);
                        const Stopwatch watch;
                        file.edit().records().append(std::views::iota(0U, trial.records) | std::views::transform(make));
                        trial.report("", watch.seconds());
                        std::uint64_t sum = 0;
                        for (std::uint32_t id = 0; id < trial.records; ++id) sum += digest(new_record(id, name_of(id)));
                        return sum;
                    }));
}

void lookup_by_number(const Trial& trial) {
    report_lookups(trial, ".consecutive", [](std::uint64_t number) { return number; });
    report_lookups(trial, ".scattered", scattered);
}

void growth(const Trial& trial) {
    report_worst_addition<Numbers, PlainNumbers>(trial, ".map", std::uint64_t{trial.records} * 4,
                                                 [](auto& map, std::uint64_t key) { map.insert_or_assign(key, key); });
    report_worst_addition<tenure::vector<Record>, std::vector<PlainRow>>(
        trial, ".vector", std::uint64_t{trial.records} * 8, [](auto& rows, std::uint64_t id) {
            rows.push_back({id, 1, 2, 3, "short"});
        });
}

void huge_text(const Trial& trial) {
    const std::string piece(trial.records, 'x');
    constexpr std::size_t pieces = 1000;
    isolated([&] {
        auto file = tenure::open<tenure::string>(trial.path);
        for (std::size_t count = 0; count < pieces; ++count) file.edit().append(piece);
        return 0;
    });
    isolated([&] {
        const double before = resident_bytes();
        const auto file = tenure::open<tenure::string>(trial.path);
        trial.report(".memory", resident_bytes() - before);
        trial.report(".peak", peak_resident_bytes() - before);
        verify(file->size() == pieces * piece.size() && file->view().find_first_not_of('x') == std::string_view::npos);
        return 0;
    });
}

}  // namespace bench

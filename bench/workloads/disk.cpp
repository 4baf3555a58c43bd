// Twice as many records as the other workloads have, of 100 bytes each, which are not to be kept in memory.
#include <sys/stat.h>

#include <fstream>
#include <tenure/json.hpp>

#include "engines/tenure_table.hpp"
#include "workloads/workloads.hpp"

namespace bench {
namespace {

struct RatedMessage {
    tenure::string text{};
    std::int32_t rating = 3;
};
TENURE_RECORD(RatedMessage, text, rating)

constexpr std::size_t text_bytes = 92, record_bytes = sizeof(std::uint64_t) + text_bytes;
constexpr std::uint32_t transaction_size = 1000, most_updates = 1'000'000;

using OpenTable = std::unique_ptr<Table> (*)(const std::string& path, bool read_only);

/// A text ends in its key, and its first letter tells whether it is an update.
class Texts {
public:
    std::string_view of(std::uint32_t key, bool is_update = false) {
        std::string_view(Label<8>("", key)).copy(&text_[text_bytes - 8], 8);
        text_[0] = is_update ? 'u' : 'n';
        return text_;
    }
    static void check(std::uint32_t key, std::string_view text) {
        verify(text.size() == text_bytes && text.ends_with(std::string_view(Label<8>("", key))));
    }

private:
    Random random_;
    std::string text_{random_text(random_, text_bytes, text_bytes)};
};

auto files_of(const Trial& trial) {
    return std::filesystem::recursive_directory_iterator(std::filesystem::path(trial.path).parent_path());
}

/// Its blocks, since LMDB's file ends in a hole.
std::streamsize bytes_of(const std::filesystem::path& file) {
    struct stat status {};
    return stat(file.c_str(), &status) == 0 ? 512 * status.st_blocks : 0;
}

double folder_bytes(const Trial& trial) {
    double bytes = 0;
    for (const auto& entry : files_of(trial)) bytes += static_cast<double>(bytes_of(entry));
    return bytes;
}

/// A virtual machine may drop idle pages from its cache long before memory is short.
void read_files(const Trial& trial) {
    std::string part(1 << 20, '\0');
    for (const auto& entry : files_of(trial)) {
        std::ifstream file(entry.path(), std::ios::binary);
        for (std::streamsize left = entry.is_regular_file() ? bytes_of(entry) : 0; left > 0 && file;)
            left -= file.read(part.data(), std::ssize(part)).gcount();
    }
}

class Steps {
public:
    Steps(const Trial& trial, OpenTable open) : trial_(trial), open_(open) {}

    /// Runs `work` in a process of its own. Its peak memory is the figure `name`.
    void step(std::string_view name, const std::function<void()>& work) const {
        isolated([&] {
            work();
            if (!name.empty()) trial_.report(name, peak_resident_bytes());
            return 0;
        });
    }

    /// Returns the time of each record, with its share of closing.
    double load() {
        const Stopwatch watch;
        auto table = open_(trial_.path, false);
        for (std::uint32_t key = 0; key < count;) {
            table->transact([&] {
                for (const std::uint32_t end = std::min(count, key + transaction_size); key < end; ++key)
                    table->append(key, texts_.of(key));
            });
        }
        table.reset();
        return watch.seconds() / count;
    }

    void report_opening(std::string_view name) const {
        read_files(trial_);
        step("", [&] {
            const Stopwatch watch;
            const auto table = open_(trial_.path, true);
            table->look_up(count / 3, Texts::check);
            trial_.report(name, watch.seconds());
        });
    }

    void report_lookups(std::string_view name) const {
        step("", [&] {
            const auto table = open_(trial_.path, true);
            const Table::Visitor check = Texts::check;
            Random random;
            const auto look_up = [&] { table->look_up(random.below(count), check); };
            time_per_call(trial_.seconds / 2, 100, look_up);
            trial_.report(name, time_per_call(trial_.seconds / 2, 100, look_up));
        });
    }

    /// Returns how many are updates.
    std::uint32_t scan(std::string_view name, std::uint32_t expected_count) const {
        const auto table = open_(trial_.path, true);
        std::uint32_t next = 0, updated = 0;
        const Stopwatch watch;
        table->scan([&](std::uint32_t key, std::string_view text) {
            verify(key == next++ && text.size() == text_bytes);
            updated += text[0] == 'u' ? 1 : 0;
        });
        if (!name.empty()) trial_.report(name, watch.seconds() / next);
        verify(next == expected_count);
        return updated;
    }

    /// The second half is timed, by when each engine's upkeep has long begun.
    void update(bool reports) {
        const auto table = open_(trial_.path, false);
        Random random;
        double largest = 0;
        const auto update_half = [&] {
            for (std::uint32_t done = 0; done < update_count / 2; ++done) {
                const std::uint32_t key = random.below(count);
                table->update(key, texts_.of(key, true));
                if (done % 10'000 == 0) largest = std::max(largest, folder_bytes(trial_));
            }
        };
        update_half();
        const double written = written_bytes();
        const Stopwatch watch;
        update_half();
        if (!reports) return;
        trial_.report(".update", 2 * watch.seconds() / update_count);
        trial_.report(".written", 2 * (written_bytes() - written) / update_count);
        trial_.report(".updated-file", largest);
    }

    void append() {
        const auto table = open_(trial_.path, false);
        const Stopwatch watch;
        for (std::uint32_t key = count; key < count + append_count; ++key) table->append(key, texts_.of(key));
        trial_.report(".append", watch.seconds() / append_count);
    }

    [[nodiscard]] std::uint32_t updated_keys() const {
        std::vector<bool> is_updated(count);
        Random random;
        for (std::uint32_t done = 0; done < update_count / 2 * 2; ++done) is_updated[random.below(count)] = true;
        return static_cast<std::uint32_t>(std::count(is_updated.begin(), is_updated.end(), true));
    }

private:
    const Trial& trial_;
    OpenTable open_;
    Texts texts_;

public:
    const std::uint32_t count = 2 * trial_.records;
    const std::uint32_t update_count = std::min(count / 2, most_updates), append_count = update_count / 4;
};

void report_upkeep(const Trial& trial, const Steps& steps) {
    const std::string copy = trial.path + ".copy";
    steps.step(".check-peak", [&] { verify(tenure::check(trial.path).clean()); });
    steps.step(".backup-peak", [&] { tenure::open<MessagesOnDisk>(trial.path).backup(copy); });
    std::filesystem::remove(copy);
    steps.step(".dump-peak", [&] {
        std::ofstream nowhere("/dev/null");
        tenure::json::dump(nowhere, *tenure::dynamic_file::open(trial.path, {.read_only = true}));
    });
    steps.step(".compact-peak", [&] { tenure::open<MessagesOnDisk>(trial.path).compact(); });
    using RatedMessages = tenure::disk_map<std::uint64_t, RatedMessage>;
    steps.step(".upgrade-peak", [&] { verify(tenure::open<RatedMessages>(trial.path)->at(0).rating == 3); });
    for (const std::string& path : {copy, trial.path}) {
        steps.step("", [&] {
            auto file = tenure::open<RatedMessages>(path);
            file.edit().erase_between(0, UINT64_MAX);
            file.compact();
            trial.report(path == copy ? ".empty-file" : ".erased-file", static_cast<double>(file.stats().file_bytes));
        });
    }
}

void report_sorted_map(const Trial& trial) {
    std::filesystem::remove(trial.path);
    Steps steps(trial, [](const std::string& path, bool read_only) -> std::unique_ptr<Table> {
        return std::make_unique<TenureTable<tenure::sorted_map<std::uint64_t, Message>>>(path, read_only);
    });
    steps.step("", [&] { steps.load(); });
    wake_memory(trial);
    steps.report_opening(".memory-open");
    steps.step("", [&] { steps.update(false); });
    wake_memory(trial);
    steps.report_opening(".memory-reopen");
}

}  // namespace

void disk(const Trial& trial) {
    Steps steps(trial, trial.engine.open_table);
    trial.report(".data", static_cast<double>(steps.count * record_bytes));
    wake_memory(trial);
    steps.step(".load-peak", [&] { trial.report(".load", steps.load()); });
    trial.report(".loaded-file", folder_bytes(trial));
    steps.report_opening(".open");
    steps.report_lookups(".lookup");
    read_files(trial);
    steps.step(".scan-peak", [&] { verify(steps.scan(".scan", steps.count) == 0); });
    steps.step(".update-peak", [&] { steps.update(true); });
    steps.report_opening(".reopen");
    steps.report_lookups(".updated-lookup");
    steps.step("", [&] { steps.append(); });
    steps.step("", [&] { verify(steps.scan("", steps.count + steps.append_count) == steps.updated_keys()); });
    if (!trial.is_tenure()) return;
    report_upkeep(trial, steps);
    report_sorted_map(trial);
}

}  // namespace bench

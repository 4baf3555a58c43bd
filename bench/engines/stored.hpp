// Tenure's types in the benchmark.
#pragma once

#include <tenure/tenure.hpp>

#include "data.hpp"

namespace bench {

struct Record {
    std::uint64_t id = 0;
    double x = 0, y = 0, z = 0;
    tenure::string name{};
};
TENURE_RECORD(Record, id, x, y, z, name)

struct Store {
    tenure::vector<Record> records{};
    tenure::map<tenure::string, tenure::string> texts{};
    tenure::string document{};
};
TENURE_RECORD(Store, records, texts, document)

inline Record to_stored(const RecordView& record) { return {record.id, record.x, record.y, record.z, record.name}; }

inline std::uint64_t digest(const Store& store) {
    std::uint64_t sum = 0;
    for (const auto& [id, x, y, z, name] : store.records) sum += digest(RecordView{id, x, y, z, name});
    for (const auto& [key, text] : store.texts) sum += digest(key, text);
    return sum;
}

/// Follows how much of a file's writing is cleaning. That starts only once enough of the file is garbage.
class CleaningGauge {
public:
    /// Whether cleaning wrote at least half as much as the commits did since the last call, or, where so little is
    /// live that it never will, whether the log has gone round the file.
    bool is_cleaning(const tenure::stats& now) {
        const auto committed = now.journal_bytes - last_.journal_bytes;
        const auto written = now.written_bytes - last_.written_bytes;
        last_ = now;
        return 2 * written >= 3 * committed || now.journal_bytes > 2 * now.file_bytes;
    }

private:
    tenure::stats last_;
};

}  // namespace bench

#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "data.hpp"

namespace bench {

struct Edit {
    std::uint32_t position = 0;
    std::uint32_t removed = 0;
    std::string_view inserted;
};

/// One store of records, a map of texts and a document. Outside `begin` and `commit`, each write is a commit.
class Engine {
public:
    Engine() = default;
    Engine(const Engine&) = delete;
    Engine& operator=(const Engine&) = delete;
    virtual ~Engine() = default;

    virtual void begin() = 0;
    virtual void commit() = 0;

    /// Records are added in order of id, from 0.
    virtual void add_record(const RecordView& record) = 0;
    virtual void set_x(std::uint32_t id, double x) = 0;
    virtual double sum_x() = 0;

    virtual void put_text(std::string_view key, std::string_view text) = 0;
    virtual void append_text(std::string_view key, std::string_view text) = 0;
    virtual void erase_text(std::string_view key) = 0;
    /// The text's size plus its first byte.
    virtual std::size_t look_up(std::string_view key) = 0;

    /// Tenure changes the document. The databases only append a row, and `document` replays the rows.
    virtual void edit(const Edit& edit) = 0;
    virtual std::string document() = 0;

    /// Of all records and texts.
    virtual std::uint64_t contents_digest() = 0;

    /// Whether commits now cost what they would in a long run: start-up is over, and upkeep has begun.
    virtual bool is_warm() { return true; }
};

enum class Mode {
    survive_crash,      ///< The engine's fastest set-up that survives a crash of the process.
    survive_power_cut,  ///< A sync per commit.
    keep_history,       ///< For Tenure: as `survive_crash`, with undo on.
    never_wait,         ///< For Tenure: as `survive_crash`, with `wait_for_disk` off.
};

/// Each opens or creates a store at `path`.
std::unique_ptr<Engine> open_tenure(const std::string& path, Mode mode);
std::unique_ptr<Engine> open_encrypted_tenure(const std::string& path, Mode mode);
std::unique_ptr<Engine> open_sqlite(const std::string& path, Mode mode);
std::unique_ptr<Engine> open_lmdb(const std::string& path, Mode mode);
std::unique_ptr<Engine> open_rocksdb(const std::string& path, Mode mode);
/// Standard containers, which cereal loads at the start and saves at each `commit`, unless `path` is empty.
std::unique_ptr<Engine> open_standard(const std::string& path, Mode mode);
/// The machine's limit: the same edits of memory, stores to a file and checksums, and nothing else. It reopens only
/// the records that a transaction added.
std::unique_ptr<Engine> open_bare(const std::string& path, Mode mode);

}  // namespace bench

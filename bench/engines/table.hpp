#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace bench {

/// Texts by number, which need not fit in memory: an engine has a cache of at most `table_cache_bytes`.
class Table {
public:
    using Visitor = std::function<void(std::uint32_t key, std::string_view text)>;

    Table() = default;
    Table(const Table&) = delete;
    Table& operator=(const Table&) = delete;
    virtual ~Table() = default;

    /// Outside `transact`, each of these two is a commit. An appended key is greater than all others.
    virtual void append(std::uint32_t key, std::string_view text) = 0;
    virtual void update(std::uint32_t key, std::string_view text) = 0;
    virtual void transact(const std::function<void()>& work) = 0;

    virtual void look_up(std::uint32_t key, const Visitor& visit) = 0;
    virtual void scan(const Visitor& visit) = 0;
};

inline constexpr std::size_t table_cache_bytes = 128'000'000;

/// Each opens or creates a store at `path`.
std::unique_ptr<Table> open_tenure_table(const std::string& path, bool read_only);
std::unique_ptr<Table> open_sqlite_table(const std::string& path, bool read_only);
std::unique_ptr<Table> open_lmdb_table(const std::string& path, bool read_only);
std::unique_ptr<Table> open_rocksdb_table(const std::string& path, bool read_only);

}  // namespace bench

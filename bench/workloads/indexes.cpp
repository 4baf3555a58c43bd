// Records with three indexes: on a number that few share, on a unique text, and on a group that a thousand share.
#include <tenure/indexed_map.hpp>

#include "engines/sqlite.hpp"
#include "workloads/workloads.hpp"

namespace bench {
namespace {

struct Post {
    std::uint32_t height = 0;
    tenure::string name{};
    std::uint32_t group = 0;
    double x = 0;
};
TENURE_RECORD(Post, height, name, group, x)

using PlainPosts = tenure::map<std::uint32_t, Post>;
using Posts = tenure::indexed_map<std::uint32_t, Post, tenure::index_by<&Post::height>,
                                  tenure::unique_index<&Post::name>, tenure::index_by<&Post::group>>;

constexpr std::uint32_t range_size = 100, index_count = 3;

/// Distinct for distinct ids, and in no order of theirs.
std::uint32_t scrambled(std::uint32_t id) { return id * 2'654'435'761U; }

Post new_post(std::uint32_t id) {
    return {scrambled(scrambled(id)), std::string_view(name_of(scrambled(id))), scrambled(id) % 1000, 1.0 * id};
}

/// Each function returns the sum of the `x` that it found.
void report_indexed(const Trial& trial, auto by_height, auto by_name, auto from_height, auto set_height) {
    Random random;
    const auto report_lookup = [&](std::string_view name, auto find) {
        trial.report(name, time_per_call(trial.seconds / 4, 100, [&] {
                         const std::uint32_t id = random.below(trial.records);
                         verify(find(id) == id);
                     }));
    };
    report_lookup(".number", [&](std::uint32_t id) { return by_height(scrambled(scrambled(id))); });
    report_lookup(".text", [&](std::uint32_t id) { return by_name(name_of(scrambled(id))); });
    trial.report(".range",
                 time_per_call(trial.seconds / 4, 10, [&] { verify(from_height(random.below(1U << 31)) > 0); }));
    std::uint32_t id = 0, height = 0;
    const auto update = [&] { set_height(id = random.below(trial.records), height = random.below(UINT32_MAX)); };
    time_per_call(trial.seconds / 2, 100, update);
    trial.report(".update", time_per_call(trial.seconds, 100, update));
    verify(by_height(height) >= id);
}

void indexes_in_tenure(const Trial& trial) {
    isolated([&] {
        auto file = tenure::open<PlainPosts>(trial.path);
        file.transact([&] {
            for (std::uint32_t id = 0; id < trial.records; ++id) file.edit().insert_or_assign(id, new_post(id));
        });
        return 0;
    });
    const auto open_plain = [&] {
        wake_memory(trial);
        const double before = heap_bytes();
        const Stopwatch watch;
        const auto file = tenure::open<PlainPosts>(trial.path);
        trial.report(".plain-open", watch.seconds());
        return static_cast<std::uint64_t>(heap_bytes() - before);
    };
    const auto plain_bytes = static_cast<double>(isolated(open_plain));
    isolated([&] {
        wake_memory(trial);
        const double before = heap_bytes();
        const Stopwatch watch;
        auto file = tenure::open<Posts>(trial.path);
        trial.report(".open", watch.seconds());
        const auto sum = [](const auto& posts) {
            double total = 0;
            for (const auto& [id, post] : posts) total += post.x;
            return total;
        };
        const auto heights = file->by<&Post::height>();
        trial.report(".bytes", (heap_bytes() - before - plain_bytes) / index_count / trial.records);
        report_indexed(
            trial, [&](std::uint32_t height) { return sum(heights.equal_range(height)); },
            [&](std::string_view name) { return file->by<&Post::name>().find(name)->second.x; },
            [&](std::uint32_t height) {
                return sum(std::ranges::subrange(heights.lower_bound(height), heights.end()) |
                           std::views::take(range_size));
            },
            [posts = file.edit()](std::uint32_t id, std::uint32_t height) {
                posts.modify(id, [&](Post& post) { post.height = height; });
            });
        return 0;
    });
}

void indexes_in_sqlite(const Trial& trial) {
    const Connection connection = connect(trial.path, R"(
        PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
        PRAGMA cache_size = -2000000;
        CREATE TABLE posts (id INTEGER PRIMARY KEY, height INTEGER, name TEXT, "group" INTEGER, x REAL); BEGIN)");
    Statement insert(connection, "INSERT INTO posts VALUES (?, ?, ?, ?, ?)");
    for (std::uint32_t id = 0; id < trial.records; ++id) {
        const Post post = new_post(id);
        insert.run(id, post.height, post.name.view(), post.group, post.x);
    }
    expect_ok(sqlite3_exec(connection.get(), R"(
        CREATE INDEX by_height ON posts (height); CREATE UNIQUE INDEX by_name ON posts (name);
        CREATE INDEX by_group ON posts ("group"); COMMIT; PRAGMA wal_checkpoint(TRUNCATE))",
                           nullptr, nullptr, nullptr));
    Statement by_height(connection, "SELECT x FROM posts WHERE height = ?");
    Statement by_name(connection, "SELECT x FROM posts WHERE name = ?");
    Statement from_height(connection, "SELECT x FROM posts WHERE height >= ? ORDER BY height LIMIT ?");
    Statement set_height(connection, "UPDATE posts SET height = ? WHERE id = ?");
    const auto sum = [](Statement& query, auto... values) {
        double total = 0;
        query.query([&](const Statement& row) { total += row.real(0); }, values...);
        return total;
    };
    report_indexed(
        trial, [&](std::uint32_t height) { return sum(by_height, height); },
        [&](std::string_view name) { return sum(by_name, name); },
        [&](std::uint32_t height) { return sum(from_height, height, range_size); },
        [&](std::uint32_t id, std::uint32_t height) { set_height.run(height, id); });
}

}  // namespace

void indexes(const Trial& trial) {
    if (trial.is_tenure()) return indexes_in_tenure(trial);
    isolated([&] {
        indexes_in_sqlite(trial);
        return 0;
    });
}

}  // namespace bench

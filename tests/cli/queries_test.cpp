// The same queries on a Tenure file and on SQLite's own tables.
#include <sqlite3.h>

#include <random>
#include <tenure/tenure.hpp>

#include "cli/process.hpp"

namespace cli_test {
namespace queries {

class same_rows : public command_test {
protected:
    /// The rows of each statement, with the type of each value.
    std::string on_sqlite(const std::string& database, const std::string& script) {
        sqlite3* connection = nullptr;
        sqlite3_open((folder / database).c_str(), &connection);
        sqlite3_enable_load_extension(connection, 1);
        std::string rows;
        for (const char* rest = script.c_str(); *rest != '\0' && !HasFailure();) {
            sqlite3_stmt* statement = nullptr;
            EXPECT_EQ(sqlite3_prepare_v2(connection, rest, -1, &statement, &rest), SQLITE_OK)
                << sqlite3_errmsg(connection);
            if (statement == nullptr) continue;
            for (; sqlite3_step(statement) == SQLITE_ROW; rows += '\n') {
                for (int column = 0; column < sqlite3_column_count(statement); ++column) {
                    rows += "?irtbn"[sqlite3_column_type(statement, column)];
                    if (const auto* text = sqlite3_column_text(statement, column))
                        rows += reinterpret_cast<const char*>(text);
                    rows += ' ';
                }
            }
            last_steps = sqlite3_stmt_status(statement, SQLITE_STMTSTATUS_VM_STEP, 0);
            EXPECT_EQ(sqlite3_finalize(statement), SQLITE_OK) << sqlite3_errmsg(connection);
        }
        sqlite3_close(connection);
        return rows;
    }
    std::string on_tenure(const std::string& script) {
        return on_sqlite("none.db", "SELECT 1 WHERE load_extension('" TENURE_EXTENSION
                                    "'); SELECT 1 WHERE tenure_open('" +
                                        (folder / "file").string() + "') IS NULL;" + script);
    }

    int last_steps = 0;
};

enum class Side : std::uint8_t { right, left };
TENURE_ENUM(Side, right, left)

struct Keys {
    tenure::vector<int> indexed;
    tenure::sorted_map<std::int8_t, int> small;
    tenure::sorted_map<std::uint64_t, int> large;
    tenure::sorted_map<tenure::string, int> texts;
    tenure::sorted_map<double, int> reals;
    tenure::sorted_map<Side, int> sides;
    tenure::map<std::int64_t, int> hashed;
    tenure::map<tenure::string, int> hashed_texts;
};
TENURE_RECORD(Keys, indexed, small, large, texts, reals, sides, hashed, hashed_texts)

TEST_F(same_rows, for_any_constraint_on_any_kind_of_key) {
    tenure::open<Keys>(folder / "file")
        .edit()
        .set({{0, 1, 2, 3, 4, 5},
              {{-128, 0}, {0, 1}, {2, 2}, {127, 3}},
              {{0, 0}, {2, 1}, {UINT64_MAX, 2}, {std::uint64_t{1} << 63, 3}},
              {{"", 0}, {"2", 1}, {"02", 2}, {"A", 3}, {"a", 4}, {"\xC3\xA9", 5}},
              {{-1.5, 0}, {2, 1}, {2.5, 2}, {std::nan(""), 3}},
              {{Side::left, 0}, {Side::right, 1}, {Side{2}, 2}},
              {{INT64_MAX, 0}, {2, 1}, {-200, 2}, {INT64_MIN, 3}},
              {{"a", 0}, {"2", 1}, {"A", 2}, {"", 3}}});
    const std::string operators[] = {"=", "<", "<=", ">", ">=", "IS", "!="};
    const std::string operands[] = {"2",
                                    "2.0",
                                    "2.5",
                                    "-200",
                                    "300",
                                    "1e19",
                                    "-1e19",
                                    "9223372036854775807",
                                    "NULL",
                                    "'2'",
                                    "'02'",
                                    "''",
                                    "'a'",
                                    "'a' COLLATE NOCASE",
                                    "'left'",
                                    "x'61'",
                                    "'18446744073709551615'"};
    std::mt19937 random(1);
    const auto constraint = [&] { return "key " + operators[random() % 7] + ' ' + operands[random() % 17]; };
    std::ostringstream copies, script;
    for (const std::string table : {"indexed", "small", "large", "texts", "reals", "sides", "hashed", "hashed_texts"}) {
        copies << "CREATE TABLE db." << table << " AS SELECT * FROM " << table << ';';
        for (int count = 0; count < 400; ++count) {
            const std::string second = count % 4 == 0 ? "" : (count % 4 == 1 ? " OR " : " AND ") + constraint();
            const std::string condition = constraint() + second;
            // SQLite 3.40 turns this into an IN without the collation, for its own indexes too.
            if (contains(condition, " OR ") && contains(condition, "= 'a' COLLATE")) continue;
            script << "SELECT " << count << ", * FROM " << table << " WHERE " << condition << " ORDER BY key"
                   << (random() % 2 == 0 ? " DESC;\n" : ";\n");
        }
        for (const std::string other : {"indexed", "texts", "reals"}) {
            for (const std::string join : {" = ", " < "})
                script << "SELECT * FROM " << other << " a CROSS JOIN " << table << " b ON b.key" << join
                       << "a.key ORDER BY 1, 3;\n";
        }
        script << "SELECT * FROM " << table << " WHERE key IN (2, 0, 'a', 127) ORDER BY key DESC;\n";
    }
    ok({"sql", "file", "--attach=db=plain.db", copies.str()});
    const std::string expected = on_sqlite("plain.db", script.str());
    EXPECT_GT(std::ranges::count(expected, '\n'), 3000);
    const std::string found = on_tenure(script.str());
    const auto same = static_cast<std::size_t>(std::ranges::mismatch(found, expected).in1 - found.begin());
    EXPECT_EQ(found.substr(same, 100), expected.substr(same, 100))
        << "after " << found.substr(same - std::min(same, std::size_t{100}), 100);
}

TEST_F(same_rows, by_a_lookup_or_a_range_and_not_a_scan) {
    Keys many;
    for (int number = 0; number < 1000; ++number) {
        many.indexed.push_back(number);
        many.large[number] = many.hashed[number] = many.texts[std::to_string(number)] =
            many.hashed_texts[std::to_string(number)] = number;
    }
    tenure::open<Keys>(folder / "file").edit().set(many);
    // A step of SQLite's machine for each row that it is shown.
    for (const std::string query :
         {"indexed WHERE key BETWEEN 500 AND 502", "hashed WHERE key IN (1, 999)", "hashed_texts WHERE key = '7'",
          "texts WHERE key > '997'", "texts ORDER BY key DESC LIMIT 1", "large ORDER BY key DESC LIMIT 1",
          "tenure_each('/hashed') WHERE key = 5"}) {
        EXPECT_NE(on_tenure("SELECT 1 FROM " + query), "");
        EXPECT_LT(last_steps, 100) << query;
    }
}

struct Package {
    tenure::string name, version, section;
    std::optional<tenure::string> homepage;
    std::optional<std::int64_t> installed;
    std::optional<std::uint32_t> size;
    bool essential = false;
    tenure::vector<tenure::string> depends;
    tenure::string description;
};
TENURE_RECORD(Package, name, version, section, homepage, installed, size, essential, depends, description)

struct Archive {
    tenure::map<tenure::string, Package> packages;
};
TENURE_RECORD(Archive, packages)

/// In the form of `apt-cache dumpavail`.
std::string made_up_packages() {
    std::mt19937 random(1);
    const std::string sections[] = {"libs", "net", "doc", "python"};
    std::string text;
    for (int number = 0; number < 300; ++number) {
        const auto name = [](auto of) { return (of % 3 == 0 ? "lib" : "tool-") + std::to_string(of); };
        text += "Package: " + name(number) + "\nVersion: " + std::to_string(random() % 3) +
                ".10\nSection: " + sections[random() % 4] + "\nSize: " + std::to_string(random() % 100'000) +
                "\nDescription: - \"it's\" caf\xC3\xA9 " + name(random() % 9) + '\n';
        if (random() % 2 == 0) text += "Installed-Size: " + std::to_string(random() % 900) + "\nHomepage: page\n";
        if (random() % 9 == 0) text += "Essential: yes\n";
        if (random() % 4 != 0) text += "Depends: " + name(random() % 9) + " (>= 1), " + name(random() % 400) + '\n';
        text += '\n';
    }
    return text;
}

/// A JSON array with an object for each paragraph. `Depends` becomes an array of names.
std::string paragraphs_of(const std::string& list) {
    tenure::value::array all(1);
    std::istringstream lines(list);
    for (std::string line; std::getline(lines, line);) {
        if (line.empty()) all.emplace_back();
        const std::size_t colon = line.find(": ");
        if (colon == std::string::npos || line.front() == ' ') continue;
        tenure::value& field = all.back()[line.substr(0, colon)] = line.substr(colon + 2);
        if (!line.starts_with("Depends:")) continue;
        field = tenure::value::array();
        std::istringstream needed(line.substr(colon + 1));
        for (std::string one; std::getline(needed, one, ',');)
            field.as_array().push_back(one.substr(1, one.find(' ', 1) - 1));
    }
    all.pop_back();
    return tenure::json::dump(all);
}

const char* const twenty_queries = R"(
SELECT count(*), sum(size), sum(installed), count(homepage), sum(essential), avg(size) FROM packages;
SELECT section, count(*), max(size) FROM packages GROUP BY 1 ORDER BY 1;
SELECT * FROM packages ORDER BY size DESC, key LIMIT 25;
SELECT * FROM packages WHERE key = (SELECT max(key) FROM packages);
SELECT key FROM packages WHERE key >= 'lib1' AND key < 'libb' ORDER BY 1;
SELECT key, version FROM packages WHERE key IN ('bash', 'lib3', 'tool-1', 'none') ORDER BY 1;
SELECT key FROM packages WHERE essential ORDER BY 1;
SELECT count(*) FROM packages WHERE homepage IS NULL AND installed IS NULL;
SELECT value, count(*) FROM packages, json_each(depends) GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 30;
SELECT p.key, sum(d.size) FROM packages p, json_each(p.depends) e JOIN packages d ON d.key = e.value GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 30;
SELECT count(*) FROM packages p, json_each(p.depends) e LEFT JOIN packages d ON d.key = e.value WHERE d.key IS NULL;
WITH RECURSIVE r(k) AS (VALUES ('bash'), ('lib3') UNION SELECT value FROM r JOIN packages ON packages.key = k, json_each(depends)) SELECT k FROM r ORDER BY 1;
SELECT key FROM packages WHERE description LIKE '%tool%' ORDER BY 1 LIMIT 100;
SELECT typeof(version), typeof(installed), typeof(homepage), count(*) FROM packages GROUP BY 1, 2, 3 ORDER BY 1, 2, 3;
SELECT key, rank() OVER (PARTITION BY section ORDER BY size DESC) AS r FROM packages ORDER BY r, key LIMIT 60;
SELECT json_array_length(depends), count(*) FROM packages GROUP BY 1 ORDER BY 1;
SELECT DISTINCT depends ->> 0 FROM packages WHERE section = 'net' ORDER BY 1;
SELECT key FROM packages WHERE section = 'doc' EXCEPT SELECT key FROM packages WHERE size < 50000 ORDER BY 1;
SELECT key, description FROM packages WHERE length(description) != length(CAST(description AS BLOB)) ORDER BY 1;
SELECT key FROM packages a WHERE key < 'b' OR EXISTS (SELECT 1 FROM packages b WHERE b.key = a.key || '0') ORDER BY 1;
)";

// TENURE_PACKAGE_LIST may name a file from `apt-cache dumpavail`.
TEST_F(same_rows, for_a_package_list_that_also_comes_back_unchanged) {
    const char* const real = std::getenv("TENURE_PACKAGE_LIST");
    write("list.json", paragraphs_of(real != nullptr ? support::read_file(real) : made_up_packages()));
    const outcome made = spawn({"sqlite3", "-bail", "plain.db"}, {.input = R"(
        CREATE TABLE packages (key TEXT PRIMARY KEY, name TEXT, version TEXT, section TEXT, homepage TEXT,
                               installed INTEGER, size INTEGER, essential INTEGER, depends TEXT, description TEXT);
        INSERT INTO packages SELECT value ->> 'Package', value ->> 'Package', value ->> 'Version', value ->> 'Section',
            value ->> 'Homepage', value ->> '$."Installed-Size"', value ->> 'Size', value ->> 'Essential' IS 'yes',
            coalesce(value ->> 'Depends', '[]'), value ->> 'Description' FROM json_each(CAST(readfile('list.json') AS TEXT));
        SELECT count(*) FROM packages;)"});
    std::cout << "measured: " << made.out << made.err;
    EXPECT_GE(std::stoi(made.out), 300);
    tenure::open<Archive>(folder / "file").close();
    ok({"load", "file", "/packages", "plain.db", "--query=SELECT * FROM packages"});
    ok({"sql", "file", "--attach=back=back.db", "CREATE TABLE back.packages AS SELECT * FROM packages"});
    const std::string everything = "SELECT * FROM packages ORDER BY key;";
    EXPECT_TRUE(on_sqlite("back.db", everything) == on_sqlite("plain.db", everything));
    EXPECT_TRUE(on_tenure(twenty_queries) == on_sqlite("plain.db", twenty_queries));
}

}  // namespace queries
}  // namespace cli_test

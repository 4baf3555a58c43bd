// `sql`, `load`, and `dump --lines`.
#ifdef TENURE_EXTENSION
#include <dlfcn.h>
#endif

#include <tenure/set.hpp>
#include <tenure/tenure.hpp>

#include "cli/process.hpp"

namespace cli_test {
namespace shop {

using moment = std::chrono::sys_time<std::chrono::milliseconds>;
enum class Unit { piece, kilo };
TENURE_ENUM(Unit, piece, kilo)

struct Item {
    tenure::string name;
    float price = 0;
    bool fresh = false;
    Unit unit = Unit::piece;
    tenure::vector<tenure::string> tags{};
    std::optional<moment> added{};
    bool operator==(const Item&) const = default;
};
TENURE_RECORD(Item, name, price, fresh, unit, tags, added)

struct Odd {
    tenure::string key;
    std::uint64_t large = 0;
    tenure::integer larger{};
    double ratio = 0;
    std::optional<tenure::string> note{};
    tenure::value extra{};
    std::variant<int, tenure::string> either{};
    tenure::box<Item> inner{};
};
TENURE_RECORD(Odd, key, large, larger, ratio, note, extra, either, inner)

struct Back {
    tenure::sorted_map<std::int16_t, tenure::string> shelves;
    tenure::set<tenure::string> keepers;
};
TENURE_RECORD(Back, shelves, keepers)

struct Shop {
    tenure::map<tenure::string, Item> items;
    tenure::vector<Item> sold;
    tenure::map<std::pair<int, Unit>, tenure::box<Odd>> odd;
    tenure::vector<tenure::string> words;
    std::optional<Back> back;
};
TENURE_RECORD(Shop, items, sold, odd, words, back)

const Item tea{"tea", 0.1F, false, Unit::kilo, {"dry", "hot"}, moment(std::chrono::milliseconds(86'400'250))};
const Item milk{"milk, 1 \"l\"", 3, true};
constexpr std::string_view header = "name,price,fresh,unit,tags,added\n";
constexpr std::string_view rows = R"(tea,0.1,0,kilo,"[""dry"",""hot""]",1970-01-02T01:00:00.25+01:00
"milk, 1 ""l""",3,TRUE,piece,,
)";

class tables : public command_test {
protected:
    tables() {
        tenure::open<Shop>(folder / "empty").close();
        auto file = tenure::open<Shop>(folder / "full");
        const Odd odd{"[1]", UINT64_MAX, -tenure::integer(INT64_MAX) * 4, std::nan(""), "n",
                      "12",  "12",       tenure::make_box<Item>(tea)};
        file.edit().set({{{"t/a", tea}, {"007", milk}},
                         {tea, milk},
                         {{{1, Unit::kilo}, tenure::make_box<Odd>(odd)}, {{2, Unit::piece}, tenure::make_box<Odd>()}},
                         {"=1+1", "'-x", "'plain", "\x1b[2J", "007", "a\nb", " b ", "[1]", ""},
                         Back{{{-3, "low"}, {5, "high"}}, {"one", ""}}});
    }
    std::string sql(const std::string& query, const std::string& form = "--csv") {
        return ok({"sql", "full", query, form});
    }
    [[nodiscard]] Shop state(const std::string& name) const {
        return *tenure::open<Shop>(folder / name, {.read_only = true});
    }
    /// The refusal of these rows, which must leave the file as it was.
    testing::AssertionResult refuses(const std::string& text, std::string_view phrase,
                                     std::vector<std::string> more = {}) {
        more.insert(more.begin(), {"load", "empty", "/sold", "-"});
        const outcome result = run(more, {.input = text});
        if (!state("empty").sold.empty()) return testing::AssertionFailure() << "rows were added";
        return result.refused(phrase);
    }
};

TEST_F(tables, are_named_by_their_paths_and_show_each_type_as_the_manual_says) {
    EXPECT_EQ(sql("SELECT * FROM sold WHERE price = 0.1"), R"(key,name,price,fresh,unit,tags,added
0,tea,0.1,0,kilo,"[""dry"",""hot""]",86400250)");
    EXPECT_EQ(
        sql("SELECT _key, key, large, larger, ratio, extra, either, inner ->> 'unit' AS u FROM odd LIMIT 1", "--json"),
        R"([{"_key":[1,"kilo"],"key":"[1]","large":"18446744073709551615","larger":"-36893488147419103228",)"
        R"("ratio":"NaN","extra":"12","either":{"string":"12"},"u":"kilo"}])");
    EXPECT_EQ(sql("SELECT * FROM back_keepers, back_shelves WHERE back_keepers.key != '' ORDER BY 2 DESC", "--lines"),
              "{\"key\":\"one\",\"key:1\":5,\"value\":\"high\"}\n{\"key\":\"one\",\"key:1\":-3,\"value\":\"low\"}");
    EXPECT_EQ(ok({"sql", "empty", "SELECT count(*) AS n FROM back_shelves"}), "n\n0");
    EXPECT_TRUE(
        run({"sql", "full", "SELECT * FROM shelves"}).refused("items, sold, odd, words, back_shelves, back_keepers"));
    import("any", R"([{"a": 1}, {"a": [2]}])");
    EXPECT_EQ(ok({"sql", "any", "SELECT value ->> 'a' AS a FROM root WHERE key = 1"}), "a\n[2]");
}

TEST_F(tables, reach_any_place_through_tenure_each) {
    EXPECT_EQ(sql("SELECT e.* FROM items, tenure_each(_path || '/tags') e WHERE e.key > 0"),
              "key,value,type,path\n1,hot,string,/items/t~1a/tags/1");
    EXPECT_EQ(sql(R"(SELECT key, value FROM tenure_each('/odd/[1,"kilo"]/either'))"), "key,value\nstring,\"12\"");
    EXPECT_EQ(sql("SELECT count(*) AS n FROM tenure_each('/sold/1/added')"), "n\n0");
    EXPECT_TRUE(run({"sql", "full", "SELECT * FROM tenure_each('/sould')"}).refused("nothing at /sould"));
}

TEST_F(tables, are_only_read_and_may_have_a_writer) {
    auto writer = tenure::open<Shop>(folder / "full");
    writer.edit().sold().erase(0);
    EXPECT_EQ(ok({"sql", "full", "-"}, "SELECT count(*) AS n FROM sold; -- one\nSELECT 2 AS m;"), "n\n1\nm\n2");
    EXPECT_TRUE(run({"sql", "full", "DELETE FROM sold"}).refused("may not be modified"));
    EXPECT_TRUE(run({"sql", "full", "SELECT 1", "--attach", "db=full"}).refused("full: file is not a database"));
    EXPECT_TRUE(run({"sql", "full", "BEGIN; CREATE TABLE t (a)"}).refused("rolled back"));
    EXPECT_TRUE(run({"sql", "missing", "SELECT 1"}).refused("missing"));
    EXPECT_EQ(listing(), "empty full");
}

TEST_F(tables, keep_text_as_text_in_a_spreadsheet_a_terminal_and_json) {
    EXPECT_EQ(sql("SELECT value AS '@' FROM words"),
              "'@\n'=1+1\n''-x\n'plain\n\x1b[2J\n\"007\"\n\"a\nb\"\n\" b \"\n[1]\n\"\"");
    EXPECT_EQ(sql("SELECT value FROM words WHERE key = 7", "--json"), R"([{"value":"[1]"}])");
    EXPECT_EQ(sql("SELECT tags FROM sold WHERE 0 UNION SELECT value FROM words WHERE key = 7", "--lines"),
              R"({"tags":"[1]"})");
    EXPECT_EQ(sql("SELECT tags FROM sold AS reunion", "--lines"), sql("SELECT tags FROM sold", "--lines"));
    const std::string query = "SELECT key, value, NULL AS 日本 FROM words WHERE key IN (3, 5)";
    EXPECT_EQ(sql(query, "--table"),
              "key  value      日本\n---  ---------  ----\n  3  \\u001b[2J  NULL\n  5  a\\nb       NULL");
#ifndef _WIN32
    const outcome shown =
        run({"sql", "full", query}, {.terminal = true, .prepare = [] { setenv("NO_COLOR", "1", 1); }});
    EXPECT_TRUE(contains(shown.out, "  3  \\u001b[2J  NULL")) << shown.out;
    EXPECT_FALSE(contains(run({"sql", "full", query, "--csv"}, {.terminal = true}).out, "\x1b[2J"));
#endif
}

TEST_F(tables, come_back_unchanged_by_every_route) {
    for (const std::string route : {"dump", "--lines", "--csv", "database"}) {
        SCOPED_TRACE(route);
        write("copy", read("empty"));
        ok({"set", "copy", "/back", R"({"shelves": {}, "keepers": {}})"});
        for (const std::string pointer : {"/items", "/sold", "/odd", "/words", "/back/shelves", "/back/keepers"}) {
            std::string name = pointer.substr(1);
            std::ranges::replace(name, '/', '_');
            const std::string all = "SELECT * FROM " + name;
            if (route == "database") {
                ok({"sql", "full", "--attach=db=out.db", ("CREATE TABLE db." + name).append(" AS ").append(all)});
                ok({"load", "copy", pointer, "out.db", "--query", all});
            } else {
                ok({"load", "copy", pointer, "-"},
                   route == "dump" ? ok({"dump", "full", pointer, "--lines", "--times"}) : sql(all, route));
            }
        }
        EXPECT_EQ(ok({"dump", "copy"}), ok({"dump", "full"}));
        ok({"check", "copy"});
    }
    EXPECT_EQ(ok({"dump", "full", "/back/shelves", "--lines"}),
              "{\"key\":-3,\"value\":\"low\"}\n{\"key\":5,\"value\":\"high\"}");
    EXPECT_TRUE(run({"dump", "full", "--lines"}).refused("only a vector or a map has rows"));
}

TEST_F(tables, load_the_same_rows_from_csv_as_people_save_it) {
    const std::string clean = std::string(header) + std::string(rows);
    std::string windows;
    for (const char letter : clean) windows += letter == '\n' ? "\r\n" : std::string(1, letter);
    const std::string titled =
        "The 5\" shelf\n\nby price,,\n" + std::string(header) + ",,,,,\n\n" + std::string(rows) + " \n";
    const std::string padded =
        "sep=;\r Unit ; NAME ; Price ; fresh; tags ; added;\r"
        R"(kilo ; tea ; .10 ; false; "[""dry"",""hot""]"; 86400250;)"
        "\r"
        R"(0; "milk, 1 ""l"""; +03; 1; [];)";
    const std::string lines = R"({"name": "tea", "price": 0.1, "fresh": 0, "unit": "kilo", "tags": ["dry", "hot"],)"
                              R"( "added": "1970-01-02T00:00:00.250Z"})"
                              "\r\n\r\n"
                              R"({"name": "milk, 1 \"l\"", "price": 3, "fresh": 1, "unit": 0, "tags": []})";
    for (const std::string& text : {clean, "\xEF\xBB\xBF" + windows, titled, padded, lines}) {
        write("copy", read("empty"));
        EXPECT_EQ(ok({"load", "copy", "/sold", "-"}, text), "Loaded 2 rows");
        EXPECT_TRUE(state("copy").sold == (tenure::vector<Item>{tea, milk})) << text;
    }
    ok({"load", "empty", "/items", "-", "--key=name", "--skip=note", "--skip=", "--decimal-comma"},
       "\tnote\tname\tprice\tfresh\tunit\ttags\n0\tx\tegg\t1,5\t1\tpiece\t\n");
    EXPECT_TRUE(state("empty").items.at("egg") == (Item{"egg", 1.5, true}));
}

TEST_F(tables, load_no_preamble_as_the_header_where_any_column_would_do) {
    for (const char* text : {"sep=;\r\na;b\r\n1;2\r\n", "#TYPE System.Object\r\n\"a\",\"b\"\r\n\"1\",\"2\"\r\n"}) {
        import("free", "[]");
        EXPECT_EQ(ok({"load", "free", "", "-"}, text), "Loaded 1 row");
        EXPECT_EQ(ok({"dump", "free", "--lines"}), R"({"a":"1","b":"2"})");
    }
}

TEST_F(tables, load_nothing_if_a_row_is_refused_and_say_where_and_why) {
    const std::string good = std::string(header) + std::string(rows);
    EXPECT_TRUE(refuses(good + "\n\"a\nb\",free,0,kilo,,\n", R"(row 3 (line 5): column "price": expected float)"));
    EXPECT_TRUE(refuses(good + "a,1,0,kilo,[1],", R"(column "tags", at /0: expected string)"));
    EXPECT_TRUE(refuses(good + "a,1,2,kilo,,", R"(column "fresh": expected bool)"));
    EXPECT_TRUE(refuses(good + "a,,0,kilo,,", "found an empty cell"));
    EXPECT_TRUE(refuses(good + "a,\"1,5\",0,kilo,,", "--decimal-comma"));
    EXPECT_TRUE(refuses(good + "a,1,0,kilo,,1.000", "may mean thousands"));
    EXPECT_TRUE(refuses(good + "a,1,0,kilo,,1.2E+12", "may have rounded"));
    EXPECT_TRUE(refuses(good + "a,1,0,kilo,,2026-01-02 03:04:05", "add Z for UTC"));
    EXPECT_TRUE(refuses(good + "a,1,0,kilo,", "expected 6 cells, as the header has, found 5"));
    EXPECT_TRUE(refuses(good + "a,1,0,kilo,,,x", "found 7"));
    EXPECT_TRUE(refuses(good + "\"a,1,0,kilo,,\nb", "row 3 (line 4): cell 1 opens a quote"));
    EXPECT_TRUE(refuses(good + "caf\xE9,1,0,kilo,,", "not UTF-8"));
    EXPECT_TRUE(refuses("name;price;fresh;unit;tags\na;1.500;0;0;", "--decimal-point"));
    EXPECT_TRUE(refuses(good + good, "the header again"));
    EXPECT_TRUE(refuses(std::string(rows) + good, "comes before that on line 3"));
    EXPECT_TRUE(refuses(std::string(rows), "found no header"));
    EXPECT_TRUE(refuses("", "found no header", {"--csv"}));
    EXPECT_TRUE(refuses("colour," + good, R"(column "colour" is none of those)"));
    EXPECT_TRUE(refuses("Name," + good, "are both for the field"));
    EXPECT_TRUE(refuses("name,price\n", R"(no column "fresh", of type bool)"));
    EXPECT_TRUE(refuses("\xFF\xFEn", "UTF-16"));
    EXPECT_TRUE(refuses("[\n{}\n]", "jq -c"));
    EXPECT_TRUE(refuses("{\"name\": tea}", "row 1 (line 1): character 10"));
    EXPECT_TRUE(refuses(good, "a vector has no keys", {"--key=name"}));

    ok({"sql", "full", "--attach=db=in.db",
        "CREATE TABLE db.t AS SELECT * FROM sold; UPDATE db.t SET name = NULL WHERE fresh"});
    EXPECT_TRUE(run({"load", "empty", "/sold", "in.db"}).refused("--query"));
    EXPECT_TRUE(run({"load", "empty", "/sold", "in.db", "--query=DELETE FROM t"}).refused("one SELECT"));
    EXPECT_TRUE(run({"load", "empty", "/sold", "no.db", "--query=SELECT 1"}).refused("no.db: unable to open"));
    EXPECT_TRUE(run({"load", "empty", "/sold", "in.db", "--query=SELECT * FROM t"})
                    .refused(R"(in.db: row 2: column "name": expected string, found NULL)"));
    EXPECT_EQ(listing(), "empty full in.db");
}

TEST_F(tables, load_over_a_key_only_when_asked_and_beside_a_program) {
    auto program = tenure::open<Shop>(folder / "full", {.take_turns = true});
    const std::string more = "key,value\n6,new\n05,higher\n";
    EXPECT_TRUE(run({"load", "full", "/back/shelves", "-"}, {.input = more}).refused(R"(has the key "5" already)"));
    EXPECT_EQ(ok({"dump", "full", "/back/shelves"}), R"({"-3":"low","5":"high"})");
    ok({"load", "full", "/back/shelves", "-", "--replace"}, more);
    EXPECT_EQ(program.read([](const Shop& shop) { return shop.back->shelves.at(5); }), "higher");
    import("any", R"({"list": [], "by_id": {}})");
    ok({"load", "any", "/list", "-"}, "Title\n\nid;name\n01;a,b,c\n");
    EXPECT_TRUE(run({"load", "any", "/list", "-"}, {.input = "city\nParis, France\nRome, Italy\n"})
                    .refused("expected 1 cells"));
    ok({"load", "any", "/by_id", "-", "--key=id"}, R"({"id": 7, "name": "x"})");
    EXPECT_EQ(ok({"dump", "any"}), R"({"list":[{"id":"01","name":"a,b,c"}],"by_id":{"7":{"id":7,"name":"x"}}})");
}

#ifdef TENURE_EXTENSION
TEST_F(tables, are_an_extension_that_shows_a_newer_state_when_asked) {
    if (dlsym(RTLD_DEFAULT, "__asan_init") != nullptr) GTEST_SKIP() << "The shell lacks the sanitizer's runtime.";
    const outcome shell =
        spawn({"sqlite3", "-bail", ":memory:"},
              {.input = ".load " TENURE_EXTENSION "\n"
                        "SELECT tenure_open('empty', 'e_') LIKE 'e_items, %', tenure_open('full') LIKE 'items, %';\n"
                        "CREATE VIRTUAL TABLE temp.tags USING tenure('full', '/sold/0/tags');\n"
                        "SELECT count(*), (SELECT count(*) FROM e_sold), (SELECT count(*) FROM tenure_each('/words', "
                        "'empty')) FROM tags;\n"
                        ".system " TENURE_COMMAND " rm full /sold/0/tags/0\n"
                        "SELECT count(*) FROM tags; SELECT tenure_open('full') IS NULL; SELECT * FROM tags; SELECT "
                        "tenure_open('empty');\n"});
    EXPECT_EQ(shell.out, "1|1\n2|0|0\n2\n0\n0|hot\n");
    EXPECT_TRUE(contains(shell.err, "give tenure_open a prefix")) << shell.err;
}
#endif

}  // namespace shop
}  // namespace cli_test

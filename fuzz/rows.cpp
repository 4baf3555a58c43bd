// Schemas in JSON, and rows. An input is lines: a schema, a row in JSON, and then cells between tabs, their names
// first.

#include <sstream>
#include <tenure/json.hpp>

#include "fuzzer.hpp"

namespace {

std::vector<std::string> split(std::string_view text, char separator) {
    std::vector<std::string> parts(1);
    for (const char letter : text) letter == separator ? void(parts.emplace_back()) : parts.back().push_back(letter);
    return parts;
}

}  // namespace

std::vector<std::string> fuzzer::seeds() {
    const auto rows_of = [](const std::string& type, const std::string& json, const std::string& cell) {
        return R"({"root":{"kind":"vector","of":{"kind":"record","name":"R","fields":[{"name":"a","type":)" + type +
               R"(},{"name":"b","type":"string"}]}}})"
               "\n"
               R"({"b":"x","a":)" +
               json + "}\nb\tA\ny\t" + cell;
    };
    return {rows_of(R"("int16")", "-7", " 1200"),
            rows_of(R"("float")", "1e-3", "1.5E+2"),
            rows_of(R"("bool")", "true", "FALSE"),
            rows_of(R"("value")", R"({"k":[1.5]})", "007"),
            rows_of(R"({"kind":"optional","of":"integer"})", "null", "123456789012345678901234567890"),
            rows_of(R"({"kind":"vector","of":"uint8"})", "[1]", "[2,3]"),
            rows_of(R"({"kind":"enumeration","name":"E","of":"int8","enumerators":[{"name":"e","number":0}]})",
                    R"("e")", "e"),
            rows_of(R"({"kind":"time_point","of":"int64","period":[1,1000]})", R"("2020-02-29T23:59:59.5Z")",
                    "2021-03-04 05:06:07+01:00"),
            (R"({"root":{"kind":"map","key":"int32","of":"double"}})"
             "\n"
             R"({"key":1,"value":2})"
             "\nkey\tvalue\n3\t4.5")};
}

void fuzzer::test(std::string_view input) {
    namespace json = tenure::json;
    const std::vector<std::string> lines = split(input, '\n');
    std::optional<tenure::schema> types;
    if (lines.size() < 3 || !succeeds([&] { types = json::to_schema(json::parse(lines[0])); })) return;
    require(json::to_schema(json::from_schema(*types)) == *types, "a schema comes back from its JSON");
    // A few letters can name an array of gigabytes.
    for (std::uint32_t id = 0; id < types->size(); ++id) {
        if ((*types)[tenure::type_id{id}].stride > 4096) return;
    }

    std::optional<tenure::dynamic_file> file;
    std::optional<json::row_loader> loader;
    if (!succeeds([&] { loader.emplace(file.emplace(tenure::dynamic_file::open_in_memory(*types)), ""); })) return;
    const auto try_row = [&](const auto& add) {
        const std::string before = json::dump(**file);
        require(succeeds(add) || json::dump(**file) == before, "a row that is refused adds nothing");
    };
    try_row([&] { loader->add(json::parse(lines[1])); });
    if (!succeeds([&] { loader->set_columns(split(lines[2], '\t')); })) return;
    for (std::size_t line = 3; line < std::min<std::size_t>(lines.size(), 8); ++line)
        try_row([&] { loader->add_texts(split(lines[line], '\t')); });
    std::ostringstream written;
    succeeds([&] { json::dump_lines(written, **file); });
}

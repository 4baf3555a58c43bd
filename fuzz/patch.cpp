// JSON Pointer and JSON Patch. An input is three lines: a document, a pointer and a patch.

#include <tenure/json.hpp>

#include "fuzzer.hpp"

std::vector<std::string> fuzzer::seeds() {
    std::vector<std::string> inputs;
    for (const char* operations : {
             R"([{"op":"add","path":"/a/-","value":{"b":[1e3,123456789012345678901234567890]}}])",
             R"([{"op":"move","from":"/m~0n","path":"/a/0"},{"op":"remove","path":"/a/1"}])",
             R"([{"op":"copy","from":"","path":"/x~1y"},{"op":"test","path":"/a/0","value":1.0}])",
             R"([{"op":"replace","path":"","value":"\u00e9"},{"op":"test","path":"","value":null}])",
         }) {
        inputs.push_back(R"({"a":[1,true,"too long to sit inline"],"m~n":{"":null}})"
                         "\n/m~0n/\n" +
                         std::string(operations));
    }
    return inputs;
}

void fuzzer::test(std::string_view input) {
    namespace json = tenure::json;
    // Each copy can double the document.
    if (input.size() > 500) return;
    const auto next_line = [&] {
        const std::string_view line = input.substr(0, input.find('\n'));
        input.remove_prefix(std::min(input.size(), line.size() + 1));
        return line;
    };
    const std::string_view document = next_line(), pointer = next_line();

    tenure::schema_builder types;
    auto file = tenure::dynamic_file::open_in_memory(types.finish(types.add(tenure::kind::value)));
    if (!succeeds([&] { json::set(file, "", json::parse(document)); })) return;
    const std::string before = json::dump(*file);
    const tenure::census census = file.census();
    succeeds([&] { static_cast<void>(json::dump(json::at(*file, pointer))); });
    if (!succeeds([&] { json::patch(file, json::parse(input, {.exact = true})); })) {
        require(json::dump(*file) == before && file.census() == census, "a patch that fails changes nothing");
    }
    const std::string after = json::dump(*file);
    require(json::dump(json::parse(after, {.exact = true, .max_depth = SIZE_MAX})) == after, "a dump parses back");
    json::set(file, "", nullptr);
    require(file.census().allocations == 1, "nothing leaks");
}

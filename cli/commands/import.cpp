#include <limits>
#include <stdexcept>
#include <tenure/json.hpp>

#include "command.hpp"
#include "files.hpp"
#include "input.hpp"
#include "keys.hpp"
#include "progress.hpp"

namespace cli {
namespace {

tenure::schema read_schema(const arguments& given) {
    if (!given.has("--schema")) {
        tenure::schema_builder builder;
        return builder.finish(builder.add(tenure::kind::value));
    }
    const std::string path = given["--schema"];
    if (path == "-" && given["DOC.json"] == "-") {
        throw std::runtime_error("the schema and the document cannot both come from standard input");
    }
    return read_schema_json(path);
}

/// In memory, so that a document that does not fit the schema leaves nothing on the disk.
tenure::dynamic_file build(const arguments& given) {
    // With a schema the document may be the dump of any file, and a file's values nest without limit.
    const tenure::json::parse_options as_dumped{.exact = true, .max_depth = std::numeric_limits<std::size_t>::max()};
    const std::string source = given["DOC.json"];
    const tenure::schema types = read_schema(given);
    tenure::value document = read_json(source, given.has("--schema") ? as_dumped : tenure::json::parse_options{});
    const progress shown("Storing values");
    return about(input_name(source), [&] {
        if (given.has("--schema")) return tenure::json::to_file(types, document);
        auto file = tenure::dynamic_file::scratch(types);
        file.edit().set_value(std::move(document));
        return file;
    });
}

status run_import(const arguments& given) {
    const std::string target = given["FILE"];
    const auto require_free_target = [&] {
        require_target(target, {given["DOC.json"], given["--schema"]}, given.has("--force"));
    };
    require_free_target();
    // The program ends here, and freeing each value first would take a tenth of its time.
    static tenure::dynamic_file* const kept = new tenure::dynamic_file(build(given));
    // Again, since reading a pipe can take any time.
    require_free_target();
    if (given_key() != nullptr) kept->change_key(*given_key());
    with_progress("Writing the file", [&] { kept->backup(tenure::utf8_path(target)); });
    return status::success;
}

}  // namespace

command import_command() {
    return {"import",
            "Create a file from a JSON document",
            {{"FILE", "The file to create"},
             {"DOC.json", "The document, or - for standard input"},
             option("--schema", "S.json", "The types, as `schema --json` prints them (default: any JSON)"),
             flag("--force", "Replace FILE if it exists")},
            "tenure import notes.tenure notes.json",
            run_import};
}

}  // namespace cli

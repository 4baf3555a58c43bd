#include <fmt/format.h>

#include <iostream>
#include <optional>
#include <stdexcept>
#include <tenure/check.hpp>

#include "command.hpp"
#include "files.hpp"
#include "findings.hpp"
#include "keys.hpp"
#include "progress.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

tenure::salvage_report salvage(const arguments& given) {
    try {
        std::optional<tenure::schema> types;
        if (given.has("--schema")) types = read_types(given["--schema"]);
        const tenure::options settings{.key = key_for(given["FILE"])};
        const progress shown("Salvaging");
        return types
                   ? tenure::salvage(tenure::utf8_path(given["FILE"]), tenure::utf8_path(given["TO"]), *types, settings)
                   : tenure::salvage(tenure::utf8_path(given["FILE"]), tenure::utf8_path(given["TO"]), settings);
    } catch (const tenure::error& failure) {
        // As another type, or the message would go on to recommend this very command.
        throw std::runtime_error(failure.what());
    }
}

status run_salvage(const arguments& given) {
    const std::string target = given["TO"];
    require_target(target, {given["FILE"], given["--schema"]}, given.has("--force"));
    const tenure::salvage_report report = salvage(given);
    if (given.has("--json")) {
        print_json(tenure::value::object{{"allocations", report.allocations},
                                         {"reset", findings_json(report.reset)},
                                         {"doubtful", findings_json(report.doubtful)}});
    } else {
        const bool reset_shortened = print_findings(styled(style::bad, "reset   "), report.reset);
        const bool doubtful_shortened = print_findings(styled(style::warning, "doubtful"), report.doubtful);
        if (reset_shortened || doubtful_shortened) std::cout << "--json lists each place.\n";
        std::cout << fmt::format("{}: saved {}; {} reset, {} doubtful\n", printable(target),
                                 counted(report.allocations, "allocation"), counted(report.reset.size(), "value"),
                                 report.doubtful.size());
    }
    return status::success;
}

}  // namespace

command salvage_command() {
    return {"salvage",
            "Save what can still be read of a damaged file, and list what was lost",
            {{"FILE", "The damaged file, which is only read"},
             {"TO", "The file to create"},
             option("--schema", "TYPES", "If the types are lost: a Tenure file that has the same, or them as JSON"),
             flag("--force", "Replace TO if it exists"),
             json_flag()},
            "tenure salvage notes.tenure rescued.tenure",
            run_salvage};
}

}  // namespace cli

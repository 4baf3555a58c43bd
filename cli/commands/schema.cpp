#include <fmt/format.h>

#include <algorithm>
#include <iostream>
#include <tenure/json.hpp>
#include <tenure/schema_difference.hpp>

#include "command.hpp"
#include "files.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

using tenure::kind;
using tenure::type_id;

std::string remark(const tenure::schema& types, type_id type) {
    return styled(style::faint,
                  fmt::format("// {}{}", counted(types[type].stride, "byte"), types.owns(type) ? ", owns" : ""));
}

void print_record(const tenure::schema& types, type_id id) {
    const tenure::descriptor& record = types[id];
    std::vector<std::string> lines;
    std::size_t width = 0;
    for (const tenure::member& field : record.members) {
        lines.push_back(printable(field.name + ": " + types.name_of(field.type)));
        if (lines.back().size() <= 60) width = std::max(width, lines.back().size());
    }
    std::cout << fmt::format("\nrecord {} {{  {}\n", styled(style::strong, printable(types.name_of(id))),
                             remark(types, id));
    for (std::size_t index = 0; index < lines.size(); ++index) {
        std::cout << fmt::format("    {:{}}  {}\n", lines[index], std::max<std::size_t>(width, 1),
                                 remark(types, record.members[index].type));
    }
    std::cout << "}\n";
}

void print_enumeration(const tenure::schema& types, type_id id) {
    const type_id number = types[id].members.front().type;
    std::cout << fmt::format("\nenum {}: {} {{  {}\n", styled(style::strong, printable(types.name_of(id))),
                             types.name_of(number), remark(types, id));
    for (const tenure::enumerator& named : types[id].enumerators) {
        const bool is_signed = types[number].kind == kind::signed_integer;
        std::cout << fmt::format(
            "    {} = {}\n", printable(named.name),
            is_signed ? std::to_string(named.number) : std::to_string(static_cast<std::uint64_t>(named.number)));
    }
    std::cout << "}\n";
}

void print_declarations(const tenure::schema& types) {
    std::cout << fmt::format("root {}  {}\n", styled(style::strong, printable(types.name_of(types.root()))),
                             remark(types, types.root()));
    for (std::uint32_t index = 0; index < types.size(); ++index) {
        const type_id id{index};
        if (types[id].kind == kind::record) print_record(types, id);
        if (!types[id].enumerators.empty()) print_enumeration(types, id);
    }
}

status print_differences(const std::vector<tenure::schema_difference>& differences, bool as_json) {
    tenure::value::array report;
    for (const tenure::schema_difference& each : differences) {
        report.push_back(tenure::value::object{{"path", each.path},
                                               {"stored", each.stored},
                                               {"expected", each.expected},
                                               {"automatic", each.automatic},
                                               {"remedy", each.remedy}});
        if (as_json) continue;
        std::cout << (each.automatic ? styled(style::good, "converts") : styled(style::bad, "refused ")) << ' '
                  << printable(to_string(each)) << '\n';
    }
    if (as_json) print_json(std::move(report));
    if (!as_json && differences.empty()) std::cout << "The types are the same.\n";
    return differences.empty() ? status::success : status::negative;
}

status run_schema(const arguments& given) {
    const tenure::schema types = (given.has("--diff") ? open_beside : open_to_read)(given["FILE"]).schema();
    if (given.has("--diff")) {
        return print_differences(differences(types, read_types(given["--diff"])), given.has("--json"));
    }
    if (given.has("--json")) {
        print_json(tenure::json::from_schema(types));
    } else {
        print_declarations(types);
    }
    return status::success;
}

}  // namespace

command schema_command() {
    return {"schema",
            "Show the types of a file, or how they differ from another's",
            {{"FILE", "The file to read"},
             option("--diff", "OTHER",
                    "List what a program with the types of OTHER, a file or a JSON schema, would meet on opening FILE"),
             flag("--json", "Print JSON; without --diff, what `import --schema` reads")},
            "tenure schema old.tenure --diff new.tenure",
            run_schema};
}

}  // namespace cli

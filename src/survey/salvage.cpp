#include "journal/salvage.hpp"

#include <tenure/check.hpp>

#include "core/formatted.hpp"
#include "journal/image_contents.hpp"
#include "journal/journal.hpp"
#include "schema/encoding.hpp"
#include "survey/mender.hpp"
#include "survey/survey.hpp"

namespace tenure {
namespace {

using namespace detail;

/// A lost root is made anew, at a size that only the schema claims.
constexpr std::uint32_t largest_invented_root = 1U << 20;

constexpr std::string_view schema_remedy = "give them with `tenure salvage --schema`";

/// Nothing if the schema is lost.
std::optional<schema> surviving_schema(const remains& left, std::string_view name) {
    if (left.losses.empty()) return schema_in(left.state, name);
    const auto bytes = image_source(left.state).bytes(allocation_id::schema);
    if (bytes.empty() || std::ranges::count(left.unknown, allocation_id::schema, &remains::range::id) != 0) {
        return std::nullopt;
    }
    return decode_schema(bytes, name);
}

/// The types to read by. Any that the file does not vouch for put every value in doubt, and must at least fit its root.
schema choose_schema(const remains& left, const schema* given, std::string_view name, salvage_report& report) {
    const std::optional<schema> stored = surviving_schema(left, name);
    const bool agreed = stored && given != nullptr && *stored == *given;
    if (agreed) return *stored;
    if (stored && !std::ranges::binary_search(left.doubtful, allocation_id::schema)) {
        if (given == nullptr) return *stored;
        throw error(errc::schema_mismatch, name, "its own types are intact, and are not those given; leave those out");
    }
    if (!stored && given == nullptr) {
        throw error(errc::corrupt, name, formatted("the schema is lost; to read it by its types, {}", schema_remedy));
    }

    const schema& types = given != nullptr ? *given : *stored;
    const std::size_t found = image_source(left.state).bytes(allocation_id::root).size();
    const std::size_t stride = types[types.root()].stride;
    if (found > stride ||
        (found != 0 && found < stride && !std::ranges::binary_search(left.unsized, allocation_id::root))) {
        const std::string sizes = formatted("its root has {} bytes instead of {}", found, stride);
        if (given != nullptr)
            throw error(errc::schema_mismatch, name, "the types given do not fit what is left: " + sizes);
        throw error(errc::corrupt, name,
                    formatted("the schema that is left is of another version: {}; to read it by its types, {}", sizes,
                              schema_remedy));
    }
    report.doubtful.push_back({"", given != nullptr
                                       ? "it was read by the types given, which the file cannot confirm"
                                       : formatted("if a lost commit changed the types, {}", schema_remedy)});
    return types;
}

salvage_report salvage_as(const schema* given, const std::filesystem::path& damaged,
                          const std::filesystem::path& target, const options& settings) {
    remains left = read_remains(damaged, settings);
    salvage_report report;
    for (const std::string& loss : left.losses) report.doubtful.push_back({std::nullopt, loss});

    const schema types = choose_schema(left, given, path_text(damaged), report);
    const std::uint32_t root_bytes = types[types.root()].stride;
    if (root_bytes > largest_invented_root &&
        image_source(left.state).bytes(allocation_id::root).size() != root_bytes) {
        throw error(errc::corrupt, path_text(damaged), "the root is lost, so nothing can be read");
    }
    if (given != nullptr) left.state[allocation_id::schema] = copy_of(encode_schema(types));
    mend(types, left, report);

    const image_contents saved(left.state);
    const std::vector<allocation_id> ids = saved.ids();
    write_file(target, settings, ids, saved, left.original);
    report.allocations = ids.size() - 1;
    return report;
}

}  // namespace

salvage_report salvage(const std::filesystem::path& damaged, const std::filesystem::path& target,
                       const options& settings) {
    return salvage_as(nullptr, damaged, target, settings);
}

salvage_report salvage(const std::filesystem::path& damaged, const std::filesystem::path& target, const schema& types,
                       const options& settings) {
    return salvage_as(&types, damaged, target, settings);
}

}  // namespace tenure

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <tenure/json.hpp>
#include <unordered_set>

#include "command.hpp"
#include "files.hpp"
#include "input.hpp"
#include "progress.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

using tenure::kind;
using tenure::view;
using tally = tenure::census::tally;

void add(tally& sum, const tally& more) {
    sum.allocations += more.allocations;
    sum.bytes += more.bytes;
}

/// A line of the tree: a value, what it owns, and its largest parts.
struct usage {
    std::string pointer;  ///< From its parent.
    tenure::type_id type{};
    tally owned{};
    std::vector<usage> largest{};
    std::uint64_t other_parts = 0;
    std::uint64_t other_bytes = 0;
};

/// Measures in one pass. As `du` does with a hard link, it counts a shared value for the first owner that it meets.
class measurer {
public:
    explicit measurer(std::size_t parts_shown) : parts_shown_(parts_shown) {}

    usage measure(const tenure::json::part& place, unsigned depth) {
        usage line{place.pointer, place.value.type()};
        if (depth == 0) {
            line.owned = measure(place.value);
            return line;
        }
        for (const tenure::json::part& part : open(place.value, line.owned)) {
            usage below = measure(part, depth - 1);
            if (below.owned.bytes == 0) continue;
            add(line.owned, below.owned);
            keep_if_large(line, std::move(below));
        }
        return line;
    }

private:
    /// Counts the allocation that `stored` points at, and says whether anything under it is left to count.
    bool enter(const view& stored, tally& sum) {
        if (!stored.schema().owns(stored.type())) return false;
        if (stored.kind() == kind::shared && !seen_.insert(stored.identity()).second) return false;
        if (stored.kind() == kind::on_disk || stored.kind() == kind::disk_map) {
            add(sum, stored.footprint());
            return false;
        }
        if (const std::uint32_t bytes = stored.allocated_bytes(); bytes != 0) add(sum, {1, bytes});
        const auto& members = stored.descriptor().members;
        return std::any_of(members.begin(), members.end(),
                           [&](const auto& part) { return stored.schema().owns(part.type); });
    }

    static bool is_map(const view& stored) { return stored.kind() == kind::map || stored.kind() == kind::sorted_map; }

    /// The parts that get lines of their own. What belongs to none of them goes to `sum`.
    std::vector<tenure::json::part> open(const view& stored, tally& sum) {
        if (!enter(stored, sum)) return {};
        if (is_map(stored)) {
            for (const view::entry& entry : stored.entries()) add(sum, measure(entry.key));
        }
        std::vector<tenure::json::part> parts = tenure::json::parts(stored);
        return parts.size() == 1 && parts.front().pointer.empty() ? open(parts.front().value, sum) : parts;
    }

    tally measure(const view& root) {
        tally sum;
        pending_.push_back(root);
        while (!pending_.empty()) {
            const view stored = pending_.back();
            pending_.pop_back();
            if (!enter(stored, sum)) continue;
            if (is_map(stored)) {
                for (const auto& [key, value] : stored.entries()) pending_.insert(pending_.end(), {key, value});
            } else {
                for (const tenure::json::part& part : tenure::json::parts(stored)) pending_.push_back(part.value);
            }
        }
        return sum;
    }

    void keep_if_large(usage& line, usage part) const {
        const auto larger = [](const usage& a, const usage& b) { return a.owned.bytes > b.owned.bytes; };
        const auto rank = std::upper_bound(line.largest.begin(), line.largest.end(), part, larger);
        line.largest.insert(rank, std::move(part));
        if (line.largest.size() <= parts_shown_) return;
        ++line.other_parts;
        line.other_bytes += line.largest.back().owned.bytes;
        line.largest.pop_back();
    }

    std::size_t parts_shown_;
    std::unordered_set<std::uint32_t> seen_;
    std::vector<view> pending_;
};

/// Leaves a line its parts only if it has at least these bytes.
void prune(usage& line, std::uint64_t least_bytes) {
    if (line.owned.bytes < least_bytes) line = {line.pointer, line.type, line.owned};
    for (usage& part : line.largest) prune(part, least_bytes);
}

tenure::value usage_json(const usage& line, const std::string& parent, const tenure::schema& types) {
    tenure::value::array parts;
    for (const usage& part : line.largest) parts.push_back(usage_json(part, parent + line.pointer, types));
    return tenure::value::object{{"path", parent + line.pointer},  {"type", types.name_of(line.type)},
                                 {"bytes", line.owned.bytes},      {"allocations", line.owned.allocations},
                                 {"parts", std::move(parts)},      {"other_parts", line.other_parts},
                                 {"other_bytes", line.other_bytes}};
}

void print_line(std::uint64_t bytes, std::uint64_t total, const std::string& label) {
    constexpr long bar_width = 20;
    const double share = total == 0 ? 0 : static_cast<double>(bytes) / static_cast<double>(total);
    const long filled = std::lround(share * bar_width);
    std::string bar, rest;
    for (long cell = 0; cell < bar_width; ++cell) cell < filled ? bar += "█" : rest += "·";
    std::cout << fmt::format("{:>10} {:>4.0f}% {}{} {}\n", size_text(bytes), 100 * share, styled(style::accent, bar),
                             styled(style::faint, rest), label);
}

void print_parts(const usage& line, std::uint64_t total, const std::string& margin) {
    for (const usage& part : line.largest) {
        const bool last = &part == &line.largest.back() && line.other_parts == 0;
        print_line(part.owned.bytes, total, margin + (last ? "└─ " : "├─ ") + printable(part.pointer.substr(1)));
        print_parts(part, total, margin + (last ? "   " : "│  "));
    }
    if (line.other_parts == 0) return;
    print_line(line.other_bytes, total,
               margin + "└─ " + styled(style::faint, fmt::format("({} more)", line.other_parts)));
}

status run_du(const arguments& given) {
    const unsigned depth = given.number("--depth", 8);
    const unsigned top = given.number("--top", 5);
    const std::string pointer = given["POINTER"];
    const tenure::dynamic_file file = open_to_read(given["FILE"]);
    const view place = about(given["FILE"], [&] { return tenure::json::at(*file, pointer); });

    usage tree = with_progress("Measuring", [&] { return measurer(top).measure({pointer, place}, depth); });
    if (!given.has("--depth")) prune(tree, tree.owned.bytes / 10);
    if (pointer.empty()) add(tree.owned, {1, place.descriptor().stride});
    if (given.has("--json")) {
        print_json(usage_json(tree, "", file.schema()));
    } else {
        print_line(
            tree.owned.bytes, tree.owned.bytes,
            styled(style::strong, printable_pointer(pointer)) + ' ' + printable(file.schema().name_of(tree.type)));
        print_parts(tree, tree.owned.bytes, "");
    }
    return status::success;
}

}  // namespace

command du_command() {
    return {"du",
            "Show what takes the space, as a tree",
            {{"FILE", "The file to read"},
             {"POINTER", "Where to start (default: the root)", parameter::form::optional},
             number_option("--depth", 100, "Levels to show (default: open what has a tenth of the space)"),
             number_option("--top", 1000, "Parts to show of each value, largest first (default: 5)"),
             json_flag()},
            "tenure du notes.tenure /notes --depth 3",
            run_du};
}

}  // namespace cli

// Writes and verifies golden files, for the tests and for scripts/cross.

#include <iostream>
#include <set>
#include <span>
#include <tenure/dynamic_file.hpp>

#include "disk_specimen.hpp"
#include "schema/encoding.hpp"
#include "specimen.hpp"
#include "support/child.hpp"
#include "support/scratch.hpp"
#include "weak_specimen.hpp"

namespace golden {
namespace {

namespace fs = std::filesystem;

constexpr const char* usage =
    R"(Usage: golden write PREFIX    writes PREFIX-closed.tenure, -crashed.tenure, -weak.tenure and -disk.tenure
       golden verify FILE...  reads each, and edits a copy
       golden read FILE...    reads each, which may have been written anew since
       golden descriptors     prints the encoded schema
)";

void write_closed(const fs::path& path) {
    auto file = tenure::open<Specimen>(path);
    fill(file);
    file.close();
}

/// The writer dies in a transaction, with one allocation detached.
void write_and_die(const fs::path& path, int /*number*/) {
    auto file = tenure::open<Specimen>(path);
    fill(file);
    auto text = file.edit().values().texts()[0];
    text.set(support::long_text(0));
    const auto leak = text.exchange("");
    file.transact([&] {
        file.edit().set({});
        support::kill_this_process();
    });
}

void write_crashed(const fs::path& path) { require(!support::child(write_and_die, path).succeeds(), "ending"); }

void verify(const fs::path& path) {
    std::cout << path.string() << std::endl;
    if (path.stem().string().ends_with("weak")) return verify_weak(path);
    if (path.stem().string().ends_with("disk")) return verify_disk(path);
    const std::size_t leaks = path.stem().string().ends_with("crashed") ? 1 : 0;
    const tenure::check_report report = tenure::check(path);
    require(report.errors.empty() && report.leaks.size() == leaks, "check");
    verify_contents(*tenure::open<Specimen>(path, {.read_only = true}));

    const auto stored = tenure::dynamic_file::open(path, {.read_only = true});
    std::set<tenure::kind> kinds;
    for (std::uint32_t i = 0; i < stored.schema().size(); ++i) kinds.insert(stored.schema()[tenure::type_id{i}].kind);
    require(kinds.size() == static_cast<std::size_t>(tenure::kind::shared), "number of kinds");

    const support::scratch scratch;
    const fs::path copy = scratch / "copy.tenure";
    support::write_file(copy, support::read_file(path));
    auto file = tenure::open<Specimen>(copy);
    require(file.recovery().reclaimed_allocations == leaks, "recovery");
    verify_contents(*file);
    file.edit().set({});
    file.collect();
    file.close();
    require(tenure::check(copy).clean() && tenure::check(copy).allocations == 1, "census once emptied");
}

void read(const fs::path& path) {
    require(tenure::check(path).clean(), "check");
    if (path.stem().string().ends_with("weak")) return read_weak(path);
    if (path.stem().string().ends_with("disk")) return read_disk(path);
    verify_contents(*tenure::open<Specimen>(path, {.read_only = true, .upgrade = tenure::upgrade::refuse}));
}

void print_descriptors() {
    const support::scratch scratch;
    write_closed(scratch / "file");
    const auto bytes = tenure::detail::encode_schema(tenure::dynamic_file::open(scratch / "file").schema());
    for (const std::byte byte : bytes) std::cout.put(static_cast<char>(byte));
}

int run(std::string_view command, std::span<char*> arguments) {
    if (command == "write" && arguments.size() == 1) {
        write_closed(arguments[0] + std::string("-closed.tenure"));
        write_crashed(arguments[0] + std::string("-crashed.tenure"));
        write_weak(arguments[0] + std::string("-weak.tenure"));
        write_disk(arguments[0] + std::string("-disk.tenure"));
    } else if (command == "verify" && !arguments.empty()) {
        for (const char* path : arguments) verify(path);
    } else if (command == "read" && !arguments.empty()) {
        for (const char* path : arguments) read(path);
    } else if (command == "descriptors") {
        print_descriptors();
    } else {
        std::cerr << usage;
        return 2;
    }
    return 0;
}

}  // namespace
}  // namespace golden

int main(int argc, char** argv) {
    support::run_job_if_child();
    try {
        return argc < 2 ? golden::run("", {}) : golden::run(argv[1], {argv + 2, argv + argc});
    } catch (const std::exception& failure) {
        std::cerr << "golden: " << failure.what() << '\n';
        return 1;
    }
}

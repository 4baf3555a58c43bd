#include "files.hpp"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <stdexcept>

#include "input.hpp"
#include "keys.hpp"
#include "progress.hpp"
#include "system.hpp"

namespace cli {
namespace {

tenure::dynamic_file load(const std::string& path, const tenure::options& settings) {
    const progress shown("Loading the file");
    return tenure::dynamic_file::open(tenure::utf8_path(path), settings);
}

std::chrono::milliseconds time_to_wait(const arguments& given) {
    if (!given.has("--wait")) return std::chrono::seconds(5);
    const std::string text = given["--wait"];
    double seconds = -1;
    const auto [stop, failure] = fast_float::from_chars(text.data(), text.data() + text.size(), seconds);
    if (failure != std::errc() || stop != text.data() + text.size() || !(seconds >= 0)) {
        throw std::runtime_error("--wait: expected a number of seconds, such as 2.5, found " + text);
    }
    // To the library, 0 means its default.
    return std::chrono::milliseconds(static_cast<std::int64_t>(std::clamp(seconds * 1000, 1.0, 1e12)));
}

[[noreturn]] void refuse_locked(const std::string& path) {
    throw tenure::error(
        tenure::errc::locked, path,
        tenure::writer_of(tenure::utf8_path(path)) == tenure::writer_kind::exclusive
            ? "the file is already open for writing, by a program that does not take turns; have that "
              "open it with the option take_turns, or add --wait SECONDS to wait until it closes the file"
            : "another writer did not give up its turn in time; add --wait SECONDS to wait longer");
}

}  // namespace

tenure::dynamic_file open_to_read(const std::string& path) {
    return load(path, {.read_only = true, .key = key_for(path)});
}

tenure::dynamic_file open_beside(const std::string& path) {
    return load(path, {.read_only = true, .key = key_for(path, key_need::if_encrypted)});
}

void take_turn(const arguments& given, const std::function<void(tenure::dynamic_file&)>& work) {
    const std::string path = given["FILE"];
    const tenure::options settings{
        .create = false, .lock_timeout = time_to_wait(given), .take_turns = true, .key = key_for(path)};
    const auto require_no_owner = [&] {
        if (!given.has("--wait") && tenure::writer_of(tenure::utf8_path(path)) == tenure::writer_kind::exclusive)
            refuse_locked(path);
    };
    require_no_owner();
    tenure::dynamic_file file = load(path, settings);
    require_no_owner();
    try {
        work(file);
    } catch (const tenure::error& failure) {
        if (failure.code() == tenure::errc::locked) refuse_locked(path);
        throw;
    }
    const progress shown("Syncing");
    file.close();
}

tenure::schema read_types(const std::string& path) {
    try {
        if (path != "-" && examine(path).type != std::filesystem::file_type::fifo) return open_beside(path).schema();
    } catch (const tenure::error& failure) {
        if (failure.code() != tenure::errc::not_a_tenure_file) throw;
    }
    return read_schema_json(path);
}

void edit_file(const arguments& given, const std::function<void(tenure::dynamic_file&)>& change) {
    take_turn(given, [&](tenure::dynamic_file& file) {
        const progress shown("Editing");
        file.write([&](const tenure::cursor& /*root*/) {
            change(file);
            file.collect();
        });
    });
}

void require_target(const std::string& target, const std::vector<std::string>& sources, bool replace) {
    if (target.empty() || target == "-")
        throw std::runtime_error("the file to write needs a name; it cannot be a stream");
    // Whatever else keeps the target from being examined also keeps it from being written, which says why.
    const path_facts found = examine(target);
    if (found.type == std::filesystem::file_type::not_found) return;
    if (!found.is_regular()) throw std::runtime_error(target + ": exists, and is not a regular file");
    for (const std::string& source : sources) {
        if (examine(source).identity == found.identity) {
            throw std::runtime_error(fmt::format("{}: this is the same file as {}; give another name", target, source));
        }
    }
    if (!replace) throw std::runtime_error(target + ": already exists; add --force to replace it");
}

}  // namespace cli

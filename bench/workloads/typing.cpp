#include <simdjson.h>
#include <zlib.h>

#include <stdexcept>
#include <vector>

#include "workloads/workloads.hpp"

namespace bench {
namespace {

/// Reads a plain or gzipped file.
std::string read_whole(const std::string& path) {
    const std::unique_ptr<gzFile_s, decltype(&gzclose)> file(gzopen(path.c_str(), "rb"), gzclose);
    std::string bytes;
    char buffer[1 << 16];
    for (int count = 0; (count = gzread(file.get(), buffer, sizeof buffer)) != 0; bytes.append(buffer, count)) {
        if (count < 0) throw std::runtime_error("cannot read " + path);
    }
    return bytes;
}

/// A recorded editing session, and one last edit that empties the text so that the session can repeat.
class Trace {
public:
    explicit Trace(const std::string& path) {
        const simdjson::dom::element session = parser_.parse(read_whole(path));
        const auto number = [](std::uint64_t value) { return static_cast<std::uint32_t>(value); };
        for (const simdjson::dom::element transaction : session["txns"]) {
            for (const simdjson::dom::element patch : transaction["patches"]) {
                edits_.push_back({number(patch.at(0)), number(patch.at(1)), patch.at(2)});
            }
        }
        const std::string_view end = session["endContent"];
        edits_.push_back({0, number(end.size()), ""});
        if (text_after(edits_.size() - 1) != end) throw std::runtime_error(path + ": the edits miss endContent");
    }

    const Edit& next() {
        if (position_ == edits_.size()) position_ = 0;
        return edits_[position_++];
    }

    [[nodiscard]] std::string text() const { return text_after(position_); }

private:
    [[nodiscard]] std::string text_after(std::size_t count) const {
        std::string text;
        for (std::size_t i = 0; i < count; ++i) text.replace(edits_[i].position, edits_[i].removed, edits_[i].inserted);
        return text;
    }

    simdjson::dom::parser parser_;
    std::vector<Edit> edits_;
    std::size_t position_ = 0;
};

}  // namespace

void typing(const Trial& trial) {
    const std::uint64_t expected = isolated([&] {
        Trace trace(trial.trace_path);
        const auto engine = trial.open();
        report_commits(trial, *engine, [&] { engine->edit(trace.next()); });
        return digest("", trace.text());
    });
    if (!trial.is_bare()) verify(expected == isolated([&] { return digest("", trial.open()->document()); }));
}

}  // namespace bench

#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace bench {

/// Adds one sample to the file at `path`, which is how the processes of a run hand their figures back.
void append_sample(const std::string& path, std::string_view figure, std::string_view engine, double value);

/// The samples of a run. Times are in seconds and sizes in bytes.
class Results {
public:
    explicit Results(const std::string& samples_path);
    [[nodiscard]] std::optional<double> median(std::string_view figure, std::string_view engine) const;

private:
    std::map<std::pair<std::string, std::string>, std::vector<double>> samples_;
};

/// To three significant digits, such as "412 ns" and "71.3 MB".
std::string format_seconds(double seconds);
std::string format_bytes(double bytes);
std::string format_number(double number);

/// Markdown: every figure for every engine, then every target with its ratio.
void print_tables(const Results& results);
/// SVG: the time per operation of the main workloads.
void draw_chart(const Results& results, const std::string& path);

}  // namespace bench

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <stdexcept>

#include "results.hpp"
#include "trial.hpp"

namespace bench {
namespace {

struct Panel {
    std::string_view figure;
    std::string_view title;
};

constexpr Panel panels[] = {{"field", "Set one field of a record"},
                            {"churn", "Change a map of strings"},
                            {"typing", "Save a keystroke"},
                            {"lookup", "Look up a key"}};

constexpr int margin = 20;
constexpr int heading_height = 44;
constexpr int panel_width = 380;
constexpr int panel_height = 140;
constexpr int name_width = 66;
constexpr int longest_bar = 230;
constexpr int bar_pitch = 24;

std::string format_rate(double per_second) {
    return per_second < 1e6 ? format_number(per_second / 1e3) + " k" : format_number(per_second / 1e6) + " M";
}

/// One bar per engine, in operations per second, from zero.
std::string draw_panel(const Results& results, const Panel& panel) {
    std::vector<std::pair<EngineKind, double>> rates;
    double best = 0;
    for (const EngineKind& engine : engine_kinds) {
        const auto seconds = results.median(panel.figure, engine.name);
        if (!seconds || engine.name == "std" || engine.name == "bare") continue;
        best = std::max(best, rates.emplace_back(engine, 1 / *seconds).second);
    }
    std::string svg = fmt::format("<text font-weight='bold' y='14'>{}</text>\n", panel.title);
    int top = 26;
    for (const auto& [engine, rate] : rates) {
        const double width = longest_bar * rate / best;
        svg += fmt::format(
            "<text y='{0}'>{1}</text><rect x='{2}' y='{3}' width='{4:.1f}' height='17' fill='{5}'/>"
            "<text x='{6:.1f}' y='{0}'>{7}</text>\n",
            top + 13, engine.title, name_width, top, width, engine.name == "tenure" ? "#1a66b3" : "#9aa4ae",
            name_width + width + 6, format_rate(rate));
        top += bar_pitch;
    }
    return svg;
}

}  // namespace

void draw_chart(const Results& results, const std::string& path) {
    std::ofstream svg(path);
    svg << fmt::format(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{}' height='{}' font-family='sans-serif' font-size='13' "
        "fill='#1f2328'>\n<rect width='100%' height='100%' fill='white'/>\n"
        "<text x='{}' y='28' font-size='15'>Operations per second; each write is a commit. Longer is better.</text>\n",
        2 * panel_width + margin, 2 * panel_height + heading_height, margin);
    int index = 0;
    for (const Panel& panel : panels) {
        svg << fmt::format("<g transform='translate({},{})'>\n{}</g>\n", margin + index % 2 * panel_width,
                           heading_height + index / 2 * panel_height, draw_panel(results, panel));
        ++index;
    }
    if (!(svg << "</svg>\n" << std::flush)) throw std::runtime_error("cannot write " + path);
}

}  // namespace bench

#pragma once

#include <algorithm>
#include <chrono>
#include <random>
#include <string>
#include <tenure/tenure.hpp>
#include <vector>

/// A root with every type of value in it, for the simulator and the fuzzers.
namespace world {

enum class mood : std::uint8_t { calm, tense };
TENURE_ENUM(mood, calm, tense)

struct link {
    tenure::string label;
    tenure::shared<link> next{};
};
TENURE_RECORD(link, label, next)

struct item {
    tenure::string name;
    std::tuple<bool, mood, std::chrono::milliseconds, double> scalars{};
    std::array<tenure::integer, 2> totals{};
    std::variant<std::monostate, tenure::string, std::pair<char, tenure::vector<std::int16_t>>> choice{};
    std::optional<tenure::box<item>> child{};
    tenure::shared<link> style{};
};
TENURE_RECORD(item, name, scalars, totals, choice, child, style)

struct contents {
    tenure::vector<item> items;
    tenure::map<tenure::string, item> by_name;
    tenure::sorted_map<std::int32_t, tenure::string> by_number;
    tenure::value document;
    tenure::shared<link> ring;
};
TENURE_RECORD(contents, items, by_name, by_number, document, ring)

struct old_root {
    contents all;
    tenure::vector<std::int16_t> readings;
};
TENURE_RECORD(old_root, all, readings)

struct root {
    tenure::string motto = "a new field, too long to sit inline";
    tenure::vector<std::int64_t> readings{};
    contents all{};
};
TENURE_RECORD(root, motto, readings, all)

/// Random values from a seed.
class source {
public:
    explicit source(std::uint64_t seed) : random_(seed) {}

    std::size_t below(std::size_t limit) { return static_cast<std::size_t>(random_() % limit); }
    std::int32_t number() { return static_cast<std::int32_t>(below(6)); }
    std::string key() { return std::string(1 + 6 * below(5), 'k'); }
    std::string text() {
        const auto letter = static_cast<char>('a' + below(26));
        return std::string(below(4) == 0 ? below(120) : below(20), letter);
    }
    tenure::integer integer() { return tenure::integer(std::string(1 + below(30), '7')); }
    tenure::value value() {
        return tenure::value::array{text(), integer(), 2.5, tenure::value::object{{key(), nullptr}}};
    }

    item make_item() {
        item made{text(), {below(2) == 0, mood::tense, std::chrono::milliseconds(number()), 0.5}, {integer(), 1}};
        if (below(3) == 0) made.choice = tenure::string(text());
        if (below(3) == 0) made.choice = std::pair('c', tenure::vector<std::int16_t>{1, 2, 3});
        if (below(4) == 0) made.child = tenure::make_box<item>(make_item());
        if (below(3) == 0) made.style = tenure::make_shared<link>(link{text()});
        return made;
    }

private:
    std::mt19937_64 random_;
};

/// Spells a root out, with what is shared numbered in the order in which it is met.
class printer {
public:
    explicit printer(const root& top) {
        add(top.motto);
        for (const std::int64_t reading : top.readings) add(std::to_string(reading));
        for (const item& one : top.all.items) add(one);
        add_sorted(top.all.by_name);
        for (const auto& [number, name] : top.all.by_number) add(std::to_string(number) + std::string(name));
        add(top.all.document);
        add(top.all.ring);
    }

    std::string text;

private:
    void add(std::string_view part) { text.append(part).push_back(' '); }
    void add(const std::string& part) { add(std::string_view(part)); }
    void add(const tenure::string& part) { add(std::string_view(part)); }

    /// A map's order depends on which slots were free, which a rollback or reopening may change.
    template <class Map>
    void add_sorted(const Map& entries) {
        std::vector<std::string_view> keys;
        for (const auto& [key, unused] : entries) keys.emplace_back(key);
        std::ranges::sort(keys);
        text += '{';
        for (const std::string_view key : keys) {
            add(key);
            add(entries.at(key));
        }
        text += '}';
    }

    void add(const tenure::shared<link>& target) {
        if (!target) return text.push_back('-');
        const auto number = static_cast<std::size_t>(std::ranges::find(met_, &*target) - met_.begin());
        add('#' + std::to_string(number));
        if (number < met_.size()) return;
        met_.push_back(&*target);
        add(target->label);
        add(target->next);
    }

    void add(const item& one) {
        const auto& [flag, feeling, time, real] = one.scalars;
        add(one.name);
        for (const double number :
             {flag ? 1.0 : 0.0, double(feeling), double(time.count()), real, double(one.choice.index())}) {
            add(std::to_string(number));
        }
        for (const tenure::integer& total : one.totals) add(to_string(total));
        if (one.choice.index() == 1) add(std::get<1>(one.choice));
        if (one.choice.index() == 2) add(std::to_string(std::get<2>(one.choice).second.size()));
        if (one.child && *one.child) add(**one.child);
        add(one.style);
    }

    void add(const tenure::value& any) {
        if (any.is_string()) add(any.as_string());
        if (any.is_integer()) add(to_string(any.as_integer()));
        if (any.is_double()) add(std::to_string(any.as_double()));
        if (any.is_object()) add_sorted(any.as_object());
        if (any.is_array()) {
            for (const tenure::value& element : any.as_array()) add(element);
        }
        text += ',';
    }

    std::vector<const link*> met_;
};

}  // namespace world

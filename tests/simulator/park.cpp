#include "simulator/park.hpp"

#include <map>

namespace park {
namespace {

class speller {
public:
    explicit speller(const root& top) {
        text = std::to_string(top.serial) + ' ' + std::string(top.text);
        for (const node& one : top.nodes) add(one);
        for (const auto& object : top.objects) add(object);
        for (const auto& [name, one] : top.by_name) {
            text += '"' + std::string(name);
            add(top.by_name.at(name));
        }
        for (const auto& [number, large] : top.by_number) {
            text += ' ' + std::to_string(number) + '=' + (top.by_number.at(number) ? to_string(*large) : "");
        }
        for (const std::uint16_t sample : top.samples) text += ' ' + std::to_string(sample);
        text.append(top.grid.begin(), top.grid.end());
        text += to_string(top.any);
        weak_.insert(weak_.end(), top.selection.begin(), top.selection.end());
        // A target that only a detached value or a dead cycle owns is there for the writer alone.
        for (const auto& pointer : weak_) {
            const auto found = numbers_.find(pointer.lock().get());
            text += found == numbers_.end() ? "~" : '~' + std::to_string(found->second);
        }
    }

    std::string text;

private:
    void add(const tenure::shared<node>& target) {
        if (!target) return text.push_back('-');
        const auto [found, is_new] = numbers_.emplace(target.get(), numbers_.size());
        text += '#' + std::to_string(found->second);
        if (is_new) add(*target);
    }

    void add(const node& one) {
        text +=
            '(' + std::string(one.label) + ' ' + std::to_string(one.weight) + ' ' + std::to_string(one.extra.index());
        add(one.next);
        weak_.push_back(one.friend_of);
        for (const node& child : one.children) add(child);
        if (const auto* flag = std::get_if<0>(&one.extra)) text += *flag ? 'y' : 'n';
        if (const auto* note = std::get_if<1>(&one.extra)) text += *note;
        if (const auto* boxed = std::get_if<2>(&one.extra); boxed != nullptr && *boxed) add(**boxed);
        text += ')';
    }

    std::map<const node*, std::size_t> numbers_;
    std::vector<tenure::weak<node>> weak_;
};

class gardener {
public:
    gardener(const tenure::guard<root>& top, std::uint64_t seed) : top_(top), random_(seed) {}

    void edit(std::optional<tenure::detached<node>>* held) {
        switch (below(8)) {
            case 0: return edit_list(top_.nodes());
            case 1: return edit_maps();
            case 2: return edit_flat();
            case 3: return edit_objects();
            case 4: return transfer(held);
            default: return edit_node(any_node());
        }
    }

private:
    std::size_t below(std::size_t limit) { return random_.below(limit); }
    std::int32_t number(std::size_t limit) { return static_cast<std::int32_t>(below(limit)); }
    std::string name() {
        const std::size_t which = below(24);
        return std::string(which % 2 * 20, 'k') + std::to_string(which);
    }
    tenure::shared<node> any_object() {
        return top_->objects.empty() ? nullptr : top_->objects[below(top_->objects.size())];
    }

    node make_node() {
        node made{random_.text(), number(9)};
        if (below(4) == 0) made.children.push_back(make_node());
        if (below(4) == 0) made.friend_of = any_object();
        if (below(6) == 0) made.next = any_object();
        return made;
    }

    tenure::guard<node> any_node() {
        if (below(4) == 0 && !top_->objects.empty()) return top_.objects()[below(top_->objects.size())].value();
        if (const std::string key = name(); top_->by_name.contains(key)) return top_.by_name()[key];
        if (top_->nodes.empty()) top_.nodes().push_back(make_node());
        const auto one = top_.nodes()[below(top_->nodes.size())];
        return one->children.empty() || below(2) == 0 ? one : one.children()[below(one->children.size())];
    }

    void edit_list(const tenure::guard<tenure::vector<node>>& list) {
        const std::size_t size = list->size();
        switch (size == 0 ? 0 : size > 8 ? 3 : below(8)) {
            case 0:
            case 1: list.push_back(make_node()); return;
            case 2: list.insert(below(size), make_node()); return;
            case 3: return list.erase(below(size));
            case 4: return list.swap(0, below(size));
            case 5: list.erase_if([](const node& one) { return one.weight % 3 == 0; }); return;
            case 6: return list.erase(size - 1);
            default:
                list.modify([&](tenure::vector<node>& plain) {
                    std::rotate(plain.begin(), plain.begin() + 1, plain.end());
                    plain.back().weight += 1;
                });
        }
    }

    void edit_node(const tenure::guard<node>& one) {
        switch (below(10)) {
            case 0: return one.label().set(random_.text());
            case 1: return one.label().append("+");
            case 2: one.weight() += 1; return;
            case 3: return one.next().set(any_object());
            case 4: return one.friend_of().set(any_object());
            case 5: return one.extra().set(below(2) == 0);
            case 6: return one.extra().set(tenure::string(random_.text()));
            case 7: return one.extra().set(tenure::make_box<node>(make_node()));
            default: return edit_list(one.children());
        }
    }

    void edit_maps() {
        switch (below(8)) {
            case 0:
                for (int left = 6; left > 0; --left) top_.by_name().insert_or_assign(name(), node{random_.text()});
                return;
            case 1: top_.by_name().erase_if([this](const auto&) { return below(5) != 0; }); return;
            case 2: top_.by_name().erase(name()); return;
            case 3: top_.by_name().insert_or_assign(name(), make_node()); return;
            case 4:
                for (int left = 8; left > 0; --left) top_.by_number().insert_or_assign(number(40), random_.integer());
                return;
            case 5: top_.by_number().erase_if([this](const auto&) { return below(5) != 0; }); return;
            case 6: top_.by_number().erase(number(40)); return;
            default: top_.by_number().insert_or_assign(number(40), std::nullopt);
        }
    }

    void edit_flat() {
        const std::size_t size = top_->samples.size(), length = top_->text.size();
        switch (below(8)) {
            case 0: return top_.text().insert(below(length + 1), random_.text());
            case 1: return top_.text().replace(below(length + 1), below(length / 2 + 2), "ab");
            case 2: return top_.samples().resize(below(8) == 0 ? 300 : below(20));
            case 3: top_.samples().insert(below(size + 1), static_cast<std::uint16_t>(below(999))); return;
            case 4:
                return top_.samples().modify([](auto& all) { std::ranges::for_each(all, [](auto& one) { ++one; }); });
            case 5:
                return top_.grid().modify(
                    [&](auto& all) { std::fill_n(all.begin(), 2 + below(2) * 280, 'a' + below(26)); });
            case 6: return top_.any().set(random_.value());
            default: return top_->any.is_array() ? void(top_.any().as_array().push_back(random_.value())) : void();
        }
    }

    void edit_objects() {
        const std::size_t size = top_->objects.size();
        switch (size == 0 ? 0 : size > 5 ? 2 : below(5)) {
            case 0:
            case 1: top_.objects().insert(below(size + 1), tenure::make_shared<node>(make_node())); return;
            case 2: return top_.objects().erase(below(size));
            case 3: top_.selection().push_back(any_object()); return;
            default: return top_.selection().resize(top_->selection.size() / 2);
        }
    }

    void transfer(std::optional<tenure::detached<node>>* held) {
        if (held != nullptr && *held) {
            if (**held && below(4) != 0) top_.by_name().insert_or_assign(name(), std::move(**held));
            return held->reset();
        }
        if (top_->nodes.empty()) return;
        tenure::detached<node> taken = top_.nodes().remove(below(top_->nodes.size()));
        if (held != nullptr && below(2) == 0) {
            *held = std::move(taken);
        } else {
            any_node().children().push_back(std::move(taken));
        }
    }

    const tenure::guard<root>& top_;
    world::source random_;
};

}  // namespace

std::string spell(const root& top) { return speller(top).text; }

void edit(const tenure::guard<root>& top, std::uint64_t seed, std::optional<tenure::detached<node>>* held) {
    gardener(top, seed).edit(held);
}

}  // namespace park

#include "typed/tree.hpp"

#include <map>
#include <sstream>

#include "support/scratch.hpp"

namespace tree {
namespace {

struct describer {
    bool identities;
    std::ostringstream out{};
    std::map<const Node*, std::size_t> seen{};

    void add(const Node& node) {
        out << '{' << node.number << ' ' << node.text << ' ' << node.big << ' ' << node.any << ' '
            << node.note.value_or("-") << ' ' << node.choice.index();
        if (const auto* number = std::get_if<0>(&node.choice)) out << *number;
        if (const auto* text = std::get_if<1>(&node.choice)) out << *text;
        if (const auto* numbers = std::get_if<2>(&node.choice); numbers != nullptr && numbers->has_value()) {
            for (const int number : **numbers) out << ',' << number;
        }
        for (const auto& [flag, text] : node.pairs) out << flag << text;
        for (const Node& child : node.children) add(child);
        for (const auto& [name, child] : node.named) {
            out << name << (node.named.contains(name) ? '=' : '?');
            add(child);
        }
        for (const auto& [key, text] : node.ordered) out << key << ':' << text;
        out << '>';
        if (node.next) add(*node.next);
        if (node.link) {
            const auto [found, is_first] = seen.try_emplace(node.link.get(), seen.size());
            out << '#' << found->second;
            if (identities) out << '@' << node.link.get();
            if (is_first) add(*node.link);
        }
        out << '}';
    }
};

}  // namespace

std::string describe(const Node& node, bool identities) {
    describer text{identities};
    text.add(node);
    return text.out.str();
}

std::string editor::text() { return std::string(below(3) == 0 ? below(15) : 14 + below(30), char('a' + below(26))); }

Node editor::make(int depth) {
    Node node{.number = std::int64_t(below(100)), .text = text()};
    if (below(3) == 0) node.link = tenure::make_shared<Node>({.text = text()});
    for (std::size_t count = depth == 0 ? 0 : below(3); count > 0; --count) node.children.push_back(make(depth - 1));
    if (depth != 0 && below(3) == 0) node.named[text()] = make(depth - 1);
    return node;
}

tenure::guard<Node> editor::pick() {
    if (keeps_detached && !old_guards_.empty() && below(4) == 0) {
        const tenure::guard<Node> old = old_guards_[below(old_guards_.size())];
        if (tenure::valid(old)) return old;
    }
    tenure::guard<Node> node = file_.edit();
    while (below(5) < 3) {
        const std::size_t way = below(5);
        if (way < 2 && !node->children.empty()) node = node.children()[below(node->children.size())];
        if (way == 2 && !node->named.empty()) node = node.named().at(node->named.begin()->first);
        if (way == 3 && node->next) node = node.next().value();
        if (way == 4 && node->link) node = node.link().value();
    }
    old_guards_.push_back(node);
    return node;
}

void editor::edit_leaves(const tenure::guard<Node>& node) {
    switch (below(12)) {
        case 0: return node.number() += 1;
        case 1: return node.text().set(text());
        case 2: return node.text().replace(below(node->text.size() + 1), below(20), text());
        case 3: return node.big().set(below(2) == 0 ? tenure::integer(7) : (node->big + 1) * INT64_MAX);
        case 4: return node.any().set(tenure::value::array{text(), tenure::value::object{{text(), 2.5}}});
        case 5: return node->any.is_array() ? node.any()[1][text()].set(text()) : node.any().set(text());
        case 6: return node->note && below(2) == 0 ? node.note().reset() : node.note().set(text());
        case 7: return node.choice().set(below(2) == 0 ? Choice(text()) : Choice(tenure::vector<int>{1, 2}));
        case 8:
            if (node->choice.index() == 2) node.choice().as<2>().value().insert(1, 5);
            return;
        case 9: return node.pairs()[below(2)].get<1>().append(text());
        case 10: node.ordered().insert_or_assign(int(below(20)), text()); return;
        default: node.ordered().erase_if([&](int, const tenure::string&) { return below(3) == 0; });
    }
}

void editor::edit_containers(const tenure::guard<Node>& node) {
    const auto children = node.children();
    const std::size_t count = children->size();
    switch (below(14)) {
        case 0:
            for (std::size_t more = 1 + below(4); more > 0; --more) children.push_back(make(1));
            return;
        case 1: children.insert(below(count + 1), make(1)); return;
        case 2: return children.append({make(0), make(0), make(0)});
        case 3: return children.resize(below(count + 2));
        case 4: children.erase_if([&](const Node&) { return below(3) == 0; }); return;
        case 5: return children.sort([](const Node& one, const Node& other) { return one.number < other.number; });
        case 6: return count == 0 ? void() : children.swap(below(count), below(count));
        case 7:
            for (std::size_t more = 1 + below(6); more > 0; --more) node.named()[std::to_string(below(16))];
            return;
        case 8: node.named().erase(std::to_string(below(16))); return;
        case 9: node.named().erase_if([&](const auto&) { return below(2) == 0; }); return;
        case 10: return node.next().set(below(3) == 0 ? nullptr : tenure::make_box(make(1)));
        case 11: return node.link().set(below(2) == 0 ? pick()->link : tenure::make_shared(make(1)));
        case 12: return node.link().set(tenure::clone(tenure::shared<Node>(below(8) == 0 ? pick()->link : nullptr)));
        default: return count == 0 ? void() : node.set(children->front());
    }
}

void editor::transfer(const tenure::guard<Node>& node) {
    const std::size_t way = below(8);
    if (way < 2 && !node->children.empty()) held.push_back(node.children().remove(below(node->children.size())));
    if (way == 2 && !node->named.empty()) held.push_back(node.named().remove(node->named.begin()->first));
    if (way == 3 && node->next) held.push_back(node.next().value().exchange(make(0)));
    if (held.empty() || below(4) == 0) return;
    const auto chosen = held.begin() + std::ptrdiff_t(below(held.size()));
    const tenure::guard<Node> target = pick();
    support::failure_of([&] {
        switch (*chosen ? below(6) : 0) {
            case 0: held.erase(chosen); return;
            case 1: static_cast<void>(std::move(*chosen).release()); return;
            case 2: target.named().insert_or_assign(std::to_string(below(16)), std::move(*chosen)); return;
            case 3:
                if (!target->children.empty()) *chosen = target.children().back().exchange(std::move(*chosen));
                return;
            default: target.children().insert(below(target->children.size() + 1), std::move(*chosen));
        }
    });
}

void editor::edit() {
    const std::size_t way = below(10);
    if (way < 3) return edit_leaves(pick());
    if (way < 7) return edit_containers(pick());
    if (way < 9) return transfer(pick());
    tenure::transaction inner = file_.begin();
    for (std::size_t count = below(4); count > 0; --count) edit();
    if (below(2) == 0) inner.commit();
}

void editor::step() {
    file_.transact([&] {
        for (std::size_t count = 1 + below(4); count > 0; --count) edit();
        if (!keeps_detached) held.clear();
    });
}

}  // namespace tree

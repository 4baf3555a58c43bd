#pragma once

#include <random>
#include <tenure/tenure.hpp>

/// A recursive type that holds every kind of value, and random edits of it.
namespace tree {

using Choice = std::variant<int, tenure::string, std::optional<tenure::vector<int>>>;

struct Node {
    std::int64_t number = 0;
    tenure::string text;
    tenure::integer big;
    tenure::value any;
    std::optional<tenure::string> note;
    Choice choice;
    std::array<std::pair<bool, tenure::string>, 2> pairs;
    tenure::vector<Node> children;
    tenure::map<tenure::string, Node> named;
    tenure::sorted_map<int, tenure::string> ordered;
    tenure::box<Node> next;
    tenure::shared<Node> link;
};
TENURE_RECORD(Node, number, text, big, any, note, choice, pairs, children, named, ordered, next, link)

/// All that a node holds, with the order of its maps and which of its links share. With `identities`, also the very
/// targets.
std::string describe(const Node& node, bool identities = false);

class editor {
public:
    editor(tenure::file<Node>& file, std::uint64_t seed) : file_(file), random_(seed) {}

    /// One transaction of one or more edits, with savepoints that may be rolled back. Some change nothing.
    void step();
    std::size_t below(std::size_t limit) { return random_() % limit; }

    /// Whether detached values may outlive their step, and be edited through old guards.
    bool keeps_detached = false;
    std::vector<tenure::detached<Node>> held;

private:
    void edit();
    void edit_leaves(const tenure::guard<Node>& node);
    void edit_containers(const tenure::guard<Node>& node);
    void transfer(const tenure::guard<Node>& node);
    tenure::guard<Node> pick();
    Node make(int depth);
    std::string text();

    tenure::file<Node>& file_;
    std::mt19937_64 random_;
    std::vector<tenure::guard<Node>> old_guards_;
};

}  // namespace tree

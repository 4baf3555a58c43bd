#include "editor.hpp"

#include <algorithm>
#include <utility>

namespace outliner {
namespace {

constexpr std::size_t undo_steps = 10'000;

bool is_inside_character(std::string_view utf8, std::size_t offset) {
    return offset < utf8.size() && (utf8[offset] & 0xC0) == 0x80;
}

std::size_t previous_character(std::string_view utf8, std::size_t offset) {
    while (offset > 0 && is_inside_character(utf8, --offset)) continue;
    return offset;
}

std::size_t next_character(std::string_view utf8, std::size_t offset) {
    while (offset < utf8.size() && is_inside_character(utf8, ++offset)) continue;
    return offset;
}

}  // namespace

Editor::Editor(tenure::file<Outline>& file) : file_(file), view_(file) {
    file.keep_history(undo_steps);
    select_row(0);
}

void Editor::select_previous() { select_row(std::max<std::size_t>(view_.index_of(selected_), 1) - 1); }

void Editor::select_next() { select_row(view_.index_of(selected_) + 1); }

void Editor::caret_left() {
    if (!selected_.empty()) caret_ = previous_character(*selected_text(), caret_);
}

void Editor::caret_right() {
    if (!selected_.empty()) caret_ = next_character(*selected_text(), caret_);
}

void Editor::type(std::string_view text) {
    if (selected_.empty()) {
        file_.edit().push_back({.text = text});
        select_row(0);
    } else {
        selected_text().insert(caret_, text);
        caret_ += text.size();
    }
}

void Editor::backspace() {
    if (caret_ == 0) return;
    const std::size_t start = previous_character(*selected_text(), caret_);
    selected_text().erase(start, caret_ - start);
    caret_ = start;
}

void Editor::add() {
    Place place = selected_.empty() ? Place{0} : selected_;
    if (!selected_.empty()) ++place.back();
    siblings(place).insert(place.back(), Item{});
    select_row(view_.index_of(place));
}

void Editor::remove() {
    if (selected_.empty()) return;
    siblings(selected_).erase(selected_.back());
    select_row(view_.index_of(selected_));
}

void Editor::indent() {
    if (selected_.empty() || selected_.back() == 0) return;
    Place destination = selected_;
    const Item& new_parent = siblings(destination)->at(--destination.back());
    destination.push_back(new_parent.children.size());
    move_to(std::move(destination));
}

void Editor::outdent() {
    if (selected_.size() < 2) return;
    Place destination(selected_.begin(), selected_.end() - 1);
    ++destination.back();
    move_to(std::move(destination));
}

void Editor::move_up() {
    if (selected_.empty() || selected_.back() == 0) return;
    Place destination = selected_;
    --destination.back();
    move_to(std::move(destination));
}

void Editor::move_down() {
    if (selected_.empty() || selected_.back() + 1 == siblings(selected_)->size()) return;
    Place destination = selected_;
    ++destination.back();
    move_to(std::move(destination));
}

void Editor::undo() {
    if (file_.undo()) select_first_change();
}

void Editor::redo() {
    if (file_.redo()) select_first_change();
}

tenure::guard<Outline> Editor::siblings(const Place& place) {
    auto list = file_.edit();
    for (std::size_t level = 0; level + 1 < place.size(); ++level) list = list[place[level]].children();
    return list;
}

tenure::guard<tenure::string> Editor::selected_text() { return siblings(selected_)[selected_.back()].text(); }

void Editor::move_to(Place destination) {
    // A transfer: however much hangs from the item, only its own slot is written.
    file_.transact([&] {
        tenure::detached<Item> item = siblings(selected_).remove(selected_.back());
        siblings(destination).insert(destination.back(), std::move(item));
    });
    selected_ = std::move(destination);
}

void Editor::select_row(std::size_t index) {
    const std::size_t rows = view_.size();
    const Row row = rows == 0 ? Row{} : view_[std::min(index, rows - 1)];
    selected_ = row.place;
    caret_ = row.text.size();
}

void Editor::select_first_change() { select_row(view_.index_of(view_.first_change().value_or(selected_))); }

}  // namespace outliner

#pragma once

#include <string_view>

#include "outline.hpp"
#include "view.hpp"

namespace outliner {

/// The outliner's commands. Each that edits is one commit, and so one step of undo. There is nothing to save.
class Editor {
public:
    explicit Editor(tenure::file<Outline>& file);

    [[nodiscard]] const View& view() const { return view_; }
    /// Empty only while the outline is.
    [[nodiscard]] const Place& selected() const { return selected_; }
    /// A byte offset into the selected item's text.
    [[nodiscard]] std::size_t caret() const { return caret_; }

    void select_previous();
    void select_next();
    void caret_left();
    void caret_right();

    void type(std::string_view text);
    void backspace();
    /// Adds an empty item after the selected one.
    void add();
    /// Deletes the selected item with its children.
    void remove();
    /// These four move the selected item with its children.
    void indent();
    void outdent();
    void move_up();
    void move_down();

    void undo();
    void redo();

private:
    /// The list that holds the item at `place`.
    tenure::guard<Outline> siblings(const Place& place);
    tenure::guard<tenure::string> selected_text();
    void move_to(Place destination);
    void select_row(std::size_t index);
    void select_first_change();

    tenure::file<Outline>& file_;
    View view_;
    Place selected_;
    std::size_t caret_ = 0;
};

}  // namespace outliner

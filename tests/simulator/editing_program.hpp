#pragma once

#include <deque>

#include "simulator/memory.hpp"
#include "simulator/trial.hpp"
#include "simulator/world.hpp"

namespace simulator {

/// The values that each undo and redo must bring back.
struct expected_history {
    static constexpr std::size_t steps = 4;
    std::deque<std::string> undo, redo;
};

/// A program that edits, collects, undoes and redoes a `file<T>` or a `dynamic_file`.
template <class File>
class editing_program : public program {
public:
    explicit editing_program(File file) : file_(std::move(file)) {}

    description describe() override { return {values(), holds_detached() || dead_cycle_ || unfreed_}; }

    description rehearse(std::uint64_t seed) override {
        seed_ = seed;
        const auto rolled_back = file_.begin();
        action_ = choose_action();
        if (action_ == action::undo) return {history_->undo.back(), made_ring_ || describe().leaks};
        if (action_ == action::redo) return {history_->redo.back(), made_ring_ || describe().leaks};
        const bool may_leak = action_ == action::edit && change(true);
        description after = describe();
        after.leaks = after.leaks || may_leak;
        return after;
    }

    void perform() override {
        std::string before = describe().values;
        const auto failures_before = memory::failing.failures;
        act();
        if (action_ == action::toggle_history) history_ = history_ ? std::nullopt : std::optional(expected_history{});
        if (!history_) return;
        note_step(std::move(before));
        // Without memory to record a step, the history is cleared.
        if (memory::failing.failures != failures_before && !file_.can_undo() && !file_.can_redo()) history_.emplace();
        if (file_.can_undo() == history_->undo.empty() || file_.can_redo() == history_->redo.empty()) {
            throw std::logic_error("the history has other steps than were made");
        }
    }

    void sync() override { file_.sync(); }
    void compact() override {
        const memory::exposure library(true);
        file_.compact();
    }
    void backup(const std::string& target) override {
        const memory::exposure library(true);
        file_.backup(target);
    }
    void change_key(const tenure::key& next) override {
        const memory::exposure library(true);
        file_.change_key(next);
    }
    void close() override {
        const memory::exposure library(true);
        file_.close();
    }

protected:
    [[nodiscard]] virtual std::string values() const = 0;
    [[nodiscard]] virtual bool holds_detached() const = 0;
    /// Returns whether it may leave something that the root does not reach. While there is a history, it is one step.
    virtual bool change(bool rehearsal) = 0;

    File file_;
    std::optional<expected_history> history_;  ///< While the file keeps one.
    bool made_ring_ = false, dead_cycle_ = false, unfreed_ = false;
    std::uint64_t seed_ = 0;

private:
    enum class action { edit, collect, undo, redo, toggle_history };

    [[nodiscard]] action choose_action() const {
        const std::size_t choice = world::source(~seed_).below(24);
        if (choice < 2) return action::collect;
        if (!history_) return choice < 4 && !holds_detached() ? action::toggle_history : action::edit;
        if (choice == 2) return action::toggle_history;
        if (choice < 9 && !history_->undo.empty()) return action::undo;
        return choice < 16 && !history_->redo.empty() ? action::redo : action::edit;
    }

    void act() {
        const memory::exposure library(true);
        switch (action_) {
            case action::toggle_history: return file_.keep_history(history_ ? 0 : expected_history::steps);
            case action::collect:
                file_.collect();
                dead_cycle_ = false;
                return;
            case action::undo:
            case action::redo:
                action_ == action::undo ? file_.undo() : file_.redo();
                dead_cycle_ = made_ring_;
                return;
            case action::edit: change(false);
        }
    }

    void note_step(std::string before) {
        auto& [undo, redo] = *history_;
        if (action_ == action::undo) {
            undo.pop_back();
            redo.push_back(std::move(before));
        } else if (action_ == action::redo) {
            redo.pop_back();
            undo.push_back(std::move(before));
        } else if (action_ == action::edit) {
            redo.clear();
            undo.push_back(std::move(before));
            if (undo.size() > expected_history::steps) undo.pop_front();
        }
    }

    action action_ = action::edit;
};

/// Whether the file has leaks. Throws if `check` finds a fault.
inline bool checked_leaks(const std::string& name, const tenure::options& settings) {
    tenure::check_report report;
    try {
        report = tenure::check(name, settings);
    } catch (const tenure::error& refusal) {
        // A file without a commit has no types to be checked by. Opening refuses any other that is refused here.
        if (refusal.code() != tenure::errc::not_a_tenure_file) throw;
    }
    if (!report.errors.empty()) throw std::logic_error("check: " + report.errors.front().cause);
    return !report.leaks.empty();
}

}  // namespace simulator

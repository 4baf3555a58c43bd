#include <tenure/detail/file_base.hpp>

#include "engine/abandoned.hpp"
#include "engine/engine.hpp"

namespace tenure::detail {
namespace {

/// An engine under a hold, until the end of the expression.
class held {
public:
    explicit held(engine& file, hold::of purpose = hold::of::inspecting) : file_(file), hold_(file, purpose) {}
    engine* operator->() const noexcept { return &file_; }

private:
    engine& file_;
    hold hold_;
};

}  // namespace

file_base::file_base(std::unique_ptr<engine> file) noexcept
    : engine_(std::move(file)), root_(engine_->resolve(engine_->place_of(allocation_id::root, 0))) {}

file_base::file_base(file_base&& other) noexcept
    : engine_(std::move(other.engine_)), root_(std::exchange(other.root_, nullptr)) {}

file_base& file_base::operator=(file_base&& other) noexcept {
    file_base taken(std::move(other));
    std::swap(engine_, taken.engine_);
    std::swap(root_, taken.root_);
    return *this;
}

file_base::~file_base() {
    if (!engine_) return;
    if (engine_->is_in_use()) {
        abandon(std::move(engine_));
        return;
    }
    try {
        close();
    } catch (const std::exception&) {
        // Every commit is already in the file.
    }
}

void file_base::close() {
    if (!engine_) return;
    const hold alone(*engine_, hold::of::upkeep);
    if (root_ == nullptr) return;
    // From within another call it has no effect, and the root stays.
    if (!engine_->is_busy()) root_ = nullptr;
    engine_->close();
}

engine& file_base::opened() const {
    if (!engine_) throw error(errc::closed, "", "the file was moved from");
    return *engine_;
}

void file_base::refuse_closed() const { throw error(errc::closed, opened().name(), "the file is closed"); }

place file_base::root_place() {
    opened().require_open();
    return engine_->place_of(allocation_id::root, 0);
}

transaction file_base::begin() { return transaction(opened().begin()); }
transaction file_base::begin(const step& described) { return transaction(opened().begin(false, described)); }
transaction file_base::begin_function(const step& described) { return transaction(opened().begin(true, described)); }

place file_base::target_place(const block* target) {
    opened().require_open();
    const entry* known = target == nullptr ? nullptr : engine_->values().allocations().find(target);
    if (known != nullptr && known->is_live()) return engine_->place_of(target->id, 0);
    throw error(errc::not_found, engine_->name(),
                target == nullptr ? "the shared is null" : "the shared's target has no owner in this file");
}

bool file_base::refresh() { return held(opened(), hold::of::upkeep)->refresh(); }

bool file_base::wait_seconds(double timeout) const {
    constexpr double century = 100 * 365 * 86'400.0;
    const std::chrono::duration<double> bounded(timeout > 0 ? std::min(timeout, century) : 0);
    return opened().wait(std::chrono::ceil<std::chrono::nanoseconds>(bounded));
}

void file_base::sync() { opened().sync(); }
void file_base::compact() { held(opened(), hold::of::editing)->compact(); }
void file_base::change_key(const key& new_key) { held(opened(), hold::of::editing)->change_key(new_key); }
void file_base::backup(const std::filesystem::path& target) { opened().backup(target); }

void file_base::collect() {
    const hold editing(opened(), hold::of::editing);
    engine_->require_open();
    engine::scope collecting(*engine_);
    collecting->collect();
    collecting.commit();
}

tenure::census file_base::census() const {
    const hold inspecting(opened(), hold::of::inspecting);
    engine_->require_open();
    return engine_->stored().census();
}

tenure::recovery file_base::recovery() const { return held(opened())->recovery(); }
tenure::stats file_base::stats() const { return held(opened())->stored().stats(); }

void file_base::keep_history(std::size_t steps) { keep_history({.steps = steps}); }
void file_base::keep_history(const history_limits& limits) {
    held(opened(), hold::of::upkeep)->keep_history(limits, {});
}

void file_base::keep_history(const history_limits& limits, const place& scope, const slot_type& type) {
    const hold alone(opened(), hold::of::upkeep);
    static_cast<void>(resolve(scope));
    if (scope.file != root_place().file || scope.id != allocation_id::root || scope.payload != 0) {
        throw std::invalid_argument(
            "tenure: a history's scope must be reached from its file's root through fields only");
    }
    engine_->keep_history(limits, {site_of(scope), engine_->own(type)});
}

void file_base::clear_history() { held(opened(), hold::of::upkeep)->clear_history(); }
bool file_base::undo() { return held(opened(), hold::of::editing)->take_step(history::direction::undo); }
bool file_base::redo() { return held(opened(), hold::of::editing)->take_step(history::direction::redo); }
bool file_base::can_undo() const { return held(opened())->steps().has_step(history::direction::undo); }
bool file_base::can_redo() const { return held(opened())->steps().has_step(history::direction::redo); }

std::string_view file_base::undo_label() const { return held(opened())->steps().label(history::direction::undo); }
std::string_view file_base::redo_label() const { return held(opened())->steps().label(history::direction::redo); }
std::uint64_t file_base::revision() const { return held(opened())->steps().revision(); }
std::size_t file_base::history_bytes() const { return held(opened())->steps().size_bytes(); }

subscription file_base::on_change(std::function<void(const changes&)> callback) {
    engine& file = opened();
    const hold inspecting(file, hold::of::inspecting);
    file.require_open();
    auto added = std::make_shared<observer>();
    added->callback = [callback = std::move(callback)](change_index& commit) { callback(changes(commit)); };
    file.subscribe(added);
    return subscription(std::move(added));
}

}  // namespace tenure::detail

tenure::writer_kind tenure::writer_of(const std::filesystem::path& path) {
    return detail::system_files().open(path, detail::open_mode::read)->other_writer();
}

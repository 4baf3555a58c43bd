#include <tenure/document/base.hpp>

#include "engine/open.hpp"

namespace tenure::detail {

using purpose = document_walk::purpose;

/// What must outlive the twins, and so comes before the file.
struct document_parts {
    explicit document_parts(const model_type& of) : type(of), model(of.make(), of.destroy) {}

    const model_type& type;
    identities known;
    std::unique_ptr<void, void (*)(void*) noexcept> model;
};

/// A model, and the file whose root is its twin.
class document_state : public document_parts, public file_base {
public:
    document_state(const std::filesystem::path* path, const options& settings, const model_type& of,
                   std::span<const migration> migrations, bool follows)
        : document_parts(of), file_base(open(*this, path, settings, migrations, follows)) {
        revert();
        if (opened().stored().following() == nullptr) return;
        refreshes_ = on_change([this](const changes& /*commits*/) {
            is_behind_ = is_behind_ || opened().is_refreshing();
            catch_up();
        });
    }

    using file_base::opened;

    [[nodiscard]] bool keeps_history() const { return opened().keeps_history(); }

    /// `write` saves when its function returns, and could not take back a save or a step within that.
    void require_outside_write(std::string_view action) const {
        if (is_in_write)
            throw error(errc::in_transaction, opened().name(), "cannot " + std::string(action) + " from within write");
    }

    bool is_modified() {
        document_walk state(known, purpose::compare, root_place());
        return !compare(state);
    }

    /// Whether the model equals the twin. If so it counts as saved, with the objects that it has now.
    bool accept_if_equal() {
        document_walk state(known, purpose::compare, root_place());
        if (!compare(state)) return false;
        state.succeed();
        return true;
    }

    bool save(const std::filesystem::path* destination, const step& described) {
        const hold alone(opened(), hold::of::upkeep);
        require_outside_write("save");
        is_behind_ = false;
        const engine::saving whole(opened(), destination);
        std::optional<document_walk> state;
        const auto store_differences = [&] {
            // The update tells objects by their addresses, so it would store two equal ones that changed places.
            if (!known.unique.all.empty() && accept_if_equal()) return;
            const place where = root_place();
            state.emplace(known, purpose::save, where);
            do {
                state->run([&] { type.update(model.get(), root(), walk::position_of(where, root()), *state); });
            } while (state->has_misjudged_stranger());
            if (leaves_dead_cycle(*state)) collect();
            committing_ = &*state;
        };
        try {
            transact(described, store_differences);
        } catch (...) {
            committing_ = nullptr;
            throw;
        }
        catch_up();
        return state && state->has_edited();
    }

    void revert() {
        document_walk state(known, purpose::restore, root_place());
        try {
            state.run([&] { type.restore(model.get(), root(), state); });
        } catch (const error& failure) {
            // An indexed_map of the model knows no file.
            if (failure.code() == errc::constraint) throw error(errc::constraint, opened().name(), failure.cause());
            throw;
        }
        has_dead_cycle_ = has_dead_cycle_ || leaves_dead_cycle(state);
        state.succeed();
        is_behind_ = false;
    }

    /// There must be one.
    bool take_step(history::direction way) {
        is_behind_ = true;
        try {
            opened().take_step(way);
        } catch (...) {
            is_behind_ = false;
            throw;
        }
        catch_up();
        try {
            if (std::exchange(has_dead_cycle_, false)) collect();
        } catch (const error&) {
            // The step stands. The cycle is a leak, which the next open frees.
        }
        return true;
    }

    /// Finishes the save or step whose commit has just been made. A callback must not run before that.
    void catch_up() {
        if (committing_ != nullptr) std::exchange(committing_, nullptr)->succeed();
        if (is_behind_) revert();
    }

    bool is_in_write = false;  ///< Whether its function is running. Under the exclusive lock.

private:
    static std::unique_ptr<engine> open(document_parts& parts, const std::filesystem::path* path,
                                        const options& settings, std::span<const migration> migrations, bool follows) {
        expected_root root = expect(*parts.type.root);
        root.defers_upgrade = true;
        root.make_new = [&] {
            document_walk state(parts.known, purpose::save);
            return parts.type.build(parts.model.get(), state);
        };
        return follows ? follow_engine(*path, settings, root) : open_engine(path, settings, root, migrations);
    }

    bool compare(document_walk& state) {
        return state.run([&] { state.differs = !type.equal(model.get(), root(), state) || state.differs; });
    }

    // Counting frees every shared twin that the model has let go of, unless it is in a cycle.
    [[nodiscard]] bool leaves_dead_cycle(const document_walk& state) const {
        const table& allocations = opened().values().allocations();
        return std::ranges::any_of(state.unreached_twins(), [&](const block* twin) {
            const entry* found = allocations.find(twin);
            return found != nullptr && found->is_live();
        });
    }

    subscription refreshes_;
    document_walk* committing_ = nullptr;
    bool is_behind_ = false;  ///< Whether a step has changed the twin, and not yet the model.
    bool has_dead_cycle_ = false;
};

document_base::document_base(const std::filesystem::path* path, const options& settings, const model_type& type,
                             std::span<const migration> migrations, bool follows)
    : state_(std::make_unique<document_state>(path, settings, type, migrations, follows)),
      model_(state_->model.get()) {}

document_base::document_base(document_base&& other) noexcept
    : state_(std::move(other.state_)), model_(std::exchange(other.model_, nullptr)) {}

document_base& document_base::operator=(document_base&& other) noexcept {
    document_base taken(std::move(other));
    std::swap(state_, taken.state_);
    std::swap(model_, taken.model_);
    return *this;
}

document_base::~document_base() = default;

document_state& document_base::state() const {
    if (!state_) throw error(errc::closed, "", "the document was moved from");
    return *state_;
}

bool document_base::save(const step& described) { return state().save(nullptr, described); }
void document_base::save_as(const std::filesystem::path& path) { state().save(&path, {}); }
engine& document_base::opened() const { return state().opened(); }
const file_base& document_base::saved() const { return state(); }
bool document_base::modified() const { return state().is_modified(); }

void document_base::revert() {
    const hold alone(opened(), hold::of::upkeep);
    state_->revert();
}

bool document_base::refresh() {
    const hold alone(opened(), hold::of::upkeep);
    const bool has_changed = state_->refresh();
    // If the model could not follow within the callback, this tries again and says why.
    state_->catch_up();
    return has_changed;
}

void document_base::write_by(const step& described, const std::function<void()>& change) {
    hold alone(opened(), hold::of::writing);
    if (state_->is_in_write) return change();
    state_->catch_up();
    {
        // The first save after an upgrade is what starts the writer.
        const engine::saving trial(opened(), nullptr);
        opened().require_editable();
    }
    state_->is_in_write = true;
    try {
        change();
        state_->is_in_write = false;
        save(described);
    } catch (...) {
        state_->is_in_write = false;
        if (opened().is_open()) state_->revert();
        throw;
    }
    alone.finish();
}

bool document_base::undo() {
    const hold alone(opened(), hold::of::editing);
    state_->require_outside_write("undo");
    if (state().keeps_history() && !state_->accept_if_equal()) save();
    return state_->can_undo() && state_->take_step(history::direction::undo);
}

bool document_base::redo() {
    const hold alone(opened(), hold::of::editing);
    state_->require_outside_write("redo");
    return state().can_redo() && state_->accept_if_equal() && state_->take_step(history::direction::redo);
}

bool document_base::can_undo() const { return state().can_undo() || (state_->keeps_history() && modified()); }
bool document_base::can_redo() const { return state().can_redo() && !modified(); }

subscription document_base::on_change(std::function<void(const changes&)> callback) {
    return state().on_change([&document = *state_, callback = std::move(callback)](const changes& commit) {
        document.catch_up();
        callback(commit);
    });
}

void document_base::keep_history(std::size_t steps) { state().keep_history(steps); }
void document_base::keep_history(const history_limits& limits) { state().keep_history(limits); }
std::string_view document_base::undo_label() const {
    return state().can_undo() && !modified() ? state_->undo_label() : "";
}
std::string_view document_base::redo_label() const { return can_redo() ? state_->redo_label() : ""; }
std::uint64_t document_base::revision() const { return state().revision(); }
std::size_t document_base::history_bytes() const { return state().history_bytes(); }
void document_base::clear_history() { state().clear_history(); }
void document_base::sync() { state().sync(); }
void document_base::compact() { state().compact(); }
void document_base::change_key(const key& new_key) { state().change_key(new_key); }
void document_base::backup(const std::filesystem::path& target) { state().backup(target); }
void document_base::close() {
    if (state_) state_->close();
}
tenure::census document_base::census() const { return state().census(); }
tenure::recovery document_base::recovery() const { return state().recovery(); }
tenure::stats document_base::stats() const { return state().stats(); }

}  // namespace tenure::detail

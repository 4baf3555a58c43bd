#include "engine/store.hpp"

#include <tenure/core/error.hpp>
#include <tenure/core/utf8_path.hpp>

#include "io/folders.hpp"

namespace tenure::detail {

void store::back_up_first() { backup_name_ = system_files().absolute(utf8_path(journal_->name() + ".before-upgrade")); }

void store::start_writing() {
    journal_->on_placed([this](named_segment& copy) { heap_.replace_segment(copy); });
    journal_->start_writing(thinned_);
    if (backup_name_.empty()) return;
    std::filesystem::path target = backup_name_;
    for (int number = 2; is_name_taken(target); ++number) {
        target = backup_name_;
        target += '.' + std::to_string(number);
    }
    journal_->backup(target);
    backup_name_.clear();
}

void store::start(std::vector<allocation_id> rewritten, std::vector<allocation_id> obsolete) {
    if (!journal_ || is_read_only()) return;
    const auto is_live = [this](allocation_id id) { return table_.find_live(id) != nullptr; };
    std::erase_if(rewritten, std::not_fn(is_live));
    std::erase_if(obsolete, is_live);
    start_writing();
    commit({.created = rewritten, .freed = obsolete});
    thin_maps();
}

void store::resume(const std::vector<allocation_id>& leaks) {
    start_writing();
    commit({.freed = leaks});
}

void store::begin_saving(const std::filesystem::path* destination) {
    const bool moves = destination != nullptr && !journal_->is_at(*destination);
    if (moves && following_ != nullptr) {
        throw error(errc::read_only, heap_.name(),
                    "one that follows a file or takes turns cannot move to another; use backup");
    }
    destination_ = moves ? destination : nullptr;
    writes_whole_ = destination_ != nullptr || deferred_;
}

void store::commit_whole() {
    if (destination_ != nullptr) {
        move_to(*destination_);
    } else {
        std::vector<allocation_id> obsolete = *deferred_;
        std::erase_if(obsolete, [this](allocation_id id) { return table_.find_live(id) != nullptr; });
        start_writing();
        thinned_.commit(*journal_, {.created = table_.live_ids(), .freed = obsolete});
    }
    const std::lock_guard lock(switching_);
    deferred_.reset();
    end_saving();
}

void store::move_to(const std::filesystem::path& destination) {
    options writable = settings_;
    writable.read_only = writable.take_turns = false;
    std::shared_ptr<journal> next = journal_->continue_in(destination, writable, table_.live_ids(), table_);
    next->start_writing(thinned_);
    std::string name = next->name();

    // The commit stands, and nothing from here on may fail it.
    thinned_.forget();
    heap_.rename(std::move(name));
    {
        const std::lock_guard lock(switching_);
        settings_ = writable;
        journal_.swap(next);
    }
    try {
        next->close(journal::source_is::ahead);
    } catch (const std::exception&) {
        // The old file is as after a crash, and the new one has all that it had.
    }
}

void store::thin_maps() noexcept {
    try {
        thinned_.thin(*journal_);
    } catch (const std::exception&) {
        // The file is as good without, and a failed write is reported by the next.
    }
}

void store::sync() const {
    std::unique_lock lock(switching_);
    const std::shared_ptr<journal> log = journal_;
    lock.unlock();
    if (log) log->sync();
}

std::shared_ptr<journal> store::log_to_back_up() const {
    const std::lock_guard lock(switching_);
    return is_read_only() || deferred_ ? nullptr : journal_;
}

void store::compact() {
    if (!journal_ || deferred_) return;
    require_writable();
    thin_maps();
    journal_->compact();
}

void store::change_key(const key& new_key) {
    if (!journal_) {
        settings_.key = &scratch_key_.emplace(new_key);
        return;
    }
    if (deferred_) journal_->start_writing(thinned_);
    journal_->change_key(new_key);
}

void store::backup(const std::filesystem::path& target) const {
    if (!journal_) return write_file(target, settings_, table_.live_ids(), table_);
    is_read_only() || deferred_ ? journal_->backup(target, table_.live_ids(), thinned_) : journal_->backup(target);
}

void store::close() {
    if (!journal_) return;
    if (deferred_) return journal_->close(journal::source_is::ahead);
    if (!is_read_only() && !journal_->inherited() && (!takes_turns_ || journal_->has_turn())) thin_maps();
    journal_->close();
}

}  // namespace tenure::detail

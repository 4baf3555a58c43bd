#include "journal/follower.hpp"

#include <tenure/core/error.hpp>

#include "journal/replay.hpp"

namespace tenure::detail {

follower::follower(file_system& files, const std::filesystem::path& path, open_mode mode,
                   std::filesystem::perms permissions, std::shared_ptr<keyring> keys)
    : files_(files),
      mode_(mode == open_mode::read ? mode : open_mode::write),
      keys_(std::move(keys)),
      path_(files.absolute(path)) {
    // Before the opening, so that a replacement in between is noticed.
    const std::optional<file_identity> named = files.find(path);
    disk_ = files.open_unlocked(path, mode, permissions);
    name_ = disk_->name();
    segments_ = std::make_shared<segment_register>(disk_);
    named_ = named.value_or(disk_->identity());
}

void follower::require_open() const {
    if (!disk_) throw error(errc::closed, name_, "the file is closed");
}

std::shared_ptr<disk_file> follower::disk() const {
    const std::lock_guard lock(mutex_);
    require_open();
    return disk_;
}

void follower::close() noexcept {
    const std::lock_guard lock(mutex_);
    tail_.reset();
    segments_.reset();
    replaced_.clear();
    keys_.reset();
    disk_.reset();
}

bool follower::names_another() const {
    const std::optional<file_identity> named = files_.find(path_);
    return named && !named->is_same_file(named_);
}

bool follower::is_replaced() const noexcept {
    const std::lock_guard lock(mutex_);
    try {
        return names_another();
    } catch (const std::exception&) {
        return false;
    }
}

bool follower::has_moved() {
    const std::lock_guard lock(mutex_);
    require_open();
    if (is_writing_) return false;
    try {
        return !tail_ || tail_->look() != news::none || names_another();
    } catch (const error&) {
        // Reading will meet it again, and report it.
        return true;
    }
}

news follower::read_commits(batch& commits) {
    std::optional<log_pin> pin;
    if (tail_->log().head && tail_->log().head->newest.has_segments) {
        if (const news seen = tail_->look(); seen != news::commits) return seen;
        // Without this, the writer could reuse a segment between our reading of its commit and our mark.
        pin.emplace(*disk_, tail_->log().end.position);
    }
    if (const news found = tail_->read(commits); found != news::commits) return found;
    if (!commits.gather(may_write() ? &pieces_ : nullptr) || !drop_cleaned_extents()) return news::lost;
    // The first segments have come unguarded.
    if (!pin && tail_->log().head->newest.has_segments) return news::lost;
    if (!pin) {
        segments_->move_to(tail_->log().end.position);
        return news::commits;
    }
    segments_->follow(commits.namings(segments_->named()), tail_->log().end.position);
    segments_->mark(may_write());
    return news::commits;
}

void follower::release_segments() noexcept {
    const std::lock_guard lock(mutex_);
    std::erase_if(replaced_, [](const auto& one) { return one->is_unused(); });
    try {
        if (segments_ && !is_writing_ && !segments_->departed().empty()) segments_->mark(may_write());
    } catch (const std::exception&) {
        // A mark that stays only costs the writer space, until the next refresh.
    }
}

news follower::read(batch& commits) {
    const std::lock_guard lock(mutex_);
    require_open();
    if (is_writing_) return news::none;
    news found = news::lost;
    try {
        if (tail_ && !names_another()) found = read_commits(commits);
    } catch (const error&) {
        // The log is not pinned, so the writer may be the cause. If not, reloading meets it again.
        found = news::lost;
    } catch (...) {
        tail_.reset();
        throw;
    }
    if (found == news::lost) tail_.reset();
    return found;
}

bool follower::drop_cleaned_extents() {
    for (; pieces_.oldest_extent() < tail_->log().oldest_extent; pieces_.drop_oldest_extent()) {
        if (pieces_.live_bytes_in(pieces_.oldest_extent()) != 0) return false;
    }
    return true;
}

recovered_log follower::reload(image& state) {
    const std::lock_guard lock(mutex_);
    require_open();
    tail_.reset();
    pieces_ = piece_table();
    if (const auto named = files_.find(path_); named && !named->is_same_file(named_)) {
        std::shared_ptr<disk_file> next = files_.open_unlocked(path_, mode_, std::filesystem::perms::unknown);
        auto segments = std::make_shared<segment_register>(next);
        if (!segments_->is_unused()) replaced_.push_back(segments_);
        segments_ = std::move(segments);
        disk_ = std::move(next);
        named_ = *named;
    }
    log_reader log(*disk_, true, keys_);
    piece_table pieces = replay(log, &state, *segments_);
    segments_->mark(may_write());
    if (may_write()) pieces_ = std::move(pieces);
    salt_ = log.log().head ? log.log().head->newest.salt : 0;
    return tail_.emplace(*disk_, std::move(log.log())).log();
}

void follower::lose_track() noexcept {
    const std::lock_guard lock(mutex_);
    tail_.reset();
    is_writing_ = false;
}

std::optional<follower::handover> follower::hand_over() {
    const std::lock_guard lock(mutex_);
    require_open();
    const bool is_ready = tail_ && tail_->ready_for_writer() && drop_cleaned_extents();
    std::optional<handover> result;
    if (is_ready) result = {tail_->log(), std::move(pieces_)};
    tail_.reset();
    is_writing_ = is_ready;
    return result;
}

void follower::take_back(handover written) {
    const std::lock_guard lock(mutex_);
    tail_.emplace(*disk_, std::move(written.log));
    pieces_ = std::move(written.pieces);
    is_writing_ = false;
}

}  // namespace tenure::detail

// How an engine catches up with other writers.
#include <tenure/core/error.hpp>
#include <thread>

#include "engine/engine.hpp"
#include "io/process.hpp"
#include "schema/slots.hpp"
#include "survey/survey.hpp"

namespace tenure::detail {
namespace {

/// Catching up with so much of a log takes several times that in memory, which would otherwise stay with the process.
void tidy_after(std::uint64_t read_bytes) noexcept {
    if (read_bytes >= 1 << 20) return_free_memory();
}

}  // namespace

void engine::start_following(first_commit& first) {
    following_ = std::make_unique<following>(heap_, editor_, store_.file_view(), *types_,
                                             first.unowned ? std::move(*first.unowned) : image());
    following_->convert = std::move(first.convert);
    const bool has_turn = store_.log()->has_turn();
    following_->is_exact = first.unowned || has_turn;
    if (has_turn) static_cast<void>(following_->copy.take_unowned());
    if (has_turn || !following_->is_exact || first.expired.empty()) return;

    // Loading made these null. Written again, they keep their ids, which an undo in the writer may bring back to life.
    for (const expired_slot& slot : first.expired) {
        std::array<std::byte, max_record_head_bytes + pointer_stride> bytes{};
        std::byte* id = encode_head(
            bytes.data(), {record_kind::write, slot.holder, 0, slot.offset_bytes, pointer_stride, pointer_stride});
        store_little(id, slot.target);
        following_->commits.add({bytes.data(), id + pointer_stride}, 0);
    }
    following_->commits.end_commit();
    static_cast<void>(following_->commits.gather(nullptr));
    const call naming(*this);
    mirror_commits(
        [this] { return following_->copy.apply(following_->commits, store_.following()->segments()->named()); });
    following_->commits.clear();
}

const entry* engine::find_renumbered(const place& where) const noexcept {
    if (!following_) return nullptr;
    const entry* host = heap_.allocations().find_live(following_->copy.renumbered(where.stamp));
    return host != nullptr && heap_.stamp_of(*host, where.index, where.payload) == where.stamp ? host : nullptr;
}

bool engine::mirror_commits(const std::function<bool()>& update) {
    mirror& copy = following_->copy;
    editor_.open_savepoint(false);
    editor_.begin_mirroring();
    copy.list_keys(observers_.any());
    const std::uint64_t first_stamp = editor_.savepoints().front().stamp;
    bool has_changed = false;
    std::optional<boundary::sides> new_sides;
    try {
        has_changed = update();
        static_cast<void>(editor_.prepare());
        copy.conclude();
        if (editor_.has_replaced_scope()) new_sides = editor_.sides_for(editor_.scope());
    } catch (...) {
        editor_.roll_back_to(0);
        copy.end(false);
        throw;
    }

    const std::vector<operation>& done = editor_.end_transaction();
    if (new_sides) editor_.set_scope(editor_.scope(), *new_sides);
    copy.announce_tracks(done);
    if (has_changed) {
        history_.revise();
        following_->is_refreshing = true;
        notify(first_stamp, done);
        following_->is_refreshing = false;
    }
    editor_.finish(false);
    copy.end(true);
    return has_changed;
}

bool engine::reload() {
    image state;
    const std::uint64_t salt = store_.following()->salt();
    const std::uint64_t file_bytes = store_.following()->reload(state).file_bytes;
    const bool keeps_ids = std::exchange(following_->is_exact, false) && salt == store_.following()->salt();
    if (is_empty(state)) {
        if (!store_.takes_turns()) return false;
        throw error(errc::not_a_tenure_file, name(),
                    "the file was emptied, or replaced by an empty one; open it again");
    }
    const block* own_types = heap_.allocations()[allocation_id::schema].elements;
    const bool is_exact = std::ranges::equal(image_source(state).bytes(allocation_id::schema),
                                             std::span(bytes_of(own_types), own_types->count));
    if (!is_exact) state = following_->convert(std::move(state));
    const bool has_changed =
        mirror_commits([&] { return following_->copy.replace(std::move(state), keeps_ids && is_exact); });
    following_->is_exact = is_exact;
    tidy_after(file_bytes);
    return has_changed;
}

void engine::require_to_follow() const {
    if (following_ || !store_.is_read_only()) return;
    throw error(errc::read_only, name(), "a read-only open keeps one state; open the file with follow to refresh it");
}

bool engine::refresh() {
    const call refreshing(*this);
    require_idle("refresh");
    require_to_follow();
    if (!following_) return false;
    batch& commits = following_->commits;
    const auto catch_up = [&] {
        const news found = store_.following()->read(commits);
        if (found == news::none) return false;
        following_->last_news = std::chrono::steady_clock::now();
        if (found == news::commits && commits.empty()) return false;
        // Its steps may name ids that others have used since.
        history_.clear();
        try {
            if (found == news::commits && following_->is_exact) {
                return mirror_commits(
                    [&] { return following_->copy.apply(commits, store_.following()->segments()->named()); });
            }
        } catch (const error&) {
            // Either reloading can follow them, or it names the cause.
        }
        commits.clear();
        return reload();
    };
    try {
        const bool has_changed = catch_up();
        const std::size_t read_bytes = commits.size_bytes();
        commits.clear();
        tidy_after(read_bytes);
        store_.following()->release_segments();
        return has_changed;
    } catch (...) {
        commits.clear();
        store_.following()->lose_track();
        throw;
    }
}

// A store through a mapping raises no event, so this polls: often while the log is busy, and seldom once it is not.
bool engine::wait(std::chrono::nanoseconds timeout) {
    using namespace std::chrono_literals;
    const auto deadline = deadline_after(timeout);
    if (process_.inherited()) refuse_closed();
    if (!following_) {
        if (const hold inspecting(*this, hold::of::inspecting); !is_open()) refuse_closed();
        require_to_follow();
        std::this_thread::sleep_until(deadline);
        return false;
    }
    while (!store_.following()->has_moved()) {
        const auto now = std::chrono::steady_clock::now();
        if (now >= deadline) return false;
        const auto pause = std::clamp<std::chrono::nanoseconds>((now - following_->last_news.load()) / 8, 50us, 20ms);
        std::this_thread::sleep_until(std::min(now + pause, deadline));
    }
    return true;
}

}  // namespace tenure::detail

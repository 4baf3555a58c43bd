#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "edit/thinned_maps.hpp"
#include "heap/heap.hpp"

namespace tenure::detail {

/// Where a heap's commits go: a journal, or for a scratch file nowhere.
class store {
public:
    /// `log` may be null.
    store(heap& values, std::unique_ptr<journal> log, const options& settings)
        : heap_(values), settings_(settings), journal_(std::move(log)) {
        settings_.key = nullptr;
    }

    /// Brings a writable file into line with its newly filled heap, in one commit: writes those `rewritten` ids that
    /// the heap has, and frees those `obsolete` ones that it lacks.
    void start(std::vector<allocation_id> rewritten, std::vector<allocation_id> obsolete);
    /// The same as a turn begins: frees the `leaks`.
    void resume(const std::vector<allocation_id>& leaks);
    /// In place of `start`: leaves the file, which has these ids, as it is until a commit while saving.
    void defer(std::vector<allocation_id> in_file) noexcept { deferred_ = std::move(in_file); }
    /// Before either: the file is to be copied before that commit changes it.
    void back_up_first();
    /// Between these, a commit does as `engine::saving` says, even if it is empty.
    void begin_saving(const std::filesystem::path* destination);
    void end_saving() noexcept {
        writes_whole_ = false;
        destination_ = nullptr;
    }

    [[nodiscard]] bool is_read_only() const noexcept { return settings_.read_only; }
    [[nodiscard]] bool is_scratch() const noexcept { return !journal_; }
    [[nodiscard]] bool takes_turns() const noexcept { return takes_turns_; }
    /// Null for a scratch file. That of a file that follows or takes turns never changes.
    [[nodiscard]] journal* log() const noexcept { return journal_.get(); }
    [[nodiscard]] follower* following() const noexcept { return following_; }
    [[nodiscard]] thinned_maps& file_view() noexcept { return thinned_; }
    void require_writable() const {
        if (journal_ && !writes_whole_) journal_->require_writable();
    }
    void commit(const change_set& changes) {
        if (writes_whole_) [[unlikely]] {
            return commit_whole();
        }
        const bool is_empty = changes.edits.empty() && changes.created.empty() && changes.freed.empty();
        if (journal_ && !is_empty) thinned_.commit(*journal_, changes);
    }
    /// The journal, if it can take an edit of this allocation as memory has it. Otherwise null.
    [[nodiscard]] journal* direct_way(allocation_id id) const noexcept {
        return thinned_.has(id) || takes_turns_ ? nullptr : journal_.get();
    }
    /// A hint that a commit will soon resize or free this allocation.
    void prefetch(allocation_id id) const noexcept {
        if (journal_) journal_->prefetch(id);
    }

    /// As those of `journal`. Only `sync` and `backup` may be called within a transaction.
    void sync() const;
    void compact();
    void change_key(const key& new_key);
    void backup(const std::filesystem::path& target) const;
    void close();
    /// The journal, if a backup can be made from its log alone. Otherwise null. This and `sync` are safe from any
    /// thread.
    [[nodiscard]] std::shared_ptr<journal> log_to_back_up() const;

    /// These count the bytes that the file has.
    [[nodiscard]] std::uint32_t size_bytes(allocation_id id) const noexcept { return thinned_.size_bytes(id); }
    [[nodiscard]] tenure::census census() const { return thinned_.census(); }
    [[nodiscard]] tenure::stats stats() const { return journal_ ? journal_->stats() : tenure::stats{}; }
    [[nodiscard]] std::uint64_t discarded_bytes() const noexcept { return journal_ ? journal_->discarded_bytes() : 0; }

private:
    void start_writing();
    void commit_whole();
    void move_to(const std::filesystem::path& destination);
    void thin_maps() noexcept;

    heap& heap_;
    const table& table_ = heap_.allocations();
    options settings_;                ///< Without their key, if there is a journal to have that.
    std::optional<key> scratch_key_;  ///< For its backups.
    thinned_maps thinned_{table_};
    mutable std::mutex switching_;  ///< Held to change the next two, and by other threads to read them.
    std::shared_ptr<journal> journal_;
    std::optional<std::vector<allocation_id>> deferred_;  ///< While set, the file has other contents than the heap.
    follower* const following_ = journal_ ? journal_->following() : nullptr;
    const bool takes_turns_ = following_ != nullptr && !settings_.read_only;
    std::filesystem::path backup_name_;
    const std::filesystem::path* destination_ = nullptr;
    bool writes_whole_ = false;
};

}  // namespace tenure::detail

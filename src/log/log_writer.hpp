#pragma once

#include <memory>
#include <span>

#include "log/log_space.hpp"
#include "log/write_behind.hpp"

namespace tenure::detail {

/// Appends commits to the log as frames. One thread uses it, though any may use `syncing()`.
///
/// It takes a window of the file at a time from its `space()`, maps it where that is safe, and lays extents in it.
/// A commit that stays within its extent takes no lock, no memory and, in a mapped window, no system call.
class log_writer {
public:
    /// Creates the log if the file has none, and makes an unsynced tail safe to build on. `disk` and `segments` outlive
    /// it.
    log_writer(disk_file& disk, const recovered_log& log, segment_register& segments, const environment& setting,
               durability level);
    ~log_writer();

    /// After this, and until `commit` returns, whatever throws must be followed by `abandon`.
    void begin(const space_plan& plan) {
        output_.partly_written = false;
        space_.admit(plan);
        if (!salted_) add_salt();
        if (plan.payload_bytes >= environment_.shared_work_bytes) start_writing_behind();
        if (now_.cursor.offset + frame_costs_bytes_ > extent_end_) next_extent();
        open_frame();
    }
    /// Where the next payload bytes go: at least `min_bytes`, which is at most 20 more than `unbroken_bytes()`.
    std::span<std::byte> room(std::size_t min_bytes) {
        if (static_cast<std::size_t>(payload_limit_ - payload_end_) < min_bytes) [[unlikely]] {
            next_frame(min_bytes);
        }
        return {payload_end_, payload_limit_};
    }
    [[nodiscard]] std::uint32_t unbroken_bytes() const noexcept { return header_.alignment_bytes / 16; }
    void advance_to(std::byte* payload_end) noexcept { payload_end_ = payload_end; }
    /// Adds a record that a reader without the key must see. In a frame, such records take effect before the others.
    void add_in_clear(std::span<const std::byte> record);
    /// Null unless the file is encrypted.
    [[nodiscard]] const file_cipher* cipher() const noexcept { return header_.cipher.get(); }
    /// First in a commit: lists the segments that were written for it.
    void list_segments(std::span<const segment_place> written);
    void commit(bool synced);
    /// Takes the log back to its last commit.
    void abandon() noexcept;

    /// Counts from `recovered_log::oldest_extent`.
    [[nodiscard]] std::uint64_t extent_number() const noexcept { return now_.extent_number; }
    /// A header that leads to exactly the committed log. Any thread may ask.
    [[nodiscard]] header committed_header() const noexcept;
    /// What opening would find, once everything is synced.
    [[nodiscard]] recovered_log synced_log() const;

    [[nodiscard]] std::uint64_t position() const noexcept { return now_.cursor.position; }
    [[nodiscard]] std::uint64_t written_bytes() const noexcept {
        return output_.written_bytes + syncer_.written_bytes();
    }

    /// Gives back what is left of the window, so that the next extent goes wherever `space()` then says.
    void cut_window() noexcept;
    /// Ends the newest extent with an empty commit in another, so that it can be cleaned.
    void end_extent(const space_plan& plan);

    [[nodiscard]] log_output& output() noexcept { return output_; }
    [[nodiscard]] log_space& space() noexcept { return space_; }
    [[nodiscard]] syncer& syncing() noexcept { return syncer_; }

private:
    /// From this size on, one system call is cheaper than the page faults of a mapping.
    static constexpr std::uint64_t large_commit_bytes = 32 << 10;

    void rewrite_unsynced(const recovered_log& log);
    void rewrite_segments(const frame& found);
    void erase_head_at_end();
    /// Lets a test's stand-in for the background thread work. A real thread may do so at any time.
    void offer_background_turn() {
        if (!environment_.background_turn) [[likely]] {
            return;
        }
        while (environment_.background_turn() && syncer_.background_step()) {
        }
    }

    void add_salt();
    [[nodiscard]] bool is_written_in_place() const noexcept {
        return mapped_ != nullptr && space_.planned_bytes() < large_commit_bytes && !behind_;
    }
    void open_frame() noexcept {
        // Without the second condition, a crash could leave the records of an encrypted file in it in the clear.
        frame_ = is_written_in_place() && !sealer_ ? mapped_ + (now_.cursor.offset - window_.offset) : stage_;
        __builtin_prefetch(frame_ + 512, 1);
        payload_end_ = frame_ + frame_head_bytes;
        const std::uint64_t taken = now_.cursor.offset + frame_costs_bytes_;
        payload_limit_ = payload_end_ + std::min<std::uint64_t>(extent_end_ - std::min(extent_end_, taken),
                                                                space_.frame_bytes() - trailer_bytes_);
    }
    /// Gives the open frame its head and checksum, moves the cursor past it, and returns its size.
    std::size_t finish_frame(frame_kind kind) noexcept;
    void close_frame(frame_kind kind);
    void close_encrypted_frame(frame_kind kind);
    void write_staged(std::uint64_t offset, std::size_t frame_bytes, frame_kind kind);
    void start_writing_behind();
    void stop_writing_behind() noexcept;
    void next_frame(std::size_t min_bytes, frame_kind closed_as = frame_kind::part);
    void append_numbers(frame_kind kind, std::initializer_list<std::uint64_t> numbers);
    void next_extent();
    void enter_window(file_range window) noexcept;
    void unmap_window() noexcept;

    disk_file& disk_;
    const environment environment_;
    const durability durability_;
    const std::shared_ptr<keyring> keys_;
    const found_header head_;
    const header& header_ = head_.newest;
    extent_pool pool_;
    segment_space segments_;
    syncer syncer_;
    log_output output_{disk_, syncer_};
    log_end now_, committed_;
    log_space space_{pool_, segments_, output_, now_, environment_, durability_, header_.is_encrypted};

    std::uint64_t extent_end_ = 0;
    file_range window_;
    std::byte* mapped_ = nullptr;
    std::unique_ptr<std::byte[]> staging_;  ///< For a frame that goes out by `write`.
    std::unique_ptr<write_behind> behind_;  ///< During a large commit. It then has the room for such a frame.
    std::byte* stage_ = staging_.get();

    const std::unique_ptr<frame_sealer> sealer_;  ///< Null unless the file is encrypted.
    const std::size_t trailer_bytes_ = sealer_ ? sealed_payload::trailer_bytes : 0;
    /// What an extent must have free for a frame without records.
    const std::size_t frame_costs_bytes_ = frame_overhead_bytes + trailer_bytes_ + extent_closing_bytes;

    std::byte* frame_ = nullptr;
    std::byte* payload_end_ = nullptr;
    std::byte* payload_limit_ = nullptr;
    std::uint64_t run_salt_;
    bool salted_ = false;
};

}  // namespace tenure::detail

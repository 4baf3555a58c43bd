#include "log/scavenger.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <tenure/core/bytes.hpp>
#include <tenure/core/error.hpp>

#include "core/formatted.hpp"
#include "log/log_reader.hpp"

namespace tenure::detail {
namespace {

struct found_log {
    std::map<std::uint64_t, extent_start> extents;  ///< By position.
    bool is_encrypted = false;
};

/// By salt, since the file's data may hold another file. An extent's first frame can be checked on its own.
std::map<std::uint64_t, found_log> find_extents(disk_file& disk, std::uint64_t file_bytes) {
    std::map<std::uint64_t, found_log> found;
    frame_reader file(disk, {}, log_cursor{});
    for (std::uint64_t offset = first_extent_offset; offset < file_bytes; offset += min_alignment_bytes) {
        const auto head = file.peek(offset, frame_head_bytes);
        if (head.size() < frame_head_bytes || static_cast<frame_kind>(head[0]) != frame_kind::extent) continue;
        const bool is_encrypted = std::to_integer<std::size_t>(head[1]) == extent_payload_bytes(true);
        const std::size_t frame_bytes = frame_overhead_bytes + extent_payload_bytes(is_encrypted);
        const auto bytes = file.peek(offset, frame_bytes);
        if (bytes.size() < frame_bytes) continue;
        const auto salt = load_little<std::uint64_t>(&bytes[frame_head_bytes]);
        const log_cursor start{offset, load_little<std::uint64_t>(&bytes[frame_head_bytes + sizeof salt])};
        const auto covered = bytes.first(frame_bytes - frame_checksum_bytes);
        if (start.position < max_position &&
            start.checksum_of(covered, salt) == load_little<std::uint64_t>(&bytes[covered.size()])) {
            const seal_tag tag = is_encrypted ? sealed_payload{covered}.tag() : seal_tag();
            found[salt].extents.emplace(start.position, extent_start{offset, start.position, tag});
            found[salt].is_encrypted = is_encrypted;
        }
    }
    return found;
}

class scavenger {
public:
    scavenger(disk_file& disk, keyring& keys, log_finds& finds)
        : disk_(disk), pin_(disk, 0), finds_(finds), file_bytes_(disk.size()) {
        try {
            const auto head = read_header(disk);
            if (!head) return;
            keys.unlock(fields_ = head->newest, disk.name());
            extents_ = std::move(find_extents(disk, file_bytes_)[fields_.salt].extents);
        } catch (const error& failure) {
            const bool unreadable = failure.code() == errc::corrupt || failure.code() == errc::not_a_tenure_file;
            if (!unreadable || !guess_header()) throw;
            keys.unlock_remains(fields_, disk);
        }
    }

    void run() {
        if (fields_.alignment_bytes == 0) return;
        finds_.on_header(fields_);
        find_spares();
        if (guessed_) finds_.on_loss("both copies of the header are lost");
        for (auto frames = std::make_unique<frame_reader>(disk_, fields_, fields_.start);;) {
            const std::uint64_t end = readable_end(*frames);
            for (frame found; frames->cursor().position < end && frames->next(found);) {
                effort_bytes_ += found.bytes.size();
                pass_spares_before(frames->cursor().position);
                if (!found.has_records()) continue;
                frames->try_open(found)
                    ? finds_.on_frame(found)
                    : finds_.on_loss(formatted("the frame at offset {} is not the one that was sealed", found.offset));
                if (!guessed_ && frames->cursor().position == fields_.synced_position &&
                    frames->cursor().tag != fields_.synced_tag) {
                    finds_.on_loss(diverged_log);
                }
            }
            const log_cursor lost = frames->cursor();
            if (lost.position >= fields_.synced_position) {
                pass_spares_before(lost.position + 1);
                for (spare& later : spares_) finds_.on_stray_spare(std::move(later));
                return;
            }
            resume_after(lost, frames);
            pass_spares_before(frames ? frames->cursor().position : fields_.synced_position);
            if (!frames) {
                finds_.on_loss(formatted("the log is lost from offset {} on", lost.offset));
                return pass_spares_before(max_position);
            }
            finds_.on_loss(formatted("{} bytes of the log are lost at offset {}",
                                     frames->cursor().position - lost.position, lost.offset));
        }
    }

private:
    void find_spares() {
        for (std::size_t copy = 0; copy < header_offsets.size(); ++copy) {
            auto found = read_spare(disk_, copy, fields_);
            if (!found) continue;
            if (found->position < fields_.start.position) {
                finds_.on_stray_spare(std::move(*found));
            } else {
                spares_.push_back(std::move(*found));
            }
        }
        std::ranges::sort(spares_, std::greater(), &spare::position);
    }

    void pass_spares_before(std::uint64_t position) {
        for (; !spares_.empty() && spares_.back().position < position; spares_.pop_back()) {
            finds_.on_spare(std::move(spares_.back()));
        }
    }

    /// Extents that were already cleaned do no harm: what still matters in them was restated later.
    bool guess_header() {
        auto by_salt = find_extents(disk_, file_bytes_);
        const auto best =
            std::ranges::max_element(by_salt, {}, [](const auto& entry) { return entry.second.extents.size(); });
        if (best == by_salt.end()) return false;
        extents_ = std::move(best->second.extents);
        fields_ = {.alignment_bytes = min_alignment_bytes,
                   .salt = best->first,
                   .start = extents_.begin()->second,
                   .synced_position = extents_.rbegin()->first,
                   .is_encrypted = best->second.is_encrypted};
        return guessed_ = true;
    }

    /// Frames that overlap could otherwise make a small file take very long.
    [[nodiscard]] bool exhausted() const noexcept { return effort_bytes_ > 64 * file_bytes_ + (16 << 20); }

    /// Where the chain breaks; or, past the synced position, where its last whole commit ends.
    std::uint64_t readable_end(frame_reader ahead) {
        std::uint64_t end = ahead.cursor().position;
        effort_bytes_ += 16 << 10;  // For the copy of the reader.
        for (frame found; !exhausted() && ahead.next(found); effort_bytes_ += found.bytes.size()) {
            const std::uint64_t position = ahead.cursor().position;
            if (position > fields_.synced_position && !segments_have_arrived(disk_, found, unchecked_bytes_)) break;
            if (found.kind == frame_kind::commit || position <= fields_.synced_position) end = position;
        }
        return end;
    }

    /// Within an extent, a frame can be checked from its offset and the checksum that stands before it.
    void resume_after(log_cursor lost, std::unique_ptr<frame_reader>& frames) {
        const auto next_extent = extents_.upper_bound(lost.position);
        const bool another = next_extent != extents_.end() && next_extent->first <= fields_.synced_position;
        const std::uint64_t limit = another ? next_extent->first : fields_.synced_position + 1;
        for (log_cursor at{lost.offset + frame_overhead_bytes, lost.position + frame_overhead_bytes};
             at.position < limit && at.offset < file_bytes_ && !exhausted(); ++at.offset, ++at.position) {
            const auto before = frames->peek(at.offset - frame_checksum_bytes, frame_checksum_bytes + 1);
            if (before.size() <= frame_checksum_bytes) break;
            ++effort_bytes_;
            if (before.back() < std::byte{2} || before.back() > std::byte{6}) continue;
            at.checksum = load_little<std::uint64_t>(before.data());
            if (fields_.is_encrypted) at.tag = tag_before(at, *frames);
            frames->move_to(at);
            frame found;
            effort_bytes_ += frames->claimed_bytes();
            if (frames->next(found)) return frames->move_to(at);
        }
        frames.reset();
        if (another && !exhausted()) frames = std::make_unique<frame_reader>(disk_, fields_, next_extent->second);
    }

    /// If it is wrong, that costs one more frame.
    static seal_tag tag_before(const log_cursor& at, frame_reader& frames) {
        return sealed_payload{frames.peek(at.offset - frame_checksum_bytes - sizeof(seal_tag), sizeof(seal_tag))}.tag();
    }

    disk_file& disk_;
    log_pin pin_;
    log_finds& finds_;
    std::uint64_t file_bytes_;
    std::uint64_t unchecked_bytes_ = file_bytes_;  ///< Of segments.
    header fields_;
    bool guessed_ = false;
    std::map<std::uint64_t, extent_start> extents_;
    std::vector<spare> spares_;  ///< Those not passed on yet, the newest first.
    std::uint64_t effort_bytes_ = 0;
};

}  // namespace

void scavenge(disk_file& disk, keyring& keys, log_finds& finds) { scavenger(disk, keys, finds).run(); }

}  // namespace tenure::detail

#pragma once

#include <map>
#include <set>

#include "log/segment_sources.hpp"

namespace tenure::detail {

/// The segments of one open file, for a writer or a reader: those that its allocations name, and those that have
/// *departed* but that someone may still read. It lasts through turns. One thread uses it at a time.
class segment_register {
public:
    struct departure {
        segment_ref content;
        std::uint64_t last_position = 0;   ///< Of a state that has it.
        std::uint64_t death_position = 0;  ///< No state from here on has it.

        /// Whether a copy of a value or a step of history has it.
        [[nodiscard]] bool is_held() const noexcept { return content.use_count() > 1; }
        [[nodiscard]] bool is_marked(std::span<const position_range> marks) const noexcept;
    };
    using departure_map = std::map<std::uint64_t, departure>;  ///< By offset.

    /// What a record does to an allocation. Without a size, it names no segment afterwards.
    struct naming {
        allocation_id id;
        segment_place place;
    };

    explicit segment_register(const std::shared_ptr<disk_file>& disk);
    segment_register(const segment_register&) = delete;
    segment_register& operator=(const segment_register&) = delete;
    /// Its segments can no longer be read.
    ~segment_register() { source_->close(); }

    [[nodiscard]] const segment_table& named() const noexcept { return named_; }
    [[nodiscard]] bool has_named() const noexcept { return named_count_ != 0; }
    [[nodiscard]] std::uint64_t named_bytes() const noexcept { return named_bytes_; }
    [[nodiscard]] departure_map& departed() noexcept { return departed_; }
    [[nodiscard]] bool is_own(const segment& content) const noexcept { return content.source == source_; }
    /// Whether nothing but this register can reach its segments.
    [[nodiscard]] bool is_unused() const noexcept;
    /// The file's free space may hold segments of states before this position, of which nothing is known here.
    [[nodiscard]] std::uint64_t known_from() const noexcept { return known_from_; }

    void use_cipher(const std::shared_ptr<const file_cipher>& cipher) noexcept { source_->use_cipher(cipher); }

    // For a reader. The caller has a pin that covers the change.
    /// Starts again from the state that replay found at this position.
    void load(const by_segment_id<segment_place>& places, std::uint64_t position);
    /// Moves on through some commits. The namings of each id are in the order of the log.
    void follow(std::span<const naming> changes, std::uint64_t position);
    /// Marks the present state and whatever is held, and forgets the other departures. One that `may_write` keeps
    /// those that others have marked.
    void mark(bool may_write);

    // For a writer.
    [[nodiscard]] const file_segments& source() const noexcept { return *source_; }
    /// After this, `set` cannot fail for the id.
    void make_room(allocation_id id) { static_cast<void>(named_[id]); }
    /// `content` may be null.
    void set(allocation_id id, segment_ref content) noexcept;
    void move_to(std::uint64_t position) noexcept { position_ = position; }

private:
    void depart(segment_ref content, std::uint64_t position);
    void arrive(allocation_id id, const segment_place& place, std::uint64_t position);

    std::shared_ptr<file_segments> source_;
    disk_file& disk_;
    segment_table named_;
    std::uint64_t named_count_ = 0, named_bytes_ = 0;
    departure_map departed_;
    std::set<std::uint64_t> marks_;
    std::uint64_t position_ = 0, known_from_ = 0;
};

}  // namespace tenure::detail

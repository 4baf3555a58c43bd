#pragma once

#include <algorithm>

#include "io/disk.hpp"

namespace tenure::detail {

/// A file that agrees with other processes through locks on bytes. This is the part that all systems have in common;
/// each says which bytes stand for a *sign*, and how it looks for one. docs/format.md has both layouts.
class locking_file : public disk_file {
public:
    using disk_file::disk_file;

    void lock(const lock_terms& terms) final;
    bool is_lock_wanted() noexcept final;
    tenure::writer_kind other_writer() final;
    void set_mark(std::uint64_t position, bool is_set) final;
    std::vector<position_range> marks_of_others() final;

protected:
    /// What a file shows the others. The first two have only the number 0, a waiter has its place in the queue, and
    /// the last two a position.
    enum class sign { writer, takes_turns, waiter, pin, mark };
    static constexpr position_range all_numbers{0, no_pin};

    /// In a region of bytes that stand for the numbers from 0. Its last byte also stands for all that lie beyond.
    static constexpr std::uint64_t byte_in(position_range region, std::uint64_t number) noexcept {
        return region.first + std::min(number, region.end - region.first - 1);
    }
    static constexpr position_range part_of(position_range region, position_range numbers) noexcept {
        const std::uint64_t count = region.end - region.first;
        return {region.first + std::min(numbers.first, count), region.first + std::min(numbers.end, count)};
    }

    /// Of a file that waits beside its target.
    [[nodiscard]] static std::string staged_name(std::uint64_t unique_number);
    [[noreturn]] void refuse_copy_onto_itself() const;

private:
    class place_in_queue;

    /// Shows `writer` if nobody else does. `takes_turns` comes before it, and in `unlock` goes after it.
    [[nodiscard]] virtual bool try_lock(bool takes_turns) = 0;
    /// For a waiter or a mark.
    virtual void show(sign kind, std::uint64_t number, bool is_shown) = 0;
    /// These two ask about other files. If the system does not say, they take every number for shown.
    [[nodiscard]] virtual bool is_shown(sign kind, position_range within) noexcept = 0;
    /// It may go on past the first number.
    [[nodiscard]] virtual std::optional<position_range> lowest_shown(sign kind, position_range within) noexcept = 0;

    std::uint64_t lowest_pin_of_others() noexcept final;
};

}  // namespace tenure::detail

#pragma once

#include <string_view>
#include <tenure/core/backend.hpp>
#include <tenure/core/compiler.hpp>
#include <tenure/detail/stored.hpp>
#include <tenure/detail/text.hpp>
#include <vector>

/// A *native* value is one of the program's own, and its *twin* is what a file holds of it. For `modify` the two have
/// one type. The walks over such a pair are in this folder, and those that only a document needs are in `document`.
namespace tenure::detail {

/// Where a twin lies in its file. Unlike a `place`, it costs nothing until an edit needs it.
struct position {
    const void* element;  ///< Of the allocation. The twin lies within it.
    allocation_id id;
    std::uint32_t index;
    std::uint32_t slot_offset;

    [[nodiscard]] position operator+(std::size_t offset) const noexcept {
        return {element, id, index, slot_offset + static_cast<std::uint32_t>(offset)};
    }
};

/// The state of one walk. It recurses only so far, and leaves what lies deeper as jobs, so no depth overflows the
/// stack.
class TENURE_API walk {
public:
    static constexpr int max_depth = 16;

    struct job {
        void (*run)(walk& state, const job& self);
        void* native;
        void* twin;
        place where{};  ///< Of a twin that may move before the job runs.
    };

    /// `file` is null in a walk that edits no file.
    explicit walk(const place& file) noexcept : file_(file) {}
    walk(const walk&) = delete;
    walk& operator=(const walk&) = delete;

    /// The job runs in the innermost `finish`.
    void defer(const job& next) { jobs_.push_back(next); }
    [[nodiscard]] bool is_deep() const noexcept { return depth_ == max_depth; }
    /// Calls `work` one level deeper.
    template <class Work>
    void deeper(Work work) {
        ++depth_;
        work();
        --depth_;
    }
    /// Runs the job one level deeper, or defers it if the walk is too deep for that.
    void descend(const job& next) {
        is_deep() ? defer(next) : deeper([&] { next.run(*this, next); });
    }
    /// Calls `work`, and then runs the jobs that this left.
    template <class Work>
    void finish(Work work) {
        const std::size_t floor = jobs_.size();
        work();
        if (jobs_.size() != floor) run_jobs(floor);
    }

    /// Whether `equal` must give a sure answer. Then it may leave jobs, which set `differs`.
    bool is_exact = false;
    bool differs = false;

    [[nodiscard]] static position position_of(const place& where, const void* twin) noexcept {
        return {static_cast<const std::byte*>(twin) - where.native_offset, current_id(where), where.index,
                where.slot_offset};
    }
    [[nodiscard]] place place_of(const position& at, const void* twin) const noexcept;
    /// The same, for an edit.
    [[nodiscard]] place edit(const position& at, const void* twin) noexcept {
        has_edited_ = true;
        return place_of(at, twin);
    }
    [[nodiscard]] bool has_edited() const noexcept { return has_edited_; }

    /// Aligns flat values that are not dense, by their slots.
    [[nodiscard]] static alignment align_slots(const slot_type& type, const flat_pair& values);
    /// Edits a long text into another.
    static void edit_text(const container& text, std::string_view old, std::string_view fresh);

    /// Throws `errc::schema_mismatch`.
    [[noreturn]] void refuse(std::string_view cause) const { refuse_value(file_, cause); }
    /// The same, for a key of the twin `Map` that only one side tells from another.
    template <class Map, class Key>
    [[noreturn]] void refuse_same_keys([[maybe_unused]] const Key& key) const {
        std::string spelled;
        if constexpr (text<Key>) spelled = '"' + std::string(std::string_view(key)) + '"';
        if constexpr (std::is_integral_v<Key>) spelled = std::to_string(key);
        refuse_keys_of(&stored<Map>::describe, spelled);
    }

private:
    [[noreturn]] void refuse_keys_of(description_source map, const std::string& key) const;
    void run_jobs(std::size_t floor);

    place file_;
    std::vector<job> jobs_;
    int depth_ = 0;
    bool has_edited_ = false;
};

}  // namespace tenure::detail

#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <memory>
#include <tenure/core/slot_format.hpp>
#include <utility>
#include <vector>

namespace tenure::detail {

/// One `T` per allocation id, `T{}` until written. It grows a chunk at a time, so never in one long pause.
/// An id read from a file is a claim: one far beyond the others costs a tree node, not a table that reaches it.
template <class T>
class id_table {
public:
    /// Lets ids below `limit` be stored densely, in whatever order they arrive.
    void trust_below(std::uint64_t limit) noexcept { trusted_ = std::max(trusted_, limit); }
    [[nodiscard]] std::uint64_t trusted() const noexcept { return trusted_; }

    /// Null, or a `T{}`, for an id that was never written.
    [[nodiscard, gnu::always_inline]] T* find(allocation_id id) noexcept {
        const auto number = static_cast<std::uint32_t>(id);
        if (number / chunk_size < chunks_.size()) [[likely]] {
            chunk* const entries = chunks_[number / chunk_size].get();
            return entries == nullptr ? nullptr : &(*entries)[number % chunk_size];
        }
        return find_sparse(number);
    }
    /// For an id that was written.
    [[nodiscard, gnu::always_inline]] T& at(allocation_id id) noexcept {
        const auto number = static_cast<std::uint32_t>(id);
        if (number / chunk_size < chunks_.size()) [[likely]] {
            return (*chunks_[number / chunk_size])[number % chunk_size];
        }
        return *find_sparse(number);
    }
    [[nodiscard]] const T& at(allocation_id id) const noexcept { return const_cast<id_table*>(this)->at(id); }
    [[nodiscard]] const T* find(allocation_id id) const noexcept { return const_cast<id_table*>(this)->find(id); }

    /// Makes room if need be, which may move the entries of sparse ids.
    T& operator[](allocation_id id) {
        ++uses_since_growth_;
        if (T* found = find(id)) [[likely]] {
            return *found;
        }
        return add(static_cast<std::uint32_t>(id));
    }

    /// After an entry has become `T{}` again: frees its chunk if all of that has. Those ids are then unwritten.
    void release_around(allocation_id id) noexcept {
        const auto number = static_cast<std::uint32_t>(id);
        if (number / chunk_size >= chunks_.size()) return;
        // Entries are mostly emptied in order, so the next one usually settles it.
        for (std::uint32_t step = 1; step < chunk_size; ++step) {
            if ((*chunks_[number / chunk_size])[(number + step) % chunk_size] != T{}) return;
        }
        chunks_[number / chunk_size].reset();
    }

    /// Calls `visit(id, entry)` in ascending order, for unwritten entries too.
    template <class Visit>
    void for_each(Visit&& visit) {
        std::uint32_t number = 0;
        for (const auto& entries : chunks_) {
            if (!entries) {
                number += chunk_size;
                continue;
            }
            for (T& entry : *entries) visit(allocation_id{number++}, entry);
        }
        for (auto& [sparse_number, entry] : sparse_) visit(allocation_id{sparse_number}, entry);
    }
    template <class Visit>
    void for_each(Visit&& visit) const {
        const_cast<id_table*>(this)->for_each([&](allocation_id id, const T& entry) { visit(id, entry); });
    }

private:
    /// Chunks of one size let a table that is being filled reuse those of one that is being emptied.
    static constexpr auto chunk_size = static_cast<std::uint32_t>(std::bit_floor(4096 / sizeof(T)));
    using chunk = std::array<T, chunk_size>;

    [[gnu::noinline]] T* find_sparse(std::uint32_t number) noexcept {
        const auto found = sparse_.find(number);
        return found == sparse_.end() ? nullptr : &found->second;
    }

    [[gnu::noinline]] T& add(std::uint32_t number) {
        if (number / chunk_size < chunks_.size()) chunks_[number / chunk_size] = std::make_unique<chunk>();
        // Past the trusted ids, the next chunk is added only once the last has seen some use. Otherwise a hostile
        // file could make us allocate a whole chunk for each id, by spacing them a chunk apart.
        const bool earned = number / chunk_size == chunks_.size() && uses_since_growth_ >= chunk_size / 8;
        if (number / chunk_size >= chunks_.size() && number >= trusted_ && !earned) return sparse_[number];
        uses_since_growth_ = 0;
        while (number / chunk_size >= chunks_.size()) add_chunk();
        return at(allocation_id{number});
    }

    void add_chunk() {
        chunks_.push_back(std::make_unique<chunk>());
        while (!sparse_.empty() && sparse_.begin()->first / chunk_size < chunks_.size()) {
            (*chunks_.back())[sparse_.begin()->first % chunk_size] = std::move(sparse_.begin()->second);
            sparse_.erase(sparse_.begin());
        }
    }

    std::vector<std::unique_ptr<chunk>> chunks_;
    std::map<std::uint32_t, T> sparse_;
    std::uint64_t trusted_ = 0;
    std::uint64_t uses_since_growth_ = chunk_size;
};

}  // namespace tenure::detail

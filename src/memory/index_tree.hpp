#pragma once

#include "memory/index_batch.hpp"
#include "memory/leaf_directory.hpp"

namespace tenure::detail {

/// Sorted items, in leaves. An item holds only eight of its bytes, which settle most comparisons; a `speller` gives the
/// rest. After an exception from a change, the tree is fit only for `clear`.
class index_tree {
public:
    class speller {
    public:
        /// Replaces `bytes` by the item's index key and map key.
        virtual void spell(const index_item& item, std::string& bytes) const = 0;

    protected:
        ~speller() = default;
    };

    void clear() noexcept;
    /// The others need this first. The items are sorted.
    void assign(const index_batch& items);
    void insert(std::string_view bytes, std::uint32_t entry, std::uint32_t which, const speller& keys);
    /// False if the item is not where these bytes belong.
    [[nodiscard]] bool erase(std::string_view bytes, std::uint32_t entry, std::uint32_t which, const speller& keys);

    [[nodiscard]] std::size_t size() const noexcept { return size_; }
    [[nodiscard]] index_position begin() const noexcept { return {&leaves_.first(), 0}; }
    [[nodiscard]] index_position end() const noexcept { return {&leaves_.last(), leaves_.last().items.size()}; }
    /// It looks first in the `likely` leaf.
    [[nodiscard]] index_position lower_bound(std::string_view bytes, const speller& keys,
                                             const index_leaf* likely = nullptr) const;

private:
    void split(index_leaf& full, const speller& keys);
    void merge_with_next(index_leaf& kept, const speller& keys);

    leaf_directory leaves_;
    std::size_t size_ = 0;
};

}  // namespace tenure::detail

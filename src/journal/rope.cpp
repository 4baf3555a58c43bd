#include "journal/rope.hpp"

#include <chrono>
#include <random>
#include <utility>

namespace tenure::detail {
namespace {

/// Seeded by the clock, so that no file can be made to unbalance the tree.
std::uint32_t random_priority() noexcept {
    thread_local std::minstd_rand source(
        static_cast<std::uint32_t>(std::chrono::steady_clock::now().time_since_epoch().count()));
    return static_cast<std::uint32_t>(source());
}

}  // namespace

/// A treap in the order of the bytes. The totals are of the subtree.
struct rope::node {
    node(std::uint32_t run_bytes, std::uint64_t run_tag) noexcept
        : bytes(run_bytes), total_bytes(run_bytes), tag(run_tag), lowest_tag(run_tag) {}

    std::uint32_t bytes, total_bytes, total_runs = 1, priority = random_priority();
    std::uint64_t tag, lowest_tag;
    tree left, right;

    [[nodiscard]] std::uint32_t left_bytes() const noexcept { return left ? left->total_bytes : 0; }

    void recount() noexcept {
        total_bytes = bytes;
        total_runs = 1;
        lowest_tag = tag;
        for (const node* child : {left.get(), right.get()}) {
            if (child == nullptr) continue;
            total_bytes += child->total_bytes;
            total_runs += child->total_runs;
            lowest_tag = std::min(lowest_tag, child->lowest_tag);
        }
    }

    /// The whole run that holds a byte. Its length first changes by `growth`, which wraps to shrink it.
    run reach(std::uint32_t offset_bytes, std::uint32_t growth = 0) noexcept {
        std::uint32_t skipped = 0;
        for (node* at = this;;) {
            const std::uint32_t start = skipped + at->left_bytes();
            at->total_bytes += growth;
            if (offset_bytes < start) {
                at = at->left.get();
            } else if (offset_bytes - start < at->bytes) {
                at->bytes += growth;
                return {start, at->bytes, at->tag};
            } else {
                skipped = start + at->bytes;
                at = at->right.get();
            }
        }
    }

    /// `kept_bytes` must fall between two runs.
    static tree split(tree& whole, std::uint32_t kept_bytes) noexcept {
        if (!whole) return nullptr;
        if (kept_bytes > whole->left_bytes()) {
            tree rest = split(whole->right, kept_bytes - whole->left_bytes() - whole->bytes);
            whole->recount();
            return rest;
        }
        tree rest = std::move(whole);
        whole = std::move(rest->left);
        rest->left = split(whole, kept_bytes);
        rest->recount();
        return rest;
    }

    static tree join(tree first, tree second) noexcept {
        if (!first) return second;
        if (!second) return first;
        if (first->priority > second->priority) {
            first->right = join(std::move(first->right), std::move(second));
            first->recount();
            return first;
        }
        second->left = join(std::move(first), std::move(second->left));
        second->recount();
        return second;
    }
};

rope::rope(tagging kind) noexcept : tagging_(kind) {}
rope::rope(rope&& other) noexcept = default;
rope& rope::operator=(rope&& other) noexcept = default;
rope::~rope() = default;

std::uint32_t rope::size_bytes() const noexcept { return root_ ? root_->total_bytes : 0; }
std::size_t rope::run_count() const noexcept { return root_ ? root_->total_runs : 0; }

rope::run rope::from(std::uint32_t offset_bytes) const noexcept {
    const run whole = root_->reach(offset_bytes);
    const std::uint32_t skipped = offset_bytes - whole.offset_bytes;
    return {offset_bytes, whole.bytes - skipped, tag_after(whole.tag, skipped)};
}

rope::run rope::lowest() const noexcept {
    std::uint32_t skipped = 0;
    for (const node* at = root_.get();;) {
        if (at->left && at->left->lowest_tag == root_->lowest_tag) {
            at = at->left.get();
        } else if (at->tag == root_->lowest_tag) {
            return {skipped + at->left_bytes(), at->bytes, at->tag};
        } else {
            skipped += at->left_bytes() + at->bytes;
            at = at->right.get();
        }
    }
}

rope::tree rope::cut(tree& whole, std::uint32_t bytes) const {
    if (!whole || bytes == whole->total_bytes) return nullptr;
    const run crossed = whole->reach(bytes);
    const std::uint32_t kept = bytes - crossed.offset_bytes;
    if (kept == 0) return node::split(whole, bytes);
    auto tail = std::make_unique<node>(crossed.bytes - kept, tag_after(crossed.tag, kept));
    whole->reach(bytes, kept - crossed.bytes);
    return node::join(std::move(tail), node::split(whole, bytes));
}

void rope::append(tree& left, tree right) const noexcept {
    if (left && right) {
        const run last = left->reach(left->total_bytes - 1);
        if (const run first = right->reach(0); first.tag == tag_after(last.tag, last.bytes)) {
            left->reach(last.offset_bytes, first.bytes);
            right = node::split(right, first.bytes);
        }
    }
    left = node::join(std::move(left), std::move(right));
}

void rope::replace(std::uint32_t offset_bytes, std::uint32_t removed_bytes, std::uint32_t inserted_bytes,
                   std::uint64_t tag) {
    if (root_ && tagging_ == tagging::constant) {
        // Most splices only change the length of one run.
        const run hit = root_->reach(removed_bytes == 0 && offset_bytes > 0 ? offset_bytes - 1 : offset_bytes);
        const bool within = offset_bytes + removed_bytes <= hit.offset_bytes + hit.bytes;
        if (within && (inserted_bytes == 0 ? removed_bytes < hit.bytes : tag == hit.tag)) {
            root_->reach(hit.offset_bytes, inserted_bytes - removed_bytes);
            return;
        }
    }
    tree removed = cut(root_, offset_bytes);
    tree rest = cut(removed, removed_bytes);
    if (inserted_bytes > 0) append(root_, std::make_unique<node>(inserted_bytes, tag));
    append(root_, std::move(rest));
}

}  // namespace tenure::detail

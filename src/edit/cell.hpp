#pragma once

#include <tenure/core/place.hpp>
#include <utility>

#include "heap/ownership.hpp"

namespace tenure::detail {

struct track_group;

/// A link in a circular list. Alone, it is an empty list.
struct ring {
    ring* previous = this;
    ring* next = this;

    ring() = default;
    ring(const ring&) = delete;
    ring& operator=(const ring&) = delete;

    [[nodiscard]] bool alone() const noexcept { return next == this; }
    void unlink() noexcept {
        previous->next = next;
        next->previous = previous;
        previous = next = this;
    }
    void move_to_end_of(ring& list) noexcept {
        unlink();
        previous = list.previous;
        next = &list;
        previous->next = list.previous = this;
    }
};

/// Room for values that were taken out of a file's tree: what a transaction replaced, or a detached value.
/// Rollback, undo and redo move values between the tree and the same cells, which is how a transfer copies nothing.
class cell : public ring {
public:
    /// Empty, with one reference.
    static cell* make(const slot_type& type, std::size_t count);

    void retain() noexcept { ++references_; }
    /// The last destroys the values.
    void release() noexcept;
    void destroy_values() noexcept;

    [[nodiscard]] const slot_type& type() const noexcept { return type_; }
    [[nodiscard]] bool has_one_reference() const noexcept { return references_ == 1; }
    [[nodiscard]] std::size_t size_bytes() const noexcept { return size_bytes_; }
    [[nodiscard]] value_span span() noexcept { return {type_, values(), count_}; }
    [[nodiscard]] std::byte* values() noexcept { return reinterpret_cast<std::byte*>(this) + values_offset(type_); }

    bool filled = false;
    bool live = false;        ///< Whether what the values own counts as allocated in the file.
    bool held = false;        ///< Whether a `detached` refers to it.
    bool has_ended = false;   ///< Whether its `detached` counts as empty, since the `write` that made it is over.
    bool is_outside = false;  ///< Of the history's scope.
    anchor* file = nullptr;   ///< Set if it is or was a `detached`'s, until the file closes.
    track_group* tracked = nullptr;

private:
    cell(const slot_type& type, std::size_t count) noexcept : type_(type), count_(static_cast<std::uint32_t>(count)) {}
    static std::size_t values_offset(const slot_type& type) noexcept {
        return (sizeof(cell) + type.native.alignment - 1) & ~std::size_t{type.native.alignment - 1};
    }

    const slot_type& type_;
    std::uint32_t count_;
    std::uint32_t alignment_ = type_.native.alignment;
    std::size_t references_ = 1;
    // An empty cell may outlive its type.
    std::size_t size_bytes_ = values_offset(type_) + std::size_t{count_} * type_.native.size_bytes;
};

/// One counted reference to a cell, or null.
class cell_ref {
public:
    cell_ref() = default;
    cell_ref(const slot_type& type, std::size_t count) : cell_(cell::make(type, count)) {}
    explicit cell_ref(cell* shared) noexcept : cell_(shared) {
        if (cell_ != nullptr) cell_->retain();
    }
    cell_ref(cell_ref&& other) noexcept : cell_(std::exchange(other.cell_, nullptr)) {}
    cell_ref& operator=(cell_ref&& other) noexcept {
        std::swap(cell_, other.cell_);
        return *this;
    }
    ~cell_ref() {
        if (cell_ != nullptr) cell_->release();
    }

    [[nodiscard]] cell* get() const noexcept { return cell_; }
    cell* operator->() const noexcept { return cell_; }
    cell& operator*() const noexcept { return *cell_; }
    explicit operator bool() const noexcept { return cell_ != nullptr; }

private:
    cell* cell_ = nullptr;
};

}  // namespace tenure::detail

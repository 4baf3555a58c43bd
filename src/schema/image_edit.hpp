#pragma once

#include <vector>

#include "memory/image.hpp"
#include "schema/slots.hpp"

namespace tenure::detail {

/// An image while it is converted or mended.
class image_edit {
public:
    image_edit(image& state, bool keeps_originals) noexcept : state_(state), keeps_originals_(keeps_originals) {}

    /// An id that the image lacks. It must then be given to `replace`.
    [[nodiscard]] allocation_id reserve() noexcept {
        do {
            last_added_ = allocation_id{static_cast<std::uint32_t>(last_added_) + 1};
        } while (!image_source(state_).bytes(last_added_).empty());
        return last_added_;
    }
    void replace(allocation_id id, unique_bytes contents) {
        if (keeps_originals_ && state_[id]) originals_[id] = std::move(state_[id]);
        state_[id] = std::move(contents);
        changed.push_back(id);
    }
    [[nodiscard]] allocation_id add(unique_bytes contents) {
        const allocation_id id = reserve();
        replace(id, std::move(contents));
        return id;
    }
    void put_segment(allocation_id id, segment_ref content) {
        state_.put_segment(id, std::move(content));
        changed.push_back(id);
    }
    [[nodiscard]] const image& state() const noexcept { return state_; }
    /// What an allocation was at first, if it `keeps_originals`.
    [[nodiscard]] std::span<const std::byte> original(allocation_id id) const noexcept {
        const auto kept = image_source(originals_).bytes(id);
        return kept.empty() ? image_source(state_).bytes(id) : kept;
    }

    std::vector<allocation_id> changed;

private:
    image& state_;
    image originals_;
    bool keeps_originals_;
    allocation_id last_added_ = allocation_id::root;
};

}  // namespace tenure::detail

#pragma once

#include <algorithm>
#include <vector>

#include "journal/change_set.hpp"
#include "memory/image.hpp"

namespace tenure::detail {

/// An image as the source of a new file.
class image_contents final : public contents {
public:
    explicit image_contents(const image& state) noexcept : state_(state) {}

    [[nodiscard]] std::vector<allocation_id> ids() const {
        std::vector<allocation_id> live;
        state_.for_each([&](allocation_id id, const unique_bytes& bytes) {
            if (bytes) live.push_back(id);
        });
        return live;
    }

    std::uint32_t size_bytes(allocation_id id) const noexcept override { return (*state_.find(id))->count; }
    void read(allocation_id id, std::uint32_t offset_bytes, std::span<std::byte> out) const noexcept override {
        std::copy_n(bytes_of(state_.find(id)->get()) + offset_bytes, out.size(), out.data());
    }
    bool may_have_segments() const noexcept override { return state_.segments.may_have_any(); }
    segment_ref segment_of(allocation_id id) const override {
        const segment_ref* found = state_.segments.find(id);
        return found == nullptr ? nullptr : *found;
    }

private:
    const image& state_;
};

}  // namespace tenure::detail

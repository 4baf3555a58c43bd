#include "schema/keys.hpp"

#include <algorithm>
#include <string>
#include <tenure/core/key_order.hpp>

#include "core/text_bytes.hpp"
#include "schema/layout.hpp"

namespace tenure::detail {
namespace {

/// Bytes that are equal exactly if the keys are. Their order means nothing.
void append_key(const schema& types, const descriptor& type, const std::byte* slot, const allocation_source& source,
                std::string& out) {
    const auto append_number = [&](std::uint64_t number) {
        out += text_of_bytes(std::as_bytes(std::span(&number, 1)));
    };
    if (type.kind == kind::floating) {
        append_number(type.stride == sizeof(float) ? floating_rank(load_little<std::uint32_t>(slot))
                                                   : floating_rank(load_little<std::uint64_t>(slot)));
    } else if (pointer_in(type, slot) != nullptr) {
        out += text_of_bytes({slot, tag_stride});
        append_number(target_of(type, slot, source).size());
        out += text_of_bytes(target_of(type, slot, source));
    } else if (type.members.empty()) {
        out += text_of_bytes({slot, type.stride});
    }
    for (const member& part : type.members) {
        for (std::size_t at = 0; at < (type.kind == kind::array ? type.length : 1); ++at) {
            append_key(types, types[part.type], slot + part.offset + at * types[part.type].stride, source, out);
        }
    }
}

}  // namespace

std::vector<std::uint32_t> repeated_keys(const schema& types, const descriptor& map, std::span<const std::byte> entries,
                                         const allocation_source& source) {
    const std::uint32_t stride = element_stride(types, map);
    std::vector<std::pair<std::string, std::uint32_t>> keys;
    for (std::uint32_t offset = 0; entries.size() - offset >= stride; offset += stride) {
        if (entries[offset] != live_entry) continue;
        append_key(types, types[map.members[0].type], &entries[offset + tag_stride], source,
                   keys.emplace_back("", offset).first);
    }
    std::sort(keys.begin(), keys.end());
    std::vector<std::uint32_t> offsets;
    for (std::size_t at = 1; at < keys.size(); ++at) {
        if (keys[at].first == keys[at - 1].first) offsets.push_back(keys[at].second);
    }
    return offsets;
}

}  // namespace tenure::detail

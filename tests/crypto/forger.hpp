#pragma once

#include <string>
#include <tenure/core/bytes.hpp>
#include <vector>

#include "log/checksum.hpp"

/// What someone without the key can do to a file: take it apart, and put it together with checksums that hold.
/// It goes by docs/format.md, and not by the library's own readers.
class forger {
public:
    enum kinds : int { extent = 1, linking = 2, salt = 3, part = 4, commit = 5, segments = 6 };
    struct frame {
        int kind = 0;
        std::string payload;

        [[nodiscard]] bool is_sealed() const { return kind == part || kind == commit; }
    };
    static constexpr std::size_t start_offset_at = 40, start_position_at = 48, synced_at = 56, start_tag_at = 72;

    explicit forger(std::string file) : bytes(std::move(file)) {
        header = bytes.substr(number(bytes, 4096 + 32) > number(bytes, 32) ? 4096 : 0, 248);
        for (std::size_t at = number(header, start_offset_at); bytes[at] != 0;) {
            const std::size_t length = (number(bytes, at) & 0xFFFFFFFF) >> 8;
            frames.push_back({bytes[at], bytes.substr(at + 4, length)});
            at = bytes[at] == linking ? number(bytes, at + 4) : at + length + 12;
        }
    }

    /// With the frames where their links lead, and the header in both copies.
    [[nodiscard]] std::string file() const {
        std::string made = bytes;
        std::uint64_t at = number(header, start_offset_at), position = number(header, start_position_at), before = 0;
        for (frame one : frames) {
            if (one.kind == extent && one.payload.size() >= 24) put(one.payload, 16, before);
            std::string written = static_cast<char>(one.kind) + std::string(8, '\0');
            put(written, 1, one.payload.size());
            written.resize(4);
            written += one.payload;
            before = checksum(written, number(header, 24) + position + (one.kind == extent ? 0 : before));
            written.append(12, '\0');
            put(written, written.size() - 12, before);
            if (at > made.size() + (1 << 20)) break;
            made.resize(std::max<std::size_t>(made.size(), at + written.size() + 64));
            made.replace(at, written.size(), written);
            position += written.size() - 4;
            at = one.kind == linking && one.payload.size() == 8 ? number(one.payload, 0) : at + written.size() - 4;
        }
        std::string repaired = header;
        put(repaired, 64, checksum(repaired.substr(0, 64)));
        put(repaired, 240, checksum(repaired.substr(0, 240)));
        return made.replace(0, 248, repaired).replace(4096, 248, repaired);
    }

    static std::uint64_t number(const std::string& in, std::size_t at) {
        return tenure::detail::load_little<std::uint64_t>(reinterpret_cast<const std::byte*>(&in.at(at + 7) - 7));
    }
    static void put(std::string& in, std::size_t at, std::uint64_t value) {
        tenure::detail::store_little(reinterpret_cast<std::byte*>(&in.at(at + 7) - 7), value);
    }
    static std::uint64_t checksum(const std::string& of, std::uint64_t seed = 0) {
        return tenure::detail::xxh3(std::as_bytes(std::span(of)), seed);
    }

    std::string bytes, header;
    std::vector<frame> frames;
};

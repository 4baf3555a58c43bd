#include "replication/objects.hpp"

#include <zstd.h>

#include <algorithm>
#include <tenure/core/error.hpp>

#include "core/text_bytes.hpp"
#include "log/checksum.hpp"

namespace tenure::replication {
namespace {

using namespace detail;

constexpr std::string_view object_magic = "\x89TenRep";
constexpr std::uint8_t object_version = 1;
/// The magic, the version, the sizes of head and body, and the body's checksum.
constexpr std::size_t preamble_bytes = 24;
constexpr int compression_level = 1;

template <class Number>
void append(std::string& out, Number number) {
    out.append(sizeof number, '\0');
    store_little(reinterpret_cast<std::byte*>(&out[out.size() - sizeof number]), number);
}

struct field_reader {
    std::string_view rest;

    std::string_view take(std::size_t count) {
        if (count > rest.size()) throw malformed_object();
        return std::exchange(rest, rest.substr(count)).substr(0, count);
    }
    template <class Number>
    Number next() {
        return load_little<Number>(bytes_in(take(sizeof(Number))).data());
    }
    time_point time() {
        // Up to the year 9999, which is as far as a name can go.
        const auto count = next<std::uint64_t>();
        if (count >= 253'402'300'800'000) throw malformed_object();
        return time_point(std::chrono::milliseconds(count));
    }
};

std::uint64_t checksum_under(std::string_view name, std::string_view bytes) {
    return xxh3(bytes_in(bytes), xxh3(bytes_in(name)));
}

std::string bytes_of_header(const header& fields) {
    const std::unique_ptr<disk_file> file = make_memory_file();
    file->reserve(0, fields.size_bytes());
    write_header(*file, 0, fields);
    std::string bytes(fields.size_bytes(), '\0');
    file->read(0, std::as_writable_bytes(std::span(bytes)));
    return bytes;
}

header header_in(std::string_view bytes) {
    const std::unique_ptr<disk_file> file = make_memory_file();
    file->reserve(0, bytes.size() + 1);
    file->write(0, bytes_in(bytes));
    try {
        if (const auto found = read_header(*file); found && found->newest.synced_position != 0) return found->newest;
    } catch (const error& failure) {
        if (failure.code() == errc::newer_format) throw error(errc::newer_format, "", failure.cause());
    }
    throw malformed_object();
}

enum chunk_kind : std::uint8_t { partial = 0, completing = 1, listing_all = 2 };

}  // namespace

std::string envelope::make(std::string_view name, std::string_view head, std::string_view body) {
    const std::size_t body_at = preamble_bytes + head.size() + sizeof(std::uint64_t);
    std::string object(body_at + ZSTD_compressBound(body.size()), '\0');
    const std::size_t size =
        ZSTD_compress(&object[body_at], object.size() - body_at, body.data(), body.size(), compression_level);
    if (ZSTD_isError(size) != 0) throw std::bad_alloc();
    object.resize(body_at + size);

    std::string start(object_magic);
    append(start, object_version);
    append(start, static_cast<std::uint32_t>(head.size()));
    append(start, static_cast<std::uint32_t>(body.size()));
    append(start, xxh3(bytes_in(object).subspan(body_at)));
    start += head;
    append(start, checksum_under(name, start));
    object.replace(0, body_at, start);
    return object;
}

std::uint64_t envelope::head_end(std::string_view start) {
    field_reader fields{start};
    if (fields.take(object_magic.size()) != object_magic) throw malformed_object();
    fields.take(1);
    return preamble_bytes + std::uint64_t{fields.next<std::uint32_t>()} + sizeof(std::uint64_t);
}

std::string_view envelope::head(std::string_view name, std::string_view object) {
    if (head_end(object) > object.size()) throw malformed_object();
    field_reader fields{object};
    const std::string_view covered = fields.take(static_cast<std::size_t>(head_end(object)) - sizeof(std::uint64_t));
    if (fields.next<std::uint64_t>() != checksum_under(name, covered)) throw malformed_object();
    if (static_cast<std::uint8_t>(object[object_magic.size()]) != object_version) {
        throw error(errc::newer_format, name, "the object needs a newer Tenure");
    }
    return covered.substr(preamble_bytes);
}

std::string envelope::body(std::string_view name, std::string_view object) {
    const std::string_view packed = object.substr(preamble_bytes + head(name, object).size() + sizeof(std::uint64_t));
    field_reader fields{object.substr(12)};
    const auto size = fields.next<std::uint32_t>();
    // No block of 128 KiB takes less than four bytes, so a size is believed only as far as that bears it out.
    if (fields.next<std::uint64_t>() != xxh3(bytes_in(packed)) || size / (32 << 10) > packed.size()) {
        throw malformed_object();
    }
    std::string bytes(size, '\0');
    const std::size_t found = ZSTD_decompress(bytes.data(), bytes.size(), packed.data(), packed.size());
    if (ZSTD_isError(found) != 0 || found != size) throw malformed_object();
    return bytes;
}

std::string chunk_head::encode() const {
    std::string out;
    for (const std::uint64_t number : {end.offset, end.position, end.checksum}) append(out, number);
    out += text_of_bytes(end.tag);
    append(out, !state ? partial : state->lists_all ? listing_all : completing);
    if (!state) return out;
    append(out, static_cast<std::uint64_t>(state->time.time_since_epoch().count()));
    append(out, static_cast<std::uint16_t>(state->permissions));
    append(out, static_cast<std::uint16_t>(state->fields.size_bytes()));
    out += bytes_of_header(state->fields);
    for (const dated_id& pack : state->packs) {
        append(out, static_cast<std::uint64_t>(pack.time.time_since_epoch().count()));
        append(out, pack.random);
    }
    return out;
}

chunk_head chunk_head::decode(std::string_view bytes) {
    field_reader in{bytes};
    chunk_head head;
    for (std::uint64_t* number : {&head.end.offset, &head.end.position, &head.end.checksum})
        *number = in.next<std::uint64_t>();
    std::ranges::copy(bytes_in(in.take(head.end.tag.size())), head.end.tag.begin());
    const auto kind = in.next<std::uint8_t>();
    if (kind > listing_all || head.end.offset < first_extent_offset || head.end.offset >= max_position) {
        throw malformed_object();
    }
    if (kind == partial) return head;
    state_head& state = head.state.emplace();
    state.lists_all = kind == listing_all;
    state.time = in.time();
    state.permissions = static_cast<std::filesystem::perms>(in.next<std::uint16_t>() & 0777);
    state.fields = header_in(in.take(in.next<std::uint16_t>()));
    if (state.fields.synced_position != head.end.position) throw malformed_object();
    while (!in.rest.empty()) state.packs.push_back({in.time(), in.next<std::uint64_t>()});
    return head;
}

void run_list::add(const frame& found) {
    if (bytes_.empty() || found.kind == frame_kind::extent) {
        append(bytes_, found.offset);
        append(bytes_, found.position);
        append(bytes_, std::uint32_t{0});
        run_start_ = bytes_.size();
    }
    bytes_ += text_of_bytes(found.bytes);
    store_little(reinterpret_cast<std::byte*>(&bytes_[run_start_ - sizeof(std::uint32_t)]),
                 static_cast<std::uint32_t>(bytes_.size() - run_start_));
}

std::vector<frame_run> run_list::decode(std::string_view body) {
    std::vector<frame_run> runs;
    for (field_reader in{body}; !in.rest.empty();) {
        const frame_run run{in.next<std::uint64_t>(), in.next<std::uint64_t>(),
                            bytes_in(in.take(in.next<std::uint32_t>()))};
        if (run.offset < first_extent_offset || std::max(run.offset, run.position) >= max_position ||
            run.bytes.size() < frame_overhead_bytes) {
            throw malformed_object();
        }
        runs.push_back(run);
    }
    return runs;
}

std::string encode_places(std::span<const segment_place> places) {
    std::string head(places.size() * segment_place::stride, '\0');
    for (auto* next = reinterpret_cast<std::byte*>(head.data()); const segment_place& place : places)
        place.encode(std::exchange(next, next + segment_place::stride));
    return head;
}

std::vector<segment_place> decode_places(std::string_view head) {
    std::vector<segment_place> places;
    for (field_reader in{head}; !in.rest.empty();)
        places.push_back(segment_place::decoded(bytes_in(in.take(segment_place::stride)).data()));
    return places;
}

}  // namespace tenure::replication

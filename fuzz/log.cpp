// Headers, frames and records. An input is one header and the extents; checksums are repaired unless its first
// byte is odd, which takes the place of the magic number's.

#include <set>
#include <tenure/check.hpp>
#include <tenure/core/bytes.hpp>

#include "fuzzer.hpp"
#include "journal/salvage.hpp"
#include "log/checksum.hpp"
#include "log/frame.hpp"
#include "simulator/disk.hpp"
#include "store/model.hpp"

namespace {

using namespace tenure::detail;

/// Its seals are zeros that always hold, so that what lies behind them is reached.
struct open_cipher final : file_cipher {
    void seal(std::span<std::byte>, std::span<const std::byte>,
              std::span<std::byte, seal_bytes> seal) const noexcept override {
        std::ranges::fill(seal, std::byte{0});
    }
    bool open(std::span<const std::byte> text, std::span<const std::byte>, std::span<const std::byte, seal_bytes>,
              std::byte* plain) const noexcept override {
        if (plain != text.data()) std::ranges::copy(text, plain);
        return true;
    }
    header_mac sign(std::span<const std::byte>) const noexcept override { return {}; }
    bool verify(std::span<const std::byte>, const header_mac&) const noexcept override { return true; }
};

struct open_key final : key_source {
    std::shared_ptr<const file_cipher> make_cipher() const override { return std::make_shared<open_cipher>(); }
    wrapped_key wrap(const file_cipher&) const override { return {}; }
    std::shared_ptr<const file_cipher> unwrap(const wrapped_key&, std::string_view) const override {
        return make_cipher();
    }
};

std::size_t header_bytes_of(std::string_view file) {
    return (static_cast<unsigned char>(file[12]) & encryption_feature) != 0 ? encrypted_header_bytes : header_bytes;
}

void repair_frames(std::span<std::byte> file) {
    const auto number = [&](std::uint64_t offset) { return load_little<std::uint64_t>(&file[offset]); };
    log_cursor at{number(40), number(48)};
    for (std::set<std::uint64_t> seen;
         at.offset <= file.size() - frame_overhead_bytes && seen.insert(at.offset).second;) {
        std::byte* const bytes = &file[at.offset];
        const auto kind = static_cast<frame_kind>(bytes[0]);
        const std::size_t payload_bytes = load_little<std::uint32_t>(bytes) >> 8;
        if (at.offset < first_extent_offset || at.offset + payload_bytes + frame_overhead_bytes > file.size()) return;
        if (kind == frame_kind::extent && payload_bytes >= extent_payload_bytes(false)) {
            store_little(bytes + frame_head_bytes + 16, at.checksum);
        }
        at.finish(bytes, kind, payload_bytes, number(24));
        if (kind == frame_kind::link) at.offset = load_little<std::uint64_t>(bytes + frame_head_bytes);
    }
}

std::string file_of(std::string_view input) {
    std::string text(first_extent_offset, '\0');
    const std::size_t size = header_bytes_of(input);
    text.replace(0, size, input.substr(0, size)).append(input.substr(size));
    text[0] = '\x89';
    const auto file = std::as_writable_bytes(std::span(text));
    store_little(&file[64], xxh3(file.first(64)));
    if (size != header_bytes) store_little(&file[size - 8], xxh3(file.first(size - 8)));
    if (input[0] % 2 == 0) repair_frames(file);
    return text;
}

}  // namespace

std::vector<std::string> fuzzer::seeds() {
    std::vector<std::string> inputs;
    for (unsigned seed = 0; seed < 12; ++seed) {
        simulator::disk disk(seed);
        if (seed % 3 == 1) disk.key = key_access::key_of(std::make_shared<open_key>());
        std::mt19937_64 random(seed);
        model::store file("f", disk.options());
        for (unsigned commit = 0; commit <= 2 * seed; ++commit) file.change_randomly(random, 4, 120).commit();
        if (seed == 11) file.create(9, std::string(5000, 'a')).splice(1, 0, 0, "b").commit();
        if (seed % 2 == 0) file->close();
        std::string bytes = disk.contents("f");
        bytes.erase(header_bytes_of(bytes), first_extent_offset - header_bytes_of(bytes));
        bytes[0] = 0;
        inputs.push_back(bytes.erase(bytes.find_last_not_of('\0') + 1));
    }
    return inputs;
}

void fuzzer::test(std::string_view input) {
    if (input.size() < header_bytes || input.size() < header_bytes_of(input)) return;
    simulator::disk disk(0);
    disk.set_contents("f", file_of(input));
    if (header_bytes_of(input) != header_bytes) {
        succeeds([&] { static_cast<void>(tenure::check("f", disk.options())); });
        disk.key = key_access::key_of(std::make_shared<open_key>());
    }
    std::optional<remains> left;
    succeeds([&] { left = read_remains("f", disk.options()); });
    model::state found;
    if (!succeeds([&] { found = model::load("f", disk.options()); })) return;
    require(left && model::state_of(left->state) == found, "salvage finds what opening does");

    model::store file("f", disk.options());
    require(file.now() == found, "a writer finds what a reader does");
    std::mt19937_64 random(1);
    for (int commit = 0; commit < 3; ++commit) file.change_randomly(random, 4, 100).commit();
    if (input[0] % 4 == 2) file->compact();
    file->close();
    require(model::load("f", disk.options()) == file.now(), "a file that opens takes commits");
}

// Values on disk, through check, salvage, reading, editing and an upgrade. An input is a byte that chooses a sample
// file, and then replacements for its allocations: each an id, a length of two bytes and the contents. Where the
// allocation names a segment, those are the segment's.

#include <tenure/dynamic_file.hpp>
#include <tenure/json.hpp>

#include "fuzzer.hpp"
#include "journal/image_contents.hpp"
#include "journal/journal.hpp"
#include "log/segment_sources.hpp"
#include "simulator/archive.hpp"
#include "simulator/disk.hpp"

namespace {

namespace detail = tenure::detail;
using detail::allocation_id;

struct allocation {
    std::string bytes;
    bool is_segment = false;
};
using allocations = std::map<allocation_id, allocation>;

allocations make_sample(unsigned seed) {
    simulator::disk disk(0);
    if (seed == 0) {
        archive::fill(tenure::open<archive::old_root>("f", disk.options()).edit(), 1);
    } else {
        auto file = tenure::open<archive::root>("f", disk.options());
        archive::model expected;
        for (unsigned turn = 0; turn < 30; ++turn) archive::edit(file.edit(), expected, 100 * seed + turn);
    }
    detail::image state;
    const auto log = detail::journal::open("f", disk.options(), state);
    allocations all;
    for (const allocation_id id : detail::image_contents(state).ids()) {
        std::string room;
        const detail::segment_ref* named = state.segments.find(id);
        const std::string_view own(reinterpret_cast<const char*>(bytes_of(state[id].get())), state[id]->count);
        all[id] = {std::string(named != nullptr ? (*named)->read(room) : own), named != nullptr};
    }
    return all;
}

const std::array<allocations, 4>& samples() {
    static const std::array all{make_sample(0), make_sample(1), make_sample(2), make_sample(3)};
    return all;
}

void write_sample(std::string_view input, simulator::disk& disk) {
    const auto byte = [&](std::size_t index) { return static_cast<unsigned char>(input[index]); };
    allocations all = samples()[byte(0) % samples().size()];
    for (input.remove_prefix(1); input.size() > 3;) {
        const std::string_view bytes = input.substr(3, byte(1) + 256U * byte(2));
        if (byte(0) != 0 && !bytes.empty()) all[allocation_id{byte(0)}].bytes = bytes;
        input.remove_prefix(3 + bytes.size());
    }
    detail::image state;
    for (const auto& [id, one] : all) {
        const auto size = static_cast<std::uint32_t>(one.bytes.size());
        state[id].reset(detail::allocate_bytes(size, size));
        std::ranges::copy(std::as_bytes(std::span(one.bytes)), bytes_of(state[id].get()));
        if (one.is_segment) state.put_segment(id, detail::segment_in_memory(one.bytes));
    }
    const detail::image_contents source(state);
    detail::write_file("f", disk.options(), source.ids(), source);
}

bool dumps(simulator::disk& disk) {
    try {
        return !tenure::json::dump(*tenure::dynamic_file::open("f", disk.options())).empty();
    } catch (const tenure::error&) {
        return false;
    } catch (const std::out_of_range&) {
        // A map claims more entries than it has.
        return false;
    }
}

}  // namespace

std::vector<std::string> fuzzer::seeds() {
    std::vector<std::string> inputs;
    for (std::size_t index = 0; index < samples().size(); ++index) {
        for (const auto& [id, one] : samples()[index]) {
            const std::size_t size = one.bytes.size();
            const std::string head{static_cast<char>(index), static_cast<char>(id), static_cast<char>(size),
                                   static_cast<char>(size >> 8)};
            inputs.push_back(head + one.bytes);
        }
    }
    return inputs;
}

void fuzzer::test(std::string_view input) {
    if (input.empty()) return;
    simulator::disk disk(0);
    write_sample(input, disk);

    bool sound = false;
    succeeds([&] { sound = tenure::check("f", disk.options()).errors.empty(); });
    if (succeeds([&] { tenure::salvage("f", "salvaged", disk.options()); }))
        require(tenure::check("salvaged", disk.options()).clean(), "what salvage writes is clean");
    require(dumps(disk) || !sound, "a sound file can be dumped");
    try {
        auto file = tenure::open<archive::root>("f", disk.options());
        for (const std::int32_t key : {-1, 7, 40}) {
            succeeds([&] { static_cast<void>(file->letters.get(key)); });
            succeeds([&] { file.edit().letters().insert_or_assign(key + 1, {"a letter that is not short"}); });
            succeeds([&] { file.edit().letters().erase_between(key + 2, key + 9); });
        }
        file.compact();
        // Only `check` reads enough to find a wrong count or order.
        require(
            sound ? !archive::spell(*file).empty() : std::distance(file->letters.begin(), file->letters.end()) < 10'000,
            "all that was loaded can be read");
        require(!sound || tenure::check("f", disk.options()).clean(), "a sound file stays so");
    } catch (const tenure::error& refusal) {
        require(!sound || refusal.code() == tenure::errc::schema_mismatch,
                "a sound file is refused only for its types");
    }
}

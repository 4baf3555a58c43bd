#include "journal/without_key.hpp"

#include <tenure/crypto.hpp>

#include "io/environment.hpp"

namespace tenure::detail {

checksum_findings verify_checksums(const std::filesystem::path& path, const options& settings) {
    const std::unique_ptr<disk_file> disk = environment::of(settings).files->open(path, open_mode::read);
    log_reader log(*disk, true, nullptr);
    by_segment_id<segment_place> named;
    replay(log, nullptr, named);
    std::vector<segment_place> places;
    named.for_each([&](allocation_id /*id*/, const segment_place& place) { places.push_back(place); });
    require_separate_extents(disk->name(), log.log(), places);

    std::string room;
    std::ranges::sort(places, {}, &segment_place::offset);
    std::erase_if(places, [&](const segment_place& place) { return read_segment(*disk, place, room); });
    return {std::move(places), log.log().discarded_bytes};
}

}  // namespace tenure::detail

bool tenure::is_encrypted(const std::filesystem::path& path, const options& settings) {
    using namespace detail;
    const std::unique_ptr<disk_file> disk = environment::of(settings).files->open(path, open_mode::read);
    std::optional<found_header> head = read_header(*disk);
    if (head && settings.key != nullptr)
        keyring(key_access::source_of(settings.key)).unlock(head->newest, disk->name());
    return head && head->newest.is_encrypted;
}

#include "io/disk.hpp"

namespace tenure::detail {

std::size_t disk_file::read(std::uint64_t offset, std::span<std::byte> out) {
    std::size_t done = 0;
    while (done < out.size()) {
        const std::size_t more = read_some(offset + done, out.subspan(done));
        if (more == 0) break;
        done += more;
    }
    return done;
}

void disk_file::write(std::uint64_t offset, std::span<const std::byte> bytes) {
    for (std::size_t done = 0; done < bytes.size();) done += write_some(offset + done, bytes.subspan(done));
}

}  // namespace tenure::detail

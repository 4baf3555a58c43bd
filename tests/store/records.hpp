#pragma once

#include <stdexcept>
#include <utility>

#include "journal/record.hpp"
#include "log/log_reader.hpp"
#include "store/model.hpp"

namespace model {

/// Replays a file one record at a time, in the plainest way, and calls `visit(record, state, ends_commit)` after
/// each. The state is exact at every step as long as the log has not been cleaned, and at the end in any case.
template <class Visit>
state replay_records(const std::filesystem::path& path, Visit&& visit) {
    using namespace tenure::detail;
    const auto disk = system_files().open(path, open_mode::read);
    log_reader log(*disk, true, nullptr);
    state now;
    for (frame found; log.next(found);) {
        record change;
        for (auto payload = found.payload(); !payload.empty();) {
            if (!decode_record(payload, change)) throw std::runtime_error("malformed record");
            if (change.states_size()) now[change.id].resize(change.size_bytes);
            if (change.kind == record_kind::free) now.erase(change.id);
            if (now.contains(change.id)) {
                std::string inserted(change.inserted_bytes, '\0');
                if (change.inserted != nullptr)
                    inserted.assign(reinterpret_cast<const char*>(change.inserted), inserted.size());
                now[change.id].replace(change.offset_bytes, change.removed_bytes, inserted);
            }
            visit(change, std::as_const(now), payload.empty() && found.kind == frame_kind::commit);
        }
    }
    return now;
}

}  // namespace model

// How the key-value stores hold records and edits: fixed fields in native order, then the text.
#pragma once

#include <cstddef>
#include <cstring>
#include <string>

#include "engines/engine.hpp"

namespace bench {

constexpr std::size_t x_offset = 0;

template <class... Fields>
void pack(std::string& row, std::string_view text, Fields... fields) {
    row.clear();
    (row.append(reinterpret_cast<const char*>(&fields), sizeof fields), ...);
    row += text;
}

/// Returns the text.
template <class... Fields>
std::string_view unpack(std::string_view row, Fields&... fields) {
    ((std::memcpy(&fields, row.data(), sizeof fields), row.remove_prefix(sizeof fields)), ...);
    return row;
}

inline void pack_record(std::string& row, const RecordView& record) {
    pack(row, record.name, record.x, record.y, record.z, record.id);
}

inline RecordView unpack_record(std::string_view row) {
    RecordView record{};
    record.name = unpack(row, record.x, record.y, record.z, record.id);
    return record;
}

inline void pack_edit(std::string& row, const Edit& edit) { pack(row, edit.inserted, edit.position, edit.removed); }

inline void replay_edit(std::string& document, std::string_view row) {
    Edit edit;
    edit.inserted = unpack(row, edit.position, edit.removed);
    document.replace(edit.position, edit.removed, edit.inserted);
}

}  // namespace bench

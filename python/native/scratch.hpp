#pragma once

#include <map>
#include <optional>
#include <tenure/dynamic_file.hpp>

namespace tenure::python {

/// Room for values that are in no file: keys to look up, and values on their way to or from the disk.
class scratch_space {
public:
    [[nodiscard]] dynamic_file& file(const schema& types) {
        if (!file_) file_.emplace(dynamic_file::scratch(types));
        return *file_;
    }

    /// A value that is kept for the next use. A key and a value of one type may be needed at once.
    [[nodiscard]] cursor room_for(const schema& types, type_id type, bool is_key) {
        auto found = rooms_.find({type, is_key});
        // A rollback may have taken it back.
        if (found == rooms_.end() || !found->second)
            found = rooms_.insert_or_assign({type, is_key}, file(types).make(type)).first;
        return found->second.edit();
    }

private:
    std::optional<dynamic_file> file_;
    std::map<std::pair<type_id, bool>, detached_value> rooms_;
};

}  // namespace tenure::python

#pragma once

#include <tenure/check.hpp>

#include "packed/packed_key.hpp"
#include "survey/survey.hpp"

/// Judging what segments hold, a leaf at a time.
namespace tenure::detail {

/// Surveys packed values.
class value_checker {
public:
    explicit value_checker(const schema& types) : walk_(types, on_fault_) {}

    /// Throws `errc::corrupt` at the first fault.
    void require_sound(type_id type, const unpacked& value, std::string_view file_name);

private:
    std::string_view file_name_;
    const survey::fault_handler on_fault_ = [this](const survey& walk, const survey::spot& where,
                                                   std::string_view cause) {
        refusing_faults(std::string(file_name_))(walk, where, cause);
    };
    survey walk_;
};

/// Reads all that the walk's `disk_slots` hold, and tells `on_fault` of each part that is lost or wrong. Given
/// `mended`, which edits `state`, it leaves those out.
void survey_segments(const schema& types, const image& state, const survey& walk,
                     const std::function<void(finding)>& on_fault, image_edit* mended = nullptr);

}  // namespace tenure::detail

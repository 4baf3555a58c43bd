#pragma once

#include <mutex>

#include "evolution/convert.hpp"
#include "evolution/plan.hpp"

/// The conversions that read or make segments. Each puts a packed value into an image, has the ordinary converter work
/// on it there, and packs the result.
namespace tenure::detail {

/// All that converting takes but the image.
struct conversion_means {
    /// Throws as `plan` does.
    conversion_means(schema from, schema to, extra_rules given, std::string_view name)
        : stored(std::move(from)), expected(std::move(to)), rules(std::move(given)), file_name(name) {}
    conversion_means(const conversion_means&) = delete;
    conversion_means& operator=(const conversion_means&) = delete;

    const schema stored, expected;
    const extra_rules rules;
    const std::string file_name;
    const plan comparison{stored, expected, rules};
    std::shared_ptr<program_values> lasting_program;  ///< Once a segment needs it.
    std::mutex running_program;
};

/// The cause of a loss in any kind of map.
inline constexpr const char* equal_keys = "without the dropped fields or once converted, two of its keys are equal";

/// The ordinary converter, at work on one image.
class slot_converter {
public:
    [[nodiscard]] virtual image_edit& edit() noexcept = 0;
    /// Converts a slot, and at once all that it owns.
    virtual void convert_whole(std::size_t index, const std::byte* from, std::byte* to) = 0;
    /// Notes that a conversion would lose data.
    virtual void lose(std::size_t index, std::string cause) = 0;

protected:
    ~slot_converter() = default;
};

/// Calls `work` with a converter on an empty image. Throws `errc::schema_mismatch` if it noted a loss.
void with_scratch_converter(const std::shared_ptr<conversion_means>& means,
                            const std::function<void(slot_converter&)>& work);

/// For `conversion::method::disk`. `program` may be null.
void convert_disk_slot(const std::shared_ptr<conversion_means>& means, const program_values* program,
                       slot_converter& converter, std::size_t index, const std::byte* from, std::byte* to);

}  // namespace tenure::detail

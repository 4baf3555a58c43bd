#include <tenure/path_steps.hpp>

namespace tenure {

std::string path_step(std::string_view token) {
    std::string step = "/";
    for (const char letter : token) {
        if (letter == '~' || letter == '/') {
            step += letter == '~' ? "~0" : "~1";
        } else {
            step += letter;
        }
    }
    return step;
}

std::string alternative_token(const schema& types, const descriptor& variant, std::size_t index) {
    std::string name = types.name_of(variant.members[index].type);
    for (std::size_t other = 0; other < variant.members.size(); ++other) {
        if (other != index && types.name_of(variant.members[other].type) == name) return std::to_string(index);
    }
    return name;
}

std::string_view target_step(const schema& types, const descriptor& nullable) {
    const descriptor& held = types[nullable.members[0].type];
    const kind target = held.kind == kind::on_disk ? types[held.members[0].type].kind : held.kind;
    if (nullable.kind == kind::shared || nullable.kind == kind::weak) return is_nullable(target) ? "/$value" : "";
    return is_nullable(target) || target == kind::unit || target == kind::value ? "/0" : "";
}

}  // namespace tenure

#include "disk_specimen.hpp"

#include <tenure/disk_map.hpp>
#include <tenure/on_disk.hpp>

#include "specimen.hpp"
#include "support/scratch.hpp"

namespace golden {
namespace {

using Label = std::tuple<tenure::string, std::int16_t, double, tenure::integer, bool, tenure::string>;

struct Store {
    tenure::disk_map<std::uint32_t, tenure::vector<tenure::string>> shelves{};
    tenure::disk_map<Label, std::int64_t> labels{};
    tenure::on_disk<tenure::value> notes{};
    tenure::on_disk<std::int32_t> zero{};
};
TENURE_RECORD(Store, shelves, labels, notes, zero)

constexpr std::uint32_t shelf_count = 300;

tenure::vector<tenure::string> shelf(std::uint32_t number) {
    return {"short", number == 7 ? std::string(9000, 'L') : support::long_text(static_cast<int>(number))};
}

/// Ascending.
std::vector<Label> labels() {
    const tenure::integer huge("123456789012345678901234567890");
    return {{"", -2, 0.5, 0, false, ""},
            {"a", -1, -1.5, -huge, true, "z"},
            {"a", -1, -1.5, -300, true, "z"},
            {std::string("a\0b", 3), 1, 1e300, huge, false, support::long_text(1)}};
}

tenure::value notes() {
    return tenure::value::array{support::long_text(2), 2.5, tenure::value::object{{"key", nullptr}}};
}

void verify_store(const Store& store) {
    std::uint32_t next = 1;
    for (const auto& [number, texts] : store.shelves) require(number == next++ && texts == shelf(number), "shelf");
    require(next == shelf_count && store.shelves.size() == shelf_count - 1 && store.shelves.at(7) == shelf(7),
            "shelves");
    std::int64_t rank = 0;
    for (const auto& [label, stored] : store.labels)
        require(label == labels().at(static_cast<std::size_t>(rank)) && stored == rank++, "label");
    require(rank == 4 && store.notes.load() == notes() && store.zero.load() == 0, "labels and values");
}

}  // namespace

void write_disk(const std::filesystem::path& path) {
    auto file = tenure::open<Store>(path);
    const auto store = file.edit();
    for (std::uint32_t number = 0; number < shelf_count; ++number)
        store.shelves().insert_or_assign(number, shelf(number == 200 ? 0 : number));
    for (std::int64_t rank = 0; const Label& label : labels()) store.labels().insert_or_assign(label, rank++);
    store.notes().set(notes());
    file.compact();
    store.shelves().erase(0);
    store.shelves().insert_or_assign(200, shelf(200));
}

void read_disk(const std::filesystem::path& path) { verify_store(*tenure::open<Store>(path, {.read_only = true})); }

void verify_disk(const std::filesystem::path& path) {
    require(tenure::check(path).clean(), "check");
    read_disk(path);
    const support::scratch scratch;
    support::write_file(scratch / "copy", support::read_file(path));
    auto file = tenure::open<Store>(scratch / "copy");
    file.compact();
    verify_store(*file);
    require(tenure::check(scratch / "copy").clean(), "check of the copy");
}

}  // namespace golden

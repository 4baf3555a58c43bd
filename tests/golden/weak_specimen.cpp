#include "weak_specimen.hpp"

#include <tenure/set.hpp>

#include "specimen.hpp"
#include "support/scratch.hpp"

namespace golden {
namespace {

struct Person {
    tenure::sorted_set<tenure::string> names{};
    tenure::weak<Person> parent{};
    tenure::vector<tenure::shared<Person>> children{};
};
TENURE_RECORD(Person, names, parent, children)

struct Family {
    tenure::weak<Person> youngest{}, freed{}, in_cycle{}, nobody{};
    tenure::vector<tenure::shared<Person>> people{};
};
TENURE_RECORD(Family, youngest, freed, in_cycle, nobody, people)

void verify_family(const Family& family) {
    const tenure::shared<Person> child = family.youngest.lock();
    require(child == family.people.at(0)->children.at(0) && child->names.contains("child"), "weak target");
    require(child->parent.lock() == family.people[0], "weak parent");
    require(family.freed.expired() && family.in_cycle.expired() && family.nobody.expired(), "expired weak");
}

}  // namespace

void write_weak(const std::filesystem::path& path) {
    auto file = tenure::open<Family>(path);
    const auto family = file.edit();
    for (int count = 0; count < 3; ++count) family.people().push_back(tenure::make_shared<Person>());
    const auto child = tenure::make_shared<Person>({{"child"}, file->people[0]});
    file.edit(file->people[0]).children().push_back(child);
    file.edit(file->people[2]).children().push_back(file->people[2]);
    family.youngest().set(child);
    family.freed().set(file->people[1]);
    family.in_cycle().set(file->people[2]);
    family.people().resize(1);
}

void read_weak(const std::filesystem::path& path) { verify_family(*tenure::open<Family>(path, {.read_only = true})); }

void verify_weak(const std::filesystem::path& path) {
    const tenure::check_report report = tenure::check(path);
    require(report.errors.empty() && report.leaks.size() == 2, "check");
    const support::scratch scratch;
    support::write_file(scratch / "copy", support::read_file(path));
    auto file = tenure::open<Family>(scratch / "copy");
    for (int count = 0; count < 8; ++count) file.edit().people().push_back(tenure::make_shared<Person>());
    verify_family(*file);
    read_weak(scratch / "copy");
    require(tenure::check(scratch / "copy").clean(), "check of the copy");
}

}  // namespace golden

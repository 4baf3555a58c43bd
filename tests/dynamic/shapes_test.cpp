// Every owning kind, in every position, in every container, through every way in which its life can end.
#include <gtest/gtest.h>

#include <iostream>
#include <random>
#include <tenure/check.hpp>
#include <tenure/dynamic_file.hpp>
#include <tenure/transaction.hpp>

#include "dynamic/samples.hpp"
#include "support/scratch.hpp"

namespace {

using namespace tenure;
using samples::inner;
using samples::render;
using samples::tier;

struct leaf {
    kind of;
    tier size;
};
constexpr leaf leaves[] = {
    {kind::string, tier::in_slot}, {kind::string, tier::owning},  {kind::integer, tier::in_slot},
    {kind::integer, tier::owning}, {kind::value, tier::in_slot},  {kind::value, tier::owning},
    {kind::vector, tier::owning},  {kind::map, tier::owning},     {kind::sorted_map, tier::owning},
    {kind::box, tier::owning},     {kind::shared, tier::owning},  {kind::weak, tier::owning},
    {kind::on_disk, tier::owning}, {kind::disk_map, tier::owning}};

enum class position { only_member, beside_an_owner, fixed_array, nested_record };
constexpr const char* position_names[] = {"as the only member", "beside an owner", "as a fixed array",
                                          "in a nested record"};

/// `unit` stands for the root, which has no container around it.
constexpr kind containers[] = {kind::unit,   kind::box, kind::shared,   kind::array,
                               kind::vector, kind::map, kind::optional, kind::variant};

type_id add_container(schema_builder& types, kind of, type_id content) {
    switch (of) {
        case kind::unit: return content;
        case kind::array: return types.add_array(content, 3);
        case kind::map:
        case kind::sorted_map:
        case kind::disk_map: return types.add(of, {types.add(kind::string), content});
        case kind::variant: return types.add(of, {types.add(kind::boolean), content});
        default: return types.add(of, {content});
    }
}

type_id add_leaf(schema_builder& types, kind of) {
    if (of == kind::weak) {
        const type_id text = types.add(kind::string);
        return types.add(kind::tuple, {types.add(kind::shared, {text}), types.add(kind::weak, {text})});
    }
    if (of == kind::on_disk || of == kind::disk_map) return add_container(types, of, types.add(kind::string));
    const bool has_members = of != kind::string && of != kind::integer && of != kind::value;
    return has_members ? add_container(types, of, types.add_number(kind::signed_integer, 4)) : types.add(of);
}

type_id add_record(schema_builder& types, position where, type_id member) {
    const type_id byte = types.add_number(kind::unsigned_integer, 1);
    switch (where) {
        case position::only_member: break;
        case position::beside_an_owner:
            return types.add_record("Pair", {{"other", types.add(kind::box, {byte})}, {"odd", byte}, {"it", member}});
        case position::fixed_array: member = types.add_array(member, 2); break;
        case position::nested_record: member = types.add_record("Nested", {{"odd", byte}, {"it", member}}); break;
    }
    return types.add_record("Lone", {{"it", member}});
}

/// A root with room for a shape in each place that an ending needs.
type_id add_stage(schema_builder& types, type_id shape) {
    return types.add_record("Stage", {{"subject", shape},
                                      {"spare", shape},
                                      {"bystander", shape},
                                      {"list", add_container(types, kind::vector, shape)},
                                      {"table", add_container(types, kind::map, shape)},
                                      {"choice", add_container(types, kind::variant, shape)}});
}

/// What the tests found, for the negative controls.
struct totals : testing::Environment {
    static inline std::int64_t runs = 0, leaked = 0, lost = 0;
    void TearDown() override {
        std::cout << runs << " shapes and endings\nmeasured: " << leaked << " allocations leaked, " << lost
                  << " survivors lost\n";
    }
};
const auto* const registered = testing::AddGlobalTestEnvironment(new totals);

/// One shape in one file. Each ending fills places, ends their values in its own way, and leaves them zero.
class stage {
public:
    stage(const std::filesystem::path& path, const schema& types, bool shape_is_root, tier size, int seed)
        : file_(dynamic_file::open(path, types)),
          follower_(dynamic_file::follow(path)),
          path_(path),
          size_(size),
          seed_(seed),
          subject_(shape_is_root ? file_.edit() : file_.edit()["subject"]),
          spare_(shape_is_root ? beside_the_root() : file_.edit()["spare"]),
          bystander_(shape_is_root ? beside_the_root() : file_.edit()["bystander"]) {
        fill(bystander_);
        whole_ = render(*bystander_);
        part_ = render(*inner(bystander_));
    }

    [[nodiscard]] std::uint64_t allocations_per_value() const { return bystander_->footprint().allocations; }

    void run(void (stage::*ending)(), int trips) {
        const census start = file_.census();
        checks_first_ = ending == &stage::copy_then_free;
        for (int trip = 0; trip < trips && lost_ == 0; ++trip) {
            looks_ = trip == 0 || trip == trips - 1;
            (this->*ending)();
        }
        expect(bystander_, whole_);
        ++totals::runs;
        totals::leaked +=
            std::max<std::int64_t>(0, static_cast<std::int64_t>(file_.census().allocations - start.allocations));
        totals::lost += lost_;
        EXPECT_EQ(file_.census().allocations, start.allocations);
        EXPECT_TRUE(file_.census() == start);
        EXPECT_TRUE(lost_ != 0 || !detached_.empty() || follower_.census() == start);

        const std::uint64_t held = detached_.empty() ? 0 : detached_.size() + allocations_per_value();
        const check_report report = check(path_);
        EXPECT_EQ(report.allocations, start.allocations);
        EXPECT_EQ(report.bytes, start.bytes);
        EXPECT_EQ(report.leaks.size(), held);
        EXPECT_TRUE(report.errors.empty()) << report.errors[0].cause;
    }

    void overwrite() {
        fill(subject_);
        inner(subject_).set(*inner(bystander_));
        subject_.set(*subject_);
        expect(subject_, whole_);
        subject_.set(*spare_);
    }

    void clear() {
        fill(subject_);
        inner(subject_).clear();
        subject_.clear();
    }

    void erase() {
        const cursor list = file_.edit()["list"], table = file_.edit()["table"];
        fill(list.push_back());
        fill(list.push_back());
        list.erase(0);
        expect(list[0], whole_);
        list.erase(0);
        fill(table.insert_key("gone"));
        fill(table.insert_key("kept"));
        table.erase_key("gone");
        expect(table["kept"], whole_);
        table.erase_key("kept");
    }

    void shrink() {
        const cursor list = file_.edit()["list"];
        fill(list.push_back());
        list.resize(9);
        fill(list[8]);
        list.resize(1);
        expect(list[0], whole_);
        list.resize(0);
    }

    void change_alternative() {
        const cursor choice = file_.edit()["choice"];
        fill(choice.emplace(1));
        choice.emplace(0);
    }

    void drop_detached() {
        fill(subject_);
        expect(inner(subject_).take().edit(), part_);
        (void)subject_.take();
    }

    void transfer() {
        fill(subject_);
        inner(subject_).set(inner(subject_).take());
        spare_.set(subject_.take());
        expect(spare_, whole_);
        spare_.clear();
    }

    void copy_then_free() {
        fill(subject_);
        spare_.set(*subject_);
        subject_.clear();
        expect(spare_, whole_);
        if (lost_ == 0) spare_.clear();
    }

    void roll_back() {
        fill(subject_);
        transaction undone = file_.begin();
        spare_.set(*subject_);
        (void)inner(subject_).take();
        subject_.set(spare_.take());
        undone.rollback();
        expect(subject_, whole_);
        subject_.clear();
    }

    /// After a lost survivor, the file's pointers cannot be followed any more.
    [[nodiscard]] bool is_sound() const { return lost_ == 0; }

private:
    cursor beside_the_root() { return detached_.emplace_back(file_.make(file_.schema().root())).edit(); }

    void fill(const cursor& place) {
        file_.transact([&] { samples::fill(file_, place, size_, seed_); });
    }

    void expect(const cursor& survivor, const std::string& value) {
        if (!looks_ || lost_ != 0) return;
        // A copy without its retain dangles, and reading it would end the program before it is counted.
        const check_report report = std::exchange(checks_first_, false) ? check(path_) : check_report{};
        const std::string found = report.errors.empty() ? render(*survivor) : report.errors[0].cause;
        lost_ += found == value ? 0 : 1;
        EXPECT_EQ(found, value);
        if (lost_ != 0) return;
        follower_.refresh();
        EXPECT_EQ(render(*follower_), render(*file_));
    }

    dynamic_file file_;
    dynamic_file follower_;
    std::filesystem::path path_;
    tier size_;
    int seed_;
    std::vector<detached_value> detached_;
    cursor subject_, spare_, bystander_;
    std::string whole_, part_;
    bool looks_ = true, checks_first_ = false;
    int lost_ = 0;
};

struct ending {
    const char* name;
    void (stage::*trip)();
    bool needs_container = false;
};
constexpr ending endings[] = {{"copy, then free of the original", &stage::copy_then_free},
                              {"overwrite", &stage::overwrite},
                              {"clear", &stage::clear},
                              {"erase", &stage::erase, true},
                              {"shrink", &stage::shrink, true},
                              {"change of alternative", &stage::change_alternative, true},
                              {"dropped detached", &stage::drop_detached},
                              {"transfer", &stage::transfer},
                              {"rollback", &stage::roll_back}};

void run_every_ending(stage& shape, bool shape_is_root, int trips) {
    for (const ending& each : endings) {
        SCOPED_TRACE(each.name);
        if (shape.is_sound() && !(shape_is_root && each.needs_container)) shape.run(each.trip, trips);
    }
}

class ShapeMatrix : public testing::TestWithParam<std::tuple<leaf, kind>> {};

TEST_P(ShapeMatrix, EveryEndingLeavesTheCensusAndTheSurvivorsAsTheyWere) {
    const auto [member, container] = GetParam();
    const bool is_root = container == kind::unit;
    for (int where = 0; where < 4; ++where) {
        SCOPED_TRACE(position_names[where]);
        schema_builder types;
        const type_id shape =
            add_container(types, container, add_record(types, position{where}, add_leaf(types, member.of)));
        const support::scratch folder;
        stage one(folder / "shape", types.finish(is_root ? shape : add_stage(types, shape)), is_root, member.size, 0);
        if (is_root && position{where} == position::only_member) {
            EXPECT_EQ(one.allocations_per_value() != 0, member.size == tier::owning);
        }
        run_every_ending(one, is_root, samples::trips());
    }
}

std::string name_of(const testing::TestParamInfo<ShapeMatrix::ParamType>& test) {
    const auto [member, container] = test.param;
    return (member.size == tier::owning ? "owning_" : "inline_") + std::string(to_string(member.of)) + "_in_" +
           std::string(container == kind::unit ? "root" : to_string(container));
}

INSTANTIATE_TEST_SUITE_P(All, ShapeMatrix, testing::Combine(testing::ValuesIn(leaves), testing::ValuesIn(containers)),
                         name_of);

type_id add_random_key(schema_builder& types, std::mt19937& random) {
    const type_id parts[] = {types.add(kind::string), types.add(kind::integer),
                             types.add_number(kind::unsigned_integer, 2)};
    return random() % 4 == 0 ? types.add(kind::tuple, {parts[0], parts[1]}) : parts[random() % 3];
}

type_id add_random_shape(schema_builder& types, std::mt19937& random, int depth) {
    if (depth == 0) {
        return random() % 6 == 0 ? types.add_number(kind::floating, 4)
                                 : add_leaf(types, leaves[random() % std::size(leaves)].of);
    }
    const type_id first = add_random_shape(types, random, depth - 1);
    const auto another = [&] { return add_random_shape(types, random, static_cast<int>(random() % depth)); };
    switch (random() % 10) {
        case 0: return types.add_record("R", {{"a", first}, {"b", another()}});
        case 1: return types.add(kind::tuple, {another(), first});
        case 2: return types.add(kind::variant, {another(), first, another()});
        case 3:
            return types.add(random() % 2 == 0 ? kind::map : kind::sorted_map, {add_random_key(types, random), first});
        default: return add_container(types, containers[1 + random() % (std::size(containers) - 1)], first);
    }
}

TEST(RandomShapes, EveryEndingLeavesTheCensusAndTheSurvivorsAsTheyWere) {
    const int shapes = 20 + samples::trips() / 5;
    for (int seed = 0; seed < shapes; ++seed) {
        std::mt19937 random(seed);
        schema_builder builder;
        const schema types = builder.finish(add_stage(builder, add_random_shape(builder, random, 3 + seed % 3)));
        SCOPED_TRACE("seed " + std::to_string(seed) + ": " + types.name_of(types[types.root()].members[0].type));
        const support::scratch folder;
        stage one(folder / "shape", types, false, seed % 7 == 0 ? tier::in_slot : tier::owning, seed);
        run_every_ending(one, false, 3);
    }
}

}  // namespace

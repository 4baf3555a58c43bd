// Random edits, rollbacks, undos and refreshes, with every index held against a scan.
#include <gtest/gtest.h>

#include <map>
#include <numeric>
#include <random>
#include <set>

#include "indexes/packages.hpp"
#include "simulator/memory.hpp"
#include "support/scratch.hpp"

namespace {

using packages::Indexed;
using packages::Package;
using Model = std::map<std::string, Package>;

/// `keys_of(package)` gives its keys in the index, as standard types.
template <auto Name, class KeysOf>
void expect_index(const Indexed& items, KeysOf keys_of) {
    using key = typename std::invoke_result_t<KeysOf, const Package&>::value_type;
    std::set<std::pair<key, std::string>> scanned;
    for (const auto& [name, package] : items) {
        for (const key& one : keys_of(package)) scanned.emplace(one, name);
    }
    const auto index = items.by<Name>();
    const auto same = [](const auto& expected, const auto& found) { return expected.second == found.first; };
    ASSERT_EQ(index.size(), scanned.size());
    ASSERT_TRUE(std::ranges::equal(scanned, index, same));
    ASSERT_TRUE(std::equal(scanned.rbegin(), scanned.rend(), index.rbegin(), index.rend(), same));
    auto at = index.begin();
    for (auto first = scanned.begin(); first != scanned.end();) {
        const auto last =
            std::find_if(first, scanned.end(), [&](const auto& one) { return one.first != first->first; });
        ASSERT_TRUE(index.find(first->first) == at);
        ASSERT_EQ(index.count(first->first), static_cast<std::size_t>(std::distance(first, last)));
        std::advance(at, std::distance(first, last));
        ASSERT_TRUE(index.upper_bound(first->first) == at);
        first = last;
    }
}

void expect_agreement(const Indexed& items, const Model& model) {
    ASSERT_TRUE(Model(items) == model);
    expect_index<&Package::size>(items, [](const Package& one) { return std::vector{one.size}; });
    expect_index<&Package::path>(items, [](const Package& one) { return std::vector{std::string(one.path)}; });
    expect_index<&Package::depends>(
        items, [](const Package& one) { return std::vector<std::string>(one.depends.begin(), one.depends.end()); });
    expect_index<&Package::rank>(
        items, [](const Package& one) { return one.rank ? std::vector{*one.rank} : std::vector<int>(); });
    expect_index<&packages::shelf>(items, [](const Package& one) { return std::vector{packages::shelf(one)}; });
    expect_index<&Package::tags>(items,
                                 [](const Package& one) { return std::vector<int>(one.tags.begin(), one.tags.end()); });
}

bool has_repeated_path(const Model& model) {
    std::set<std::string_view> paths;
    return !std::ranges::all_of(model, [&](const auto& item) { return paths.insert(item.second.path).second; });
}

class dice {
public:
    dice(unsigned seed, unsigned names) : random_(seed), names_(names) {}

    unsigned below(unsigned bound) { return static_cast<unsigned>(random_() % bound); }
    /// Short and long, with long common starts, and with the bytes that an index must escape.
    std::string text(unsigned choices) {
        const unsigned number = below(choices);
        const std::string starts[] = {"", "pool/main/a long way down/", {"\0\1", 2}, "\xFF\xFF"};
        return starts[number % 4] + (number < 4 ? "" : std::to_string(number / 4));
    }
    std::string name() { return text(names_); }
    Package package() {
        Package made{text(8 * names_)};
        for (int times = 0; times < 6; ++times) change(made);
        return made;
    }
    void change(Package& one) {
        switch (below(9)) {
            case 0: one.path = text(8 * names_); break;
            case 1: one.size = (std::int64_t{below(40)} - 20) * (below(3) == 0 ? std::int64_t{1} << 40 : 1); break;
            case 2: one.depends.insert(one.depends.begin(), text(24)); break;
            case 3: one.depends.resize(one.depends.size() / 2); break;
            case 4: std::ranges::reverse(one.depends); break;
            case 5: one.rank = below(3) == 0 ? std::nullopt : std::optional(static_cast<int>(below(9)) - 4); break;
            case 6: one.section = text(6); break;
            case 7: below(3) == 0 ? void(one.tags.erase(1)) : void(one.tags.insert(static_cast<int>(below(5)))); break;
            default:
                if (!one.depends.empty()) one.depends.back() += '+';
        }
    }

private:
    std::mt19937 random_;
    unsigned names_;
};

/// One edit, of a guard or a plain map, and what it should make of the model.
struct edit {
    edit(dice& random, const Model& model) : what(random.below(100)), name(random.name()), expected(model) {
        if (what < 45 || !model.contains(name)) {
            what = 0;
            value = expected[name] = random.package();
        } else if (what < 80) {
            what = 1;
            random.change(expected[name]);
            random.change(expected[name]);
            value = expected[name];
        } else if (what < 98) {
            what = 2 + what % 2;
            expected.erase(name);
        } else {
            what = 4;
            value.size = random.below(40);
            std::erase_if(expected, [&](const auto& item) { return item.second.size > value.size - 20; });
        }
    }
    void operator()(auto&& items) const {
        if (what == 0) items.insert_or_assign(name, value);
        if (what == 1) items.modify(name, [&](Package& one) { one = value; });
        if (what == 2) items.erase(name);
        if (what == 3) static_cast<void>(items.remove(name));
        if (what == 4) items.erase_if([&](const auto& item) { return item.second.size > value.size - 20; });
    }

    unsigned what;
    std::string name;
    Package value;
    Model expected;
};

/// Runs `action`, at times with failing allocations. Returns whether it succeeded.
template <class Action>
bool attempt(dice& random, bool breaks_constraint, Action action) {
    simulator::memory::failing = {.after = random.below(3) == 0 ? static_cast<long>(random.below(60)) : -1,
                                  .for_good = random.below(2) == 0};
    try {
        const simulator::memory::exposure exposed(true);
        action();
    } catch (const std::bad_alloc&) {
        return false;
    } catch (const tenure::error& failure) {
        EXPECT_TRUE(breaks_constraint && failure.code() == tenure::errc::constraint) << failure.what();
        return false;
    }
    EXPECT_FALSE(breaks_constraint);
    return true;
}

void apply(dice& random, auto&& items, Model& model) {
    const edit next(random, model);
    if (attempt(random, has_repeated_path(next.expected), [&] { next(items); })) model = next.expected;
}

Model filled(dice& random, unsigned count) {
    Model model;
    for (unsigned number = 0; number < count; ++number) {
        Package& added = model[random.name()] = random.package();
        added.path += "#" + std::to_string(number);
    }
    return model;
}

unsigned seeds() {
    const char* const asked = std::getenv("TENURE_SEEDS");
    return asked != nullptr ? static_cast<unsigned>(std::stoul(asked)) : 9;
}

/// One leaf, or enough to split and merge them.
unsigned names_for(unsigned seed) { return seed % 3 == 0 ? 400 : 10 + seed % 40; }

TEST(IndexModel, APlainMapAndItsCopies) {
    for (unsigned seed = 0; seed < seeds() && !HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        dice random(seed, names_for(seed));
        Model model = filled(random, names_for(seed));
        Indexed items(model);
        for (int step = 0; step < 200 && !HasFailure(); ++step) {
            apply(random, items, model);
            if (random.below(30) == 0) items = Indexed(items);
            if (random.below(10) == 0) expect_agreement(items, model);
        }
    }
}

// Enough for several branches of leaves, which come and go.
TEST(IndexModel, ALargeIndexThatGrowsAndShrinksAnEntryAtATime) {
    constexpr auto text_of = [](const int& number) {
        return (number % 2 == 0 ? "a long common start " : "") + std::to_string(number);
    };
    tenure::indexed_map<int, int, tenure::unique_index<text_of>> items;
    std::map<std::string, int> expected;
    const auto expect_all = [&](const auto& from) {
        const auto index = from.template by<text_of>();
        EXPECT_TRUE(std::ranges::equal(index | std::views::keys, expected | std::views::values));
        for (const auto& [text, number] : expected)
            ASSERT_TRUE(index.find(text)->first == number && !index.contains(text + '!'));
    };
    std::vector<int> numbers(50'000);
    std::iota(numbers.begin(), numbers.end(), 0);
    std::ranges::shuffle(numbers, std::mt19937(1));
    for (const int number : numbers) items.insert_or_assign(number, expected[text_of(number)] = number);
    expect_all(items);
    expect_all(decltype(items)(items));
    for (const int number : numbers) {
        if (number % 100 == 0) continue;
        items.erase(number);
        expected.erase(text_of(number));
        ASSERT_EQ(items.by<text_of>().size(), expected.size());
    }
    expect_all(items);
}

/// A file whose indexed map lies behind another allocation, its history, and a follower.
class session {
public:
    session(const std::filesystem::path& path, unsigned seed)
        : random_(seed, names_for(seed)),
          states_{filled(random_, names_for(seed))},
          file_(tenure::open<tenure::vector<Indexed>>(path, {.debug_heap = seed % 2 == 0})),
          items_(file_.edit().push_back(states_[0])),
          follower_(tenure::follow<tenure::vector<Indexed>>(path)) {
        file_.keep_history(1000);
    }

    void step() {
        Model model = states_[now_];
        const std::uint64_t revision = file_.revision();
        const unsigned action = random_.below(20);
        if (action < 8) {
            apply(random_, items_, model);
        } else if (action < 12) {
            transact(model, 0);
        } else if (action < 14) {
            modify_ancestor(model);
        } else if (action == 14) {
            move_between_keys(model);
        } else if (bool moved = false;
                   attempt(random_, false, [&] { moved = action < 18 ? file_.undo() : file_.redo(); })) {
            // A step that found no memory in the history has ended it.
            if (moved) action < 18 ? --now_ : ++now_;
        }
        if (action < 15 && file_.revision() != revision) {
            states_.resize(++now_);
            states_.push_back(model);
        }
        if (random_.below(3) == 0) expect_agreement(*items_, states_[now_]);
        if (random_.below(40) == 0) file_.compact();
        if (random_.below(5) != 0) return;
        if (attempt(random_, false, [&] { follower_.refresh(); })) followed_ = states_[now_];
        expect_agreement(follower_->front(), followed_);
    }

private:
    void transact(Model& model, int depth) {
        Model inner = model;
        tenure::transaction open = file_.begin();
        for (unsigned count = random_.below(depth == 0 && random_.below(8) == 0 ? 120 : 6); count != 0; --count) {
            depth < 2 && random_.below(5) == 0 ? transact(inner, depth + 1) : apply(random_, items_, inner);
            if (random_.below(12) == 0) expect_agreement(*items_, inner);
        }
        if (random_.below(3) != 0 && attempt(random_, false, [&] { open.commit(); })) model = inner;
    }

    /// On its way, the file passes through a state with one path twice.
    void modify_ancestor(Model& model) {
        if (model.size() < 2) return;
        Model expected = model;
        const auto &one = expected.begin()->first, &other = expected.rbegin()->first;
        Package &first = expected.begin()->second, &last = expected.rbegin()->second;
        std::swap(first.path, last.path);
        const auto swap_paths = [&](tenure::vector<Indexed>& all) {
            all[0].modify(one, [](Package& parked) { parked.path = "parked"; });
            all[0].insert_or_assign(other, expected[other]);
            all[0].insert_or_assign(one, expected[one]);
        };
        if (attempt(random_, false, [&] { file_.edit().modify(swap_paths); })) model = expected;
    }

    void move_between_keys(Model& model) {
        const std::string from = random_.name(), to = random_.name();
        if (!model.contains(from)) return;
        const auto move = [&] { file_.transact([&] { items_.insert_or_assign(to, items_.remove(from)); }); };
        if (attempt(random_, false, move)) model[to] = model.extract(from).mapped();
    }

    dice random_;
    std::vector<Model> states_;
    std::size_t now_ = 0;
    tenure::file<tenure::vector<Indexed>> file_;
    tenure::guard<Indexed> items_;
    tenure::file<tenure::vector<Indexed>> follower_;
    Model followed_ = states_[0];
};

TEST(IndexModel, AFileItsHistoryAndItsFollower) {
    for (unsigned seed = 0; seed < seeds() && !HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        const support::scratch folder;
        {
            session trial(folder / "packages", seed);
            for (int step = 0; step < 100 && !HasFailure(); ++step) trial.step();
        }
        EXPECT_TRUE(tenure::check(folder / "packages").clean());
    }
}

TEST(IndexModel, AFollowerOfAWriterThatKnowsNoIndexes) {
    for (unsigned seed = 0; seed < seeds() && !HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        const support::scratch folder;
        dice random(seed, names_for(seed));
        auto file = tenure::open<packages::Plain>(folder / "packages");
        Model followed = filled(random, names_for(seed));
        file.edit().set(followed);
        auto follower = tenure::follow<Indexed>(folder / "packages");
        for (int step = 0; step < 150 && !HasFailure(); ++step) {
            const auto one = file.edit()[random.name()], other = file.edit()[random.name()];
            for (const auto& added : {one, other}) {
                if (added->path.empty()) added.path().set("new " + std::to_string(random.below(1'000'000)));
            }
            switch (random.below(6)) {
                case 0: one.depends().set(other.depends().exchange({})); break;
                case 1: one.path().set(other.path().exchange(one->path)); break;
                case 2: one.depends().push_back(random.text(24)).append("and a long tail to it"); break;
                case 3: file.edit().erase_if([&](const auto&) { return random.below(5) == 0; }); break;
                default: one.modify([&](Package& package) { random.change(package); });
            }
            if (random.below(30) == 0) file.compact();
            if (random.below(4) != 0) continue;
            const Model written = *file;
            if (attempt(random, has_repeated_path(written), [&] { follower.refresh(); })) followed = written;
            expect_agreement(*follower, followed);
        }
    }
}

}  // namespace

// Vectors and maps under seeded random edits, savepoints and reopens, beside the standard containers.
#include <gtest/gtest.h>

#include <map>
#include <random>
#include <tenure/check.hpp>
#include <tenure/dynamic_file.hpp>
#include <tenure/transaction.hpp>

#include "dynamic/samples.hpp"
#include "support/scratch.hpp"

namespace {

using namespace tenure;

struct model {
    std::vector<std::string> list;
    std::map<std::string, std::string> table;
};

class random_editor {
public:
    random_editor(const std::filesystem::path& path, unsigned seed)
        : path_(path), random_(seed), keys_(seed % 2 == 0 ? 12 : 60), file_(open()) {}

    void step() {
        const std::size_t choice = below(100);
        if (choice < 6) {
            savepoints_.emplace_back(file_.begin(), model_);
        } else if (choice < 14 && !savepoints_.empty()) {
            end_savepoint(choice < 10);
        } else if (choice == 14 && savepoints_.empty()) {
            file_.close();
            EXPECT_TRUE(check(path_).clean());
            file_ = open();
        } else {
            choice < 40 ? edit_list(file_.edit()[0]) : edit_table(file_.edit()[1]);
        }
        compare((*file_)[0], (*file_)[1]);
    }

    void finish() {
        while (!savepoints_.empty()) end_savepoint(true);
        file_.edit().clear();
        EXPECT_EQ(file_.census().allocations, 1U);
    }

private:
    dynamic_file open() {
        schema_builder types;
        const type_id text = types.add(kind::string);
        const type_id root =
            types.add(kind::tuple, {types.add(kind::vector, {text}), types.add(kind::map, {text, text})});
        return dynamic_file::open(path_, types.finish(root), {.debug_heap = keys_ == 60});
    }

    std::size_t below(std::size_t limit) { return random_() % limit; }
    static std::string text(std::size_t number) {
        return number % 2 == 0 ? std::to_string(number) : support::long_text(static_cast<int>(number));
    }

    void end_savepoint(bool keep) {
        auto& [open, before] = savepoints_.back();
        keep ? open.commit() : open.rollback();
        if (!keep) model_ = before;
        savepoints_.pop_back();
    }

    void edit_list(const cursor& list) {
        std::vector<std::string>& expected = model_.list;
        const std::size_t index = below(expected.size() + 1), count = below(expected.size() - index + 1);
        const auto at = expected.begin() + static_cast<std::ptrdiff_t>(index);
        if (const std::size_t choice = below(10); choice == 0) {
            list.erase(index, count);
            expected.erase(at, at + static_cast<std::ptrdiff_t>(count));
        } else if (choice == 1) {
            list.resize(index + 2);
            expected.resize(index + 2);
        } else {
            list.insert(index).set_string(*expected.insert(at, text(below(1000))));
        }
    }

    void edit_table(const cursor& table) {
        const std::string key = text(below(keys_));
        if (const std::size_t choice = below(100); choice == 0) {
            table.clear();
            model_.table.clear();
        } else if (choice < 45) {
            EXPECT_EQ(table.erase_key(key), model_.table.erase(key) == 1);
        } else {
            table.insert_key(key).set_string(model_.table[key] = text(below(1000)));
        }
    }

    void compare(const view& list, const view& table) {
        std::vector<std::string> elements;
        for (std::size_t index = 0; index < list.size(); ++index) elements.emplace_back(list[index].as_string());
        ASSERT_EQ(elements, model_.list);
        ASSERT_EQ(table.size(), model_.table.size());
        ASSERT_EQ(table.entries().size(), model_.table.size());
        ASSERT_EQ(table.allocated_bytes() == 0, model_.table.empty());
        for (int lookup = 0; lookup < 8; ++lookup) {
            const std::string key = text(below(keys_));
            const std::optional<view> found = table.find(key);
            ASSERT_EQ(found.has_value(), model_.table.contains(key));
            ASSERT_TRUE(!found || found->as_string() == model_.table[key]);
        }
    }

    std::filesystem::path path_;
    std::mt19937 random_;
    std::size_t keys_;
    dynamic_file file_;
    model model_;
    std::vector<std::pair<transaction, model>> savepoints_;
};

TEST(DynamicContainers, AgreeWithTheStandardOnes) {
    for (unsigned seed = 0; seed < 10 && !HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        const support::scratch folder;
        random_editor editor(folder / "edits", seed);
        for (int step = 0; step < 1500 && !HasFailure(); ++step) editor.step();
        editor.finish();
    }
}

}  // namespace

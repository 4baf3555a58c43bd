#include <gtest/gtest.h>
#include <tenure.h>

#include <cmath>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "support/scratch.hpp"

namespace {

using strings = std::vector<std::string>;

constexpr const char* device_schema = R"({"root": {"kind": "record", "name": "Device", "fields": [
    {"name": "level", "type": "uint8"},
    {"name": "serial", "type": "uint64"},
    {"name": "gain", "type": {"kind": "optional", "of": "float"}},
    {"name": "mac", "type": {"kind": "array", "of": "uint8", "length": 3}},
    {"name": "firmware", "type": {"kind": "on_disk", "of": {"kind": "vector", "of": "uint8"}}},
    {"name": "log", "type": {"kind": "disk_map", "key": "int32", "of": "string"}}]}})";

struct closer {
    void operator()(tenure_file* file) const { EXPECT_EQ(tenure_close(file), TENURE_OK) << tenure_message(); }
};
using handle = std::unique_ptr<tenure_file, closer>;

handle open(const char* path, const char* initial, const char* schema = nullptr, std::uint32_t flags = 0) {
    tenure_options options = TENURE_OPTIONS_INIT;
    options.initial_json = initial;
    options.schema_json = schema;
    options.flags = flags;
    tenure_file* file = nullptr;
    EXPECT_EQ(tenure_open(path, &options, &file), TENURE_OK) << tenure_message();
    return handle(file);
}

std::string json_at(const handle& file, const char* pointer) {
    char* json = nullptr;
    if (tenure_get_json(file.get(), pointer, &json) != TENURE_OK) return tenure_message();
    std::string copy = json;
    tenure_free(json);
    return copy;
}

std::string bytes_at(const handle& file, const char* pointer) {
    char* bytes = nullptr;
    std::size_t size = 0;
    if (tenure_get_bytes(file.get(), pointer, &bytes, &size) != TENURE_OK) return tenure_message();
    EXPECT_EQ(bytes[size], '\0');
    std::string copy(bytes, size);
    tenure_free(bytes);
    return copy;
}

template <class Visit>
tenure_status each_entry(const handle& file, const char* pointer, Visit visit) {
    tenure_iterator* iterator = nullptr;
    tenure_status status = tenure_iterate(file.get(), pointer, &iterator);
    for (tenure_entry entry; status == TENURE_OK && (status = tenure_next(iterator, &entry)) == TENURE_OK;)
        visit(entry);
    tenure_end_iteration(iterator);
    return status;
}

strings pointers_under(const handle& file, const char* pointer) {
    strings all;
    EXPECT_EQ(each_entry(file, pointer, [&](const tenure_entry& entry) { all.emplace_back(entry.pointer); }),
              TENURE_END);
    return all;
}

bool message_has(const char* part) { return std::string(tenure_message()).find(part) != std::string::npos; }

TEST(C, EditsSurviveReopeningAndTheInitialValueIsUsedOnce) {
    const support::scratch folder;
    const std::string path = (folder / "file").string();
    {
        const handle file = open(path.c_str(), R"({"list": [1]})");
        EXPECT_EQ(tenure_set_int64(file.get(), "/list/-", INT64_MIN), TENURE_OK);
        EXPECT_EQ(tenure_set_uint64(file.get(), "/big", UINT64_MAX), TENURE_OK);
        EXPECT_EQ(tenure_set_double(file.get(), "/half", 0.5), TENURE_OK);
        EXPECT_EQ(tenure_set_bool(file.get(), "/a~1b", true), TENURE_OK);
        EXPECT_EQ(tenure_set_bytes(file.get(), "/text", "a\0b", 3), TENURE_OK);
        EXPECT_EQ(tenure_remove(file.get(), "/list/0"), TENURE_OK);
        EXPECT_EQ(tenure_patch(file.get(), R"([{"op": "copy", "from": "/half", "path": "/list/0"}])"), TENURE_OK);
        EXPECT_EQ(tenure_backup(file.get(), (folder / "copy").string().c_str()), TENURE_OK);
        EXPECT_EQ(tenure_compact(file.get()), TENURE_OK);
        EXPECT_EQ(tenure_sync(file.get()), TENURE_OK);
    }
    for (const std::string& one : {path, (folder / "copy").string()}) {
        EXPECT_EQ(
            json_at(open(one.c_str(), "[]"), ""),
            R"({"list":[0.5,-9223372036854775808],"big":18446744073709551615,"half":0.5,"a/b":true,"text":"a\u0000b"})");
        EXPECT_EQ(tenure_check(one.c_str()), TENURE_OK);
    }
}

TEST(C, PlainValuesAreReadFromAGoldenFile) {
    const handle file = open(GOLDEN "/1.0-closed.tenure", nullptr, nullptr, TENURE_OPEN_READ_ONLY);
    std::int64_t whole = 0;
    std::uint64_t natural = 0;
    double real = 0;
    bool truth = false;
    EXPECT_EQ(tenure_get_int64(file.get(), "/values/scalars/colour", &whole), TENURE_OK);
    EXPECT_EQ(whole, -300);
    EXPECT_EQ(tenure_get_int64(file.get(), "/values/scalars/moment", &whole), TENURE_OK);
    EXPECT_EQ(whole, 1'234'567'890'123);
    EXPECT_EQ(tenure_get_uint64(file.get(), "/values/integers/2", &natural), TENURE_OK);
    EXPECT_EQ(natural, UINT64_MAX);
    EXPECT_EQ(tenure_get_int64(file.get(), "/values/integers/2", &whole), TENURE_OUT_OF_RANGE);
    EXPECT_EQ(whole, 0);
    EXPECT_EQ(tenure_get_double(file.get(), "/chain/next/number", &real), TENURE_OK);
    EXPECT_EQ(real, 2);
    EXPECT_EQ(tenure_get_bool(file.get(), "/values/document/z/1", &truth), TENURE_OK);
    EXPECT_TRUE(truth);
    EXPECT_EQ(bytes_at(file, "/values/texts/1"), std::string("a\0\xff", 3));
    EXPECT_EQ(tenure_get_bool(file.get(), "/values/texts/1", &truth), TENURE_SCHEMA_MISMATCH);
    EXPECT_TRUE(message_has("1.0-closed.tenure: at \"/values/texts/1\": expected a bool, found string"))
        << tenure_message();
    EXPECT_EQ(tenure_set_bool(file.get(), "/values/scalars/flag", false), TENURE_READ_ONLY);

    using description = std::pair<tenure_type, std::size_t>;
    const auto describe = [&](const char* pointer) {
        description found;
        EXPECT_EQ(tenure_describe(file.get(), pointer, &found.first, &found.second), TENURE_OK);
        return found;
    };
    EXPECT_EQ(describe("/values/numbers"), description(TENURE_ARRAY, 17'000));
    EXPECT_EQ(describe("/values/optionals/0"), description(TENURE_NULL, 0));
    EXPECT_EQ(describe("/values/optionals/1"), description(TENURE_STRING, 37));
    EXPECT_EQ(describe("/styles/0"), description(TENURE_OBJECT, 2));
    EXPECT_EQ(describe("/values/document/z/4"), description(TENURE_DOUBLE, 0));
    EXPECT_EQ(pointers_under(file, "/values/by_pair"),
              (strings{R"(/values/by_pair/["a",-70000])", R"(/values/by_pair/["a",1])", R"(/values/by_pair/["b",0])"}));
    EXPECT_EQ(pointers_under(file, "/values/choices/1"), strings{"/values/choices/1/string"});
    EXPECT_EQ(pointers_under(file, "/chain"), (strings{"/chain/number", "/chain/next"}));
}

TEST(C, TypedPlacesTakeOnlyWhatFits) {
    const handle file = open(nullptr, nullptr, device_schema);
    EXPECT_EQ(tenure_set_int64(file.get(), "/level", 256), TENURE_SCHEMA_MISMATCH);
    EXPECT_EQ(tenure_set_bytes(file.get(), "/level", "x", 1), TENURE_SCHEMA_MISMATCH);
    EXPECT_EQ(tenure_set_bytes(file.get(), "/mac", "ab", 2), TENURE_SCHEMA_MISMATCH);
    EXPECT_EQ(tenure_set_int64(file.get(), "/missing", 1), TENURE_NOT_FOUND);
    EXPECT_EQ(tenure_set_int64(file.get(), "level", 1), TENURE_MALFORMED);
    EXPECT_EQ(tenure_set_json(file.get(), "/level", "{"), TENURE_MALFORMED);
    EXPECT_EQ(json_at(file, ""), R"({"level":0,"serial":0,"gain":null,"mac":[0,0,0],"firmware":[],"log":{}})");

    const std::string firmware(100'000, '\xfe');
    EXPECT_EQ(tenure_set_bytes(file.get(), "/mac", "\x01\x00\xff", 3), TENURE_OK);
    EXPECT_EQ(tenure_set_bytes(file.get(), "/firmware", firmware.data(), firmware.size()), TENURE_OK);
    EXPECT_EQ(tenure_set_bytes(file.get(), "/log/-5", nullptr, 0), TENURE_OK);
    EXPECT_EQ(tenure_set_double(file.get(), "/gain", NAN), TENURE_OK);
    EXPECT_EQ(json_at(file, "/mac"), "[1,0,255]");
    EXPECT_EQ(json_at(file, "/log"), R"({"-5":""})");
    EXPECT_EQ(json_at(file, "/gain"), R"("NaN")");
    EXPECT_EQ(bytes_at(file, "/firmware"), firmware);

    char* schema = nullptr;
    ASSERT_EQ(tenure_get_schema(file.get(), &schema), TENURE_OK);
    EXPECT_EQ(json_at(open(nullptr, nullptr, schema), "/mac"), "[0,0,0]");
    tenure_free(schema);
}

TEST(C, TransactionsNestAndAreOneStep) {
    const handle file = open(nullptr, "[]");
    bool had_step = false;
    EXPECT_EQ(tenure_keep_history(file.get(), 10), TENURE_OK);
    EXPECT_EQ(tenure_commit(file.get()), TENURE_MISUSE);
    EXPECT_EQ(tenure_begin(file.get(), "Both", 0), TENURE_OK);
    EXPECT_EQ(tenure_set_int64(file.get(), "/-", 1), TENURE_OK);
    EXPECT_EQ(tenure_begin(file.get(), nullptr, 0), TENURE_OK);
    EXPECT_EQ(tenure_set_int64(file.get(), "/-", 2), TENURE_OK);
    EXPECT_EQ(tenure_rollback(file.get()), TENURE_OK);
    EXPECT_EQ(tenure_patch(file.get(),
                           R"([{"op": "add", "path": "/-", "value": 9}, {"op": "test", "path": "/0", "value": 5}])"),
              TENURE_TEST_FAILED);
    EXPECT_EQ(tenure_set_int64(file.get(), "/-", 3), TENURE_OK);
    EXPECT_EQ(tenure_undo(file.get(), nullptr), TENURE_IN_TRANSACTION);
    std::thread([&] { EXPECT_EQ(tenure_commit(file.get()), TENURE_MISUSE); }).join();
    EXPECT_EQ(tenure_commit(file.get()), TENURE_OK);
    EXPECT_EQ(json_at(file, ""), "[1,3]");
    EXPECT_TRUE(tenure_undo(file.get(), &had_step) == TENURE_OK && had_step);
    EXPECT_EQ(json_at(file, ""), "[]");
    EXPECT_TRUE(tenure_undo(file.get(), &had_step) == TENURE_OK && !had_step);
    EXPECT_TRUE(tenure_redo(file.get(), &had_step) == TENURE_OK && had_step);
    EXPECT_EQ(json_at(file, ""), "[1,3]");
}

TEST(C, ClosingRollsBackAndTransactionsOfTwoFilesEndInEitherOrder) {
    const support::scratch folder;
    const std::string path = (folder / "file").string();
    handle first = open(path.c_str(), "1");
    const handle second = open(nullptr, "1");
    for (const auto* file : {first.get(), second.get()}) {
        EXPECT_EQ(tenure_begin(const_cast<tenure_file*>(file), nullptr, 0), TENURE_OK);
        EXPECT_EQ(tenure_set_int64(const_cast<tenure_file*>(file), "", 2), TENURE_OK);
    }
    first.reset();
    EXPECT_EQ(tenure_commit(second.get()), TENURE_OK);
    EXPECT_EQ(json_at(second, ""), "2");
    EXPECT_EQ(json_at(open(path.c_str(), nullptr), ""), "1");
}

TEST(C, ThreadsAndWritersThatTakeTurnsLoseNoUpdate) {
    const support::scratch folder;
    const std::string path = (folder / "file").string();
    const handle files[] = {open(path.c_str(), "0", nullptr, TENURE_OPEN_TAKE_TURNS),
                            open(path.c_str(), "0", nullptr, TENURE_OPEN_TAKE_TURNS)};
    std::vector<std::jthread> threads;
    threads.reserve(4);
    for (int thread = 0; thread < 4; ++thread) {
        threads.emplace_back([file = files[thread % 2].get()] {
            for (int round = 0; round < 200; ++round) {
                std::int64_t count = 0;
                EXPECT_TRUE(tenure_begin(file, nullptr, 0) == TENURE_OK &&
                            tenure_get_int64(file, "", &count) == TENURE_OK &&
                            tenure_set_int64(file, "", count + 1) == TENURE_OK && tenure_commit(file) == TENURE_OK)
                    << tenure_message();
            }
        });
    }
    threads.clear();
    for (const handle& file : files) EXPECT_EQ(json_at(file, ""), "800");
}

TEST(C, AFollowersCallbackMayReadButNotEditOrClose) {
    const support::scratch folder;
    const std::string path = (folder / "file").string();
    const handle writer = open(path.c_str(), R"({"a": 1, "b": [2]})");
    struct seen {
        handle follower;
        strings values{};
    } state{open(path.c_str(), nullptr, nullptr, TENURE_OPEN_FOLLOW)};
    const tenure_callback note = [](void* context, const char* const* pointers, std::size_t count) {
        seen& self = *static_cast<seen*>(context);
        for (std::size_t at = 0; at < count; ++at)
            self.values.push_back(pointers[at] + json_at(self.follower, pointers[at]));
        EXPECT_EQ(tenure_close(self.follower.get()), TENURE_IN_TRANSACTION);
        EXPECT_EQ(tenure_set_int64(self.follower.get(), "/a", 0), TENURE_IN_TRANSACTION);
    };
    tenure_subscription* subscription = nullptr;
    ASSERT_EQ(tenure_subscribe(state.follower.get(), note, &state, &subscription), TENURE_OK);
    bool answer = true;
    EXPECT_TRUE(tenure_wait(state.follower.get(), 0, &answer) == TENURE_OK && !answer);
    EXPECT_EQ(tenure_set_int64(writer.get(), "/a", 5), TENURE_OK);
    EXPECT_EQ(tenure_set_int64(writer.get(), "/b/-", 6), TENURE_OK);
    EXPECT_TRUE(tenure_wait(state.follower.get(), 5000, &answer) == TENURE_OK && answer);
    EXPECT_TRUE(tenure_refresh(state.follower.get(), &answer) == TENURE_OK && answer);
    EXPECT_EQ(state.values, (strings{"/a5", "/b[2,6]"}));
    state.follower.reset();
    tenure_unsubscribe(subscription);
}

TEST(C, AnIteratorSurvivesEditsAndTheFile) {
    handle file = open(nullptr, R"({"a": 1, "b/": 2, "c\u0000": 3, "d": 4})");
    strings keys;
    const auto remove = [&](const tenure_entry& entry) {
        keys.emplace_back(entry.key, entry.key_size);
        EXPECT_EQ(tenure_remove(file.get(), entry.pointer), entry.pointer != nullptr ? TENURE_OK : TENURE_MISUSE);
    };
    EXPECT_EQ(each_entry(file, "", remove), TENURE_END);
    EXPECT_EQ(keys, (strings{"a", "b/", std::string("c\0", 2), "d"}));

    EXPECT_EQ(tenure_set_json(file.get(), "", R"({"a": 1, "b": 2})"), TENURE_OK);
    EXPECT_EQ(each_entry(file, "", [&](const tenure_entry&) { tenure_remove(file.get(), "/b"); }), TENURE_STALE);
    EXPECT_EQ(each_entry(file, "/a", [](const tenure_entry&) {}), TENURE_SCHEMA_MISMATCH);
    EXPECT_EQ(tenure_set_json(file.get(), "", "[1, 2]"), TENURE_OK);
    EXPECT_EQ(each_entry(file, "", [&](const tenure_entry&) { tenure_set_int64(file.get(), "", 1); }), TENURE_STALE);
    EXPECT_EQ(tenure_set_json(file.get(), "", "[1, 2]"), TENURE_OK);
    EXPECT_EQ(each_entry(file, "", [&](const tenure_entry&) { file.reset(); }), TENURE_CLOSED);

    file = open(GOLDEN "/1.1-disk.tenure", nullptr, nullptr, TENURE_OPEN_READ_ONLY);
    const strings shelves = pointers_under(file, "/shelves");
    ASSERT_EQ(shelves.size(), 299U);
    EXPECT_EQ(shelves.back(), "/shelves/299");
}

TEST(C, OpeningNamesWhatIsWrong) {
    const support::scratch folder;
    const std::string path = (folder / "file").string();
    tenure_file* file = nullptr;
    tenure_options options = TENURE_OPTIONS_INIT;
    options.initial_json = "{]";
    EXPECT_EQ(tenure_open(path.c_str(), &options, &file), TENURE_MALFORMED);
    options = TENURE_OPTIONS_INIT;
    options.flags = TENURE_OPEN_EXISTING;
    EXPECT_EQ(tenure_open(path.c_str(), &options, &file), TENURE_IO);
    EXPECT_TRUE(message_has("No such file"));
    options.flags = 1U << 30;
    EXPECT_EQ(tenure_open(path.c_str(), &options, &file), TENURE_MISUSE);
    options = {};
    EXPECT_EQ(tenure_open(path.c_str(), &options, &file), TENURE_MISUSE);
    EXPECT_EQ(tenure_open(path.c_str(), nullptr, nullptr), TENURE_MISUSE);
    EXPECT_EQ(tenure_sync(nullptr), TENURE_MISUSE);
    EXPECT_FALSE(std::filesystem::exists(path));

    const handle writer = open(path.c_str(), nullptr);
    EXPECT_EQ(tenure_open(path.c_str(), nullptr, &file), TENURE_LOCKED);
    EXPECT_EQ(file, nullptr);
    support::write_file(folder / "text", std::string(10'000, 'x'));
    EXPECT_EQ(tenure_open((folder / "text").string().c_str(), nullptr, &file), TENURE_NOT_A_TENURE_FILE);

    std::string bytes = support::read_file(GOLDEN "/1.0-closed.tenure");
    bytes[bytes.size() / 2] ^= 1;
    support::write_file(folder / "damaged", bytes);
    EXPECT_EQ(tenure_check((folder / "damaged").string().c_str()), TENURE_CORRUPT);
}

TEST(c, encrypted_files_take_their_own_key_alone) {
    const support::scratch folder;
    const std::string path = (folder / "f").string(), bytes(32, 'k');
    tenure_key *key = nullptr, *other = nullptr;
    EXPECT_EQ(tenure_key_from_bytes(bytes.data(), 31, &key), TENURE_MISUSE);
    EXPECT_EQ(tenure_key_from_passphrase("", &key), TENURE_MISUSE);
    ASSERT_EQ(tenure_key_from_bytes(bytes.data(), bytes.size(), &key), TENURE_OK);
    ASSERT_EQ(tenure_key_from_passphrase("sesame", &other), TENURE_OK);
    tenure_options options = TENURE_OPTIONS_INIT;
    options.initial_json = R"(["a marker that is long"])";
    options.key = key;
    tenure_file* file = nullptr;
    ASSERT_EQ(tenure_open(path.c_str(), &options, &file), TENURE_OK);
    EXPECT_EQ(tenure_change_key(file, other), TENURE_OK);
    EXPECT_EQ(tenure_close(file), TENURE_OK);
    EXPECT_EQ(support::read_file(path).find("marker"), std::string::npos);
    EXPECT_EQ(tenure_open(path.c_str(), &options, &file), TENURE_WRONG_KEY);
    EXPECT_EQ(tenure_open(path.c_str(), nullptr, &file), TENURE_WRONG_KEY);
    EXPECT_EQ(tenure_check(path.c_str()), TENURE_OK);
    EXPECT_EQ(tenure_check_with_key(path.c_str(), key), TENURE_WRONG_KEY);
    EXPECT_EQ(tenure_rekey(path.c_str(), other, path.c_str(), nullptr), TENURE_OK);
    tenure_free_key(key);
    tenure_free_key(other);
    EXPECT_EQ(json_at(open(path.c_str(), nullptr), ""), options.initial_json);
}

}  // namespace

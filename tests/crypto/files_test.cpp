// Every feature on an encrypted file.
#include <gtest/gtest.h>

#include <numeric>
#include <tenure/convert.hpp>
#include <tenure/document.hpp>

#include "crypto/keys.hpp"
#include "disk/mail.hpp"
#include "golden/disk_specimen.hpp"
#include "golden/specimen.hpp"
#include "simulator/disk.hpp"

namespace files_test {
namespace {

namespace fs = std::filesystem;
using namespace mail;
using support::read_file;
using support::write_file;
using Lines = tenure::vector<tenure::string>;

class encrypted_file : public in_folder {
protected:
    tenure::file<Mail> filled() {
        auto file = tenure::open<Mail>(path, {.key = &key});
        add_messages(file, 0, 2000);
        file.edit().wallpaper().set(tenure::string(long_text(-1)));
        file.edit().unread().set(7);
        return file;
    }

    static void expect_filled(const Mail& all) {
        int next = 0;
        for (const auto& [id, message] : all.messages) ASSERT_EQ(message.body, long_text(next++));
        EXPECT_EQ(next, 2000);
        EXPECT_EQ(all.wallpaper.load(), long_text(-1));
    }

    void expect_nothing_in_the_clear() const {
        for (const auto& entry : fs::directory_iterator(folder.folder())) {
            const std::string bytes = read_file(entry.path());
            for (const char* marker : {"too long to sit", "wallpaper", "Message"})
                EXPECT_EQ(bytes.find(marker), std::string::npos) << entry.path() << " has " << marker;
        }
    }

    static std::string refusal(const fs::path& of, const tenure::key* given) {
        const std::string before = read_file(of);
        try {
            static_cast<void>(tenure::open<Mail>(of, {.key = given}));
        } catch (const tenure::error& failure) {
            EXPECT_TRUE(read_file(of) == before);
            return failure.code() == errc::wrong_key ? std::string(failure.cause()) : failure.what();
        }
        return "none";
    }

    tenure::key key = numbered_key(1), other = numbered_key(2);
};

TEST_F(encrypted_file, opens_with_its_own_key_alone) {
    filled().close();
    expect_nothing_in_the_clear();
    EXPECT_TRUE(tenure::is_encrypted(path));
    const auto same = numbered_key(1), passphrase = tenure::key::from_passphrase("one");
    expect_filled(*tenure::open<Mail>(path, {.key = &same}));
    EXPECT_EQ(refusal(path, nullptr), "the file is encrypted, and no key was given");
    EXPECT_EQ(refusal(path, &other), "the key is wrong");
    EXPECT_EQ(refusal(path, &passphrase), "the file takes a key of 32 bytes, and a passphrase was given");

    auto plain = tenure::open<Mail>(folder / "plain");
    EXPECT_EQ(failure_of([&] { plain.change_key(key); }), errc::wrong_key);
    plain.close();
    EXPECT_FALSE(tenure::is_encrypted(folder / "plain"));
    EXPECT_EQ(refusal(folder / "plain", &key), "a key was given, but the file is not encrypted");

    EXPECT_THROW(static_cast<void>(tenure::key::from_bytes(std::vector<std::byte>(31))), std::invalid_argument);
    EXPECT_THROW(static_cast<void>(tenure::key::from_passphrase("")), std::invalid_argument);
}

TEST_F(encrypted_file, one_whose_creation_was_cut_short_is_empty_and_one_that_was_cut_is_not) {
    for (const std::size_t size : {96, 248}) {
        write_file(path, std::string(size, '\0'));
        EXPECT_EQ(refusal(path, &key), "none");
        write_file(path, read_file(path).substr(0, size - 1));
        EXPECT_NE(refusal(path, &key).find("damaged or cut off"), std::string::npos);
    }
}

TEST_F(encrypted_file, a_passphrase_opens_a_file_of_another_effort) {
    key = tenure::key::from_passphrase("one", tenure::key::effort::interactive);
    tenure::open<Mail>(path, {.key = &key}).close();
    EXPECT_EQ(read_file(path).substr(104, 16), std::string("\2\0\0\0\2\0\0\0\0\0\1\0\0\0\0\0", 16));
    const auto same = tenure::key::from_passphrase("one"), wrong = tenure::key::from_passphrase("one ");
    EXPECT_EQ(refusal(path, &same), "none");
    EXPECT_EQ(refusal(path, &wrong), "the passphrase is wrong");
    EXPECT_EQ(refusal(path, &other), "the file takes a passphrase, and a key of 32 bytes was given");
}

TEST_F(encrypted_file, the_key_is_needed_only_during_the_call_and_let_go_of_at_closing) {
    auto given = std::make_unique<tenure::key>(numbered_key(1));
    const std::weak_ptr<const void> secret = tenure::detail::key_access::source_of(given.get());
    auto file = tenure::open<Mail>(path, {.take_turns = true, .key = given.get()});
    auto follower = tenure::follow<Mail>(path, {.key = given.get()});
    given.reset();
    file.write([](auto top) { top.wallpaper().set(tenure::string(long_text(1))); });
    file.backup(folder / "copy");
    EXPECT_EQ(refusal(folder / "copy", &key), "none");
    file.close();
    EXPECT_FALSE(secret.expired());
    follower.close();
    EXPECT_TRUE(secret.expired());
}

TEST_F(encrypted_file, change_key_leaves_no_trace_of_the_old_one_and_others_go_on) {
    auto file = filled();
    auto follower = tenure::follow<Mail>(path, {.key = &key});
    const std::string wrapped = read_file(path).substr(160, 48);
    file.transact([&] { EXPECT_EQ(failure_of([&] { file.change_key(other); }), errc::in_transaction); });
    EXPECT_EQ(failure_of([&] { follower.change_key(other); }), errc::read_only);
    file.change_key(other);
    EXPECT_EQ(read_file(path).find(wrapped), std::string::npos);
    file.edit().unread().set(8);
    file.compact();
    EXPECT_TRUE(follower.refresh());
    EXPECT_EQ(follower->unread, 8);
    file.backup(folder / "copy");
    file.close();
    for (const fs::path& one : {path, folder / "copy"}) {
        EXPECT_EQ(refusal(one, &key), "the key is wrong");
        expect_filled(*tenure::open<Mail>(one, {.key = &other}));
    }
}

TEST_F(encrypted_file, a_writer_that_takes_turns_keeps_the_key_that_another_has_set) {
    auto one = tenure::open<Mail>(path, {.take_turns = true, .key = &key});
    auto two = tenure::open<Mail>(path, {.take_turns = true, .key = &key});
    two.write([](auto top) { top.unread() += 1; });
    one.change_key(other);
    two.write([](auto top) { top.unread() += 1; });
    two.close();
    one.close();
    EXPECT_EQ(refusal(path, &key), "the key is wrong");
    EXPECT_EQ(tenure::open<Mail>(path, {.key = &other})->unread, 2);
}

TEST_F(encrypted_file, a_backup_has_a_file_key_of_its_own) {
    filled().backup(folder / "copy");
    tenure::open<Mail>(path, {.read_only = true, .key = &key}).backup(folder / "from memory");
    for (const char* name : {"copy", "from memory"}) {
        expect_filled(*tenure::open<Mail>(folder / name, {.key = &key}));
        const auto cipher_of = [&](const fs::path& file) {
            tenure::detail::wrapped_key wrapped{};
            read_file(file).copy(reinterpret_cast<char*>(wrapped.data()), wrapped.size(), 104);
            return tenure::detail::key_access::source_of(&key)->unwrap(wrapped, "");
        };
        EXPECT_NE(cipher_of(path)->sign({}), cipher_of(folder / name)->sign({}));
    }
    expect_nothing_in_the_clear();
}

TEST_F(encrypted_file, equal_values_on_disk_are_equal_and_count_the_same) {
    auto file = filled();
    auto plain = tenure::open_in_memory<Mail>();
    add_messages(plain, 0, 2000);
    plain.edit().wallpaper().set(tenure::string(long_text(-1)));
    EXPECT_EQ(file.census(), plain.census());
    file.backup(folder / "copy");
    const auto copy = tenure::open<Mail>(folder / "copy", {.read_only = true, .key = &key});
    EXPECT_TRUE(copy->wallpaper == file->wallpaper && copy->wallpaper == plain->wallpaper);
    EXPECT_TRUE(copy->messages == file->messages);
    EXPECT_FALSE(copy->wallpaper == tenure::on_disk<tenure::string>(tenure::string(long_text(-2))));
}

TEST_F(encrypted_file, a_follower_outlives_its_replacement_and_notices_only_what_differs) {
    SKIP_WHERE_NO_OPEN_FILE_IS_REPLACED();
    auto file = filled();
    file.backup(folder / "copy");
    file.close();
    auto follower = tenure::follow<Mail>(path, {.key = &key});
    std::vector<std::string> changed;
    const auto told = follower.on_change([&](const tenure::changes& commit) { changed = commit.paths(); });
    tenure::open<Mail>(folder / "copy", {.key = &key}).edit().unread().set(9);
    fs::rename(folder / "copy", path);
    EXPECT_TRUE(follower.refresh());
    EXPECT_EQ(changed, std::vector<std::string>{"/unread"});
    expect_filled(*follower);

    tenure::rekey(path, path, &other, {.key = &key});
    EXPECT_EQ(failure_of([&] { follower.refresh(); }), errc::wrong_key);
    expect_filled(*follower);
}

TEST_F(encrypted_file, rekey_converts_in_every_direction_and_not_beside_a_writer) {
    auto file = filled();
    EXPECT_EQ(failure_of([&] { tenure::rekey(path, path, &other, {.key = &key}); }), errc::locked);
    tenure::rekey(path, folder / "plain", nullptr, {.key = &key});
    file.close();
    expect_filled(*tenure::open<Mail>(folder / "plain"));
    fs::permissions(folder / "plain", fs::perms::owner_read | fs::perms::owner_write);
    tenure::rekey(folder / "plain", folder / "plain", &other);
#ifndef _WIN32
    EXPECT_EQ(fs::status(folder / "plain").permissions(), fs::perms::owner_read | fs::perms::owner_write);
#endif
    expect_filled(*tenure::open<Mail>(folder / "plain", {.key = &other}));
    EXPECT_EQ(failure_of([&] { tenure::rekey(path, path, nullptr, {.key = &other}); }), errc::wrong_key);
    EXPECT_EQ(failure_of([&] { tenure::rekey(path, path, &other); }), errc::wrong_key);
    EXPECT_EQ(std::distance(fs::directory_iterator(folder.folder()), {}), 2);
    expect_nothing_in_the_clear();
}

TEST_F(encrypted_file, check_without_the_key_finds_damage_to_all_that_is_in_use_and_to_nothing_else) {
    auto file = filled();
    file.edit().messages().erase_between(500, 1500);
    file.edit().wallpaper().set(tenure::string(std::string(20'000, 'w')));
    file.close();
    const tenure::check_report intact = tenure::check(path);
    EXPECT_TRUE(intact.clean() && intact.checksums_only);
    EXPECT_FALSE(tenure::check(path, {.key = &key}).checksums_only);
    EXPECT_EQ(failure_of([&] { static_cast<void>(tenure::check(path, {.key = &other})); }), errc::wrong_key);

    const std::string bytes = read_file(path);
    std::map<bool, int> verdicts;
    for (std::size_t at = 8192 + 60; at < bytes.size(); at += 4096) {
        std::string damaged = bytes;
        damaged[at] ^= 1;
        write_file(path, damaged);
        const bool is_clean = tenure::check(path, {.key = &key}).clean();
        EXPECT_EQ(tenure::check(path).clean(), is_clean) << at;
        ++verdicts[is_clean];
    }
    EXPECT_GT(std::min(verdicts[true], verdicts[false]), 5);
}

TEST_F(encrypted_file, salvage_reads_past_damage_to_the_log_and_to_both_headers) {
    auto file = tenure::open<Lines>(path, {.key = &key});
    for (int line = 0; line < 1000; ++line) file.edit().push_back(long_text(line));
    file.close();
    std::string bytes = read_file(path);
    bytes.replace(bytes.size() / 3, 300, 300, 'x');
    bytes[30] ^= 1;
    bytes.replace(4096, 4096, 4096, 'x');
    write_file(path, bytes);
    EXPECT_EQ(failure_of([&] { tenure::salvage(path, folder / "saved"); }), errc::wrong_key);
    EXPECT_EQ(failure_of([&] { tenure::salvage(path, folder / "saved", {.key = &other}); }), errc::wrong_key);
    tenure::salvage(path, folder / "saved", {.key = &key});
    const auto saved = tenure::open<Lines>(folder / "saved", {.key = &key});
    const auto is_whole = [](const tenure::string& line) { return line.starts_with("a text too long"); };
    EXPECT_GE(std::ranges::count_if(*saved, is_whole), 994);
    EXPECT_EQ(saved->back(), long_text(999));
    expect_nothing_in_the_clear();
}

struct Older {
    std::int16_t unread = 0;
    tenure::map<int, Message> messages{};
    tenure::string wallpaper{};
};
TENURE_RECORD(Older, unread, messages, wallpaper)

struct Model {
    int unread = 0;
    std::unordered_map<int, Message> messages;
    std::string wallpaper;
};
TENURE_RECORD(Model, unread, messages, wallpaper)

TEST_F(encrypted_file, upgrades_conversions_and_documents_stay_encrypted) {
    tenure::open<Older>(path, {.key = &key}).edit().set({3, {{1, {long_text(1)}}}, long_text(2)});
    auto document = tenure::open_document<Model>(path, {.key = &key});
    document.change_key(other);
    document->wallpaper = long_text(3);
    document.save_as(folder / "saved as");
    document.close();
    EXPECT_EQ(tenure::open<Older>(path, {.upgrade = tenure::upgrade::refuse, .key = &other})->wallpaper, long_text(2));
    EXPECT_EQ(tenure::open<Mail>(folder / "saved as", {.key = &other})->wallpaper.load(), long_text(3));

    auto upgraded = tenure::open<Mail>(path, {.upgrade = tenure::upgrade::keep_backup, .key = &other});
    EXPECT_EQ(upgraded->messages.at(1).body, long_text(1));
    upgraded.close();
    const auto types = tenure::dynamic_file::open(path, {.key = &other}).schema();
    tenure::convert(path.string() + ".before-upgrade", folder / "converted", types, {}, {.key = &other});
    EXPECT_EQ(tenure::open<Mail>(folder / "converted", {.key = &other})->unread, 3);
    // Back from the disk into memory: a reader without the key must learn that the segments have departed.
    tenure::open_document<Model>(
        folder / "saved as", {.upgrade = tenure::upgrade::keep_backup, .ignore_unknown_fields = true, .key = &other})
        .save();
    tenure::dynamic_file::open(folder / "saved as", {.key = &other}).compact();
    EXPECT_TRUE(tenure::check(folder / "saved as").clean());

    auto fresh = tenure::open_document_in_memory<Model>({.key = &key});
    fresh->wallpaper = long_text(4);
    fresh.save_as(folder / "new");
    EXPECT_TRUE(tenure::is_encrypted(folder / "new"));
    expect_nothing_in_the_clear();
}

TEST_F(encrypted_file, a_large_commit_and_synced_ones_come_back) {
    const std::string large(9 << 20, 'L');
    auto file = tenure::open<Lines>(path, {.key = &key});
    file.edit().push_back(large);
    file.close();
    file = tenure::open<Lines>(path, {.durability = tenure::durability::power, .key = &key});
    file.write([](auto lines) { lines.push_back(long_text(1)); });
    file.edit().push_back(long_text(2));
    EXPECT_TRUE(*tenure::open<Lines>(path, {.read_only = true, .key = &key}) ==
                (Lines{large, long_text(1), long_text(2)}));
    EXPECT_EQ(read_file(path).find("LLLLLLLL"), std::string::npos);
}

TEST_F(encrypted_file, a_full_disk_is_survived_and_won_back) {
    simulator::disk disk(1);
    disk.key = key;
    disk.setting = {.files = &disk, .background_turn = [] { return false; }};
    disk.mappable = false;
    disk.capacity_bytes = 400 << 10;
    auto file = tenure::open<Lines>("f", disk.options());
    const auto fill = [&] {
        EXPECT_EQ(failure_of([&] {
                      for (;;) file.edit().push_back(std::string(200, 'a'));
                  }),
                  errc::disk_full);
        return file->size();
    };
    const std::size_t count = fill();
    while (file->size() > count / 4) file.edit().erase(file->size() / 2);
    file.compact();
    EXPECT_GT(fill(), count * 9 / 10);
}

TEST_F(encrypted_file, the_golden_ones_open_and_take_edits) {
    const fs::path golden_folder = fs::path(TENURE_GOLDEN_DIR) / "encrypted";
    std::vector<unsigned char> bytes(32);
    std::iota(bytes.begin(), bytes.end(), 0);
    key = tenure::key::from_bytes(bytes);
    write_file(path, read_file(golden_folder / "1.1-key.tenure"));
    EXPECT_TRUE(tenure::check(path).clean() && tenure::check(path, {.key = &key}).clean());
    tenure::dynamic_file::open(path, {.key = &key}).compact();
    tenure::rekey(path, path, nullptr, {.key = &key});
    golden::verify_disk(path);

    key = tenure::key::from_passphrase("g\xC3\xB6lden passphrase");
    golden::verify_contents(
        *tenure::open<golden::Specimen>(golden_folder / "1.1-passphrase.tenure", {.read_only = true, .key = &key}));
}

}  // namespace
}  // namespace files_test

// What only Windows has: wide and long names, sharing modes, access control lists, and locks that cannot be asked for.

#include <windows.h>

#include <tenure/core/utf8_path.hpp>
#include <tenure/document.hpp>
#include <thread>

#include "io/disk.hpp"
#include "io/folders.hpp"
#include "store/files.hpp"
#include "support/windows_paths.hpp"

// As in docs/systems.md.
template <>
struct tenure::stored_as<std::wstring> {
    using type = std::string;
    static type to(const std::wstring& wide) {
        const std::u8string text = std::filesystem::path(wide).u8string();
        return {text.begin(), text.end()};
    }
    static std::wstring from(const type& text) { return tenure::utf8_path(text).native(); }
};

namespace files_test {
namespace {

using tenure::detail::log_pin;
using tenure::detail::open_mode;
using tenure::detail::system_files;

/// The file as another program has it open.
class foreign_handle {
public:
    foreign_handle(const fs::path& path, DWORD sharing)
        : handle_(CreateFileW(path.c_str(), GENERIC_READ, sharing, nullptr, OPEN_EXISTING, 0, nullptr)) {}
    foreign_handle(const foreign_handle&) = delete;
    ~foreign_handle() { CloseHandle(handle_); }

    [[nodiscard]] bool is_open() const { return handle_ != INVALID_HANDLE_VALUE; }
    [[nodiscard]] bool finds_lock(std::uint64_t first, std::uint64_t count = 1) const {
        OVERLAPPED start{};
        start.Offset = static_cast<DWORD>(first);
        start.OffsetHigh = static_cast<DWORD>(first >> 32);
        const auto low = static_cast<DWORD>(count), high = static_cast<DWORD>(count >> 32);
        return !LockFileEx(handle_, LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY, 0, low, high, &start) ||
               !UnlockFileEx(handle_, 0, low, high, &start);
    }

private:
    HANDLE handle_;
};

constexpr DWORD share_all = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

TEST_F(files, may_have_wide_names_which_messages_give_as_utf8) {
    const fs::path odd = folder.folder() / L"r\u00e9sum\u00e9 \u65e5\U0001F600.tenure";
    auto file = open(odd);
    file.edit().push_back("a");
    try {
        open(odd);
        ADD_FAILURE();
    } catch (const tenure::error& error) {
        EXPECT_TRUE(
            std::string_view(error.what())
                .ends_with(
                    "r\xC3\xA9sum\xC3\xA9 \xE6\x97\xA5\xF0\x9F\x98\x80.tenure: the file is already open for writing"));
    }
    EXPECT_EQ(read(odd), texts{"a"});
}

TEST_F(files, may_have_paths_past_260_characters) {
    std::wstring deep = folder.folder().native();
    for (int level = 0; level < 4; ++level) {
        deep += L'\\' + std::wstring(100, L'd');
        ASSERT_TRUE(CreateDirectoryW((LR"(\\?\)" + deep).c_str(), nullptr));
    }
    auto file = open(deep + L"/./f");
    file.edit().push_back("a");
    file.backup(deep + L"/copy");
    file.backup(deep + L"/copy");
    EXPECT_EQ(read(deep + L"\\copy"), texts{"a"});
}

TEST_F(files, are_replaced_where_they_lie_whatever_the_form_of_their_path) {
    for (const std::string& place : support::unusual_folders(folder.folder())) {
        SCOPED_TRACE(place);
        ASSERT_FALSE(tenure::detail::create_folder(place));
        auto file = open(place + "/f");
        file.backup(place + "/copy");
        file.edit().push_back("a");
        file.backup(place + "/copy");
        EXPECT_EQ(read(place + "\\copy"), texts{"a"});
    }
}

TEST_F(files, are_not_devices) { EXPECT_EQ(refusal("NUL"), errc::not_a_tenure_file); }

TEST_F(files, that_another_program_does_not_share_are_locked) {
    open(path).edit().push_back("a");
    const foreign_handle other(path, FILE_SHARE_READ);
    ASSERT_TRUE(other.is_open());
    EXPECT_EQ(refusal(path), errc::locked);
    EXPECT_EQ(failure_of([&] { tenure::open_in_memory<texts>().backup(path); }), errc::locked);
    EXPECT_EQ(read(path), texts{"a"});
    EXPECT_EQ(entry_count(), 1);
}

TEST_F(files, lock_the_bytes_that_the_format_names_and_none_that_holds_data) {
    constexpr std::uint64_t base = std::uint64_t{1} << 62, pins = base + (base >> 2), marks = base + (base >> 1);
    const auto writer =
        system_files().open(path, open_mode::write_or_create, fs::perms::unknown, {.takes_turns = true});
    const auto reader = system_files().open(path, open_mode::read);
    const log_pin pin(*reader, 70);
    reader->set_mark(90, true);
    const foreign_handle other(path, share_all);
    for (const std::uint64_t byte : {base, base + 1, base + 2, pins + 70, marks + 90})
        EXPECT_TRUE(other.finds_lock(byte));
    EXPECT_FALSE(other.finds_lock(0, base));
    EXPECT_FALSE(other.finds_lock(base + 3, pins + 70 - (base + 3)));
}

TEST_F(files, show_the_writer_each_pin_and_mark_and_others_all_that_might_be) {
    const auto first = system_files().open(path, open_mode::write_or_create);
    const auto second = system_files().open_unlocked(path, open_mode::write, fs::perms::unknown);
    const log_pin own(*first, 1000), other(*second, 5'000'000'000);
    first->set_mark(7, true);
    first->set_mark(123'456, true);
    EXPECT_TRUE(first->marks_of_others().empty());
    EXPECT_EQ(second->lowest_pin(), 0U);
    EXPECT_TRUE(second->marks_of_others().at(0).first == 0 && second->marks_of_others().at(0).end > 123'456);
    first->unlock();
    second->lock({});
    EXPECT_EQ(second->lowest_pin(), 1000U);
    const auto marks = second->marks_of_others();
    ASSERT_EQ(marks.size(), 2U);
    EXPECT_TRUE(marks[0].first == 7 && marks[0].end == 8 && marks[1].first == 123'456 && marks[1].end == 123'457);
}

TEST_F(files, never_hide_a_pin_from_the_writer_while_lower_ones_come_and_go) {
    const auto writer = system_files().open(path, open_mode::write_or_create);
    const auto reader = system_files().open(path, open_mode::read);
    const log_pin kept(*reader, 1'000'000);
    const std::jthread mover([&](const std::stop_token& stop) {
        while (!stop.stop_requested()) const log_pin lower(*reader, 0);
    });
    for (int asked = 0; asked < 500; ++asked) ASSERT_LE(writer->lowest_pin(), 1'000'000U);
}

TEST_F(files, that_were_cut_while_mapped_shrink_once_they_are_not) {
    const auto disk = system_files().open(path, open_mode::write_or_create);
    disk->reserve(0, 1 << 20);
    std::byte* const mapped = disk->map(0, 4096);
    ASSERT_NE(mapped, nullptr);
    disk->write(9000, std::array{std::byte{7}});
    disk->truncate(8192);
    EXPECT_EQ(disk->size(), 8192U);
    disk->reserve(8192, 4096);
    std::array back{std::byte{1}};
    disk->read(9000, back);
    EXPECT_EQ(back[0], std::byte{0});
    disk->unmap(mapped, 4096);
    EXPECT_EQ(fs::file_size(path), 8192U + 4096);
}

TEST_F(files, that_are_private_have_private_copies) {
    auto file = open(path, {.permissions = fs::perms{0600}});
    file.backup(folder / "copy");
    EXPECT_EQ(system_files().open(folder / "copy", open_mode::read)->identity().permissions, 0600U);
}

TEST_F(files, hold_a_path_as_utf8_with_slashes) {
    auto document = tenure::open_document<fs::path>(path);
    *document = L"maps\\\u00e9.png";
    document.save();
    document.close();
    EXPECT_EQ(*tenure::open<tenure::string>(path), "maps/\xC3\xA9.png");
    EXPECT_EQ(tenure::open_document<fs::path>(path)->native(), L"maps\\\u00e9.png");
}

// MinGW's `==` does not tell these from the same with one backslash in front.
TEST_F(files, give_back_a_path_with_its_server_or_prefix) {
    for (const wchar_t* const given : {LR"(\\server\share\x)", LR"(\\?\C:\x)", LR"(\\.\pipe\x)"}) {
        auto document = tenure::open_document<fs::path>(path);
        *document = given;
        document.save();
        EXPECT_EQ(tenure::open_document<fs::path>(path, {.read_only = true})->native(), given);
    }
}

TEST_F(files, hold_wide_text_as_utf8_and_refuse_what_is_no_utf16) {
    const std::vector<std::wstring> saved{L"a//\\\u00e9"};
    auto document = tenure::open_document<std::vector<std::wstring>>(path);
    *document = saved;
    document.save();
    document->emplace_back(1, wchar_t{0xD800}) += L'x';
    EXPECT_THROW(document.save(), fs::filesystem_error);
    document.revert();
    EXPECT_EQ(*document, saved);
    EXPECT_EQ(read(path), texts{"a//\\\xC3\xA9"});
}

}  // namespace
}  // namespace files_test

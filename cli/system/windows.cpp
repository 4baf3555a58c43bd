// Arguments, paths and the environment are UTF-8 because windows.manifest says so.
#define WIN32_LEAN_AND_MEAN
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <fcntl.h>
#include <io.h>
#include <windows.h>

#include <array>
#include <cstdlib>
#include <filesystem>
#include <random>
#include <system_error>
#include <tenure/core/utf8_path.hpp>

#include "system.hpp"

namespace cli {
namespace {

HANDLE handle_of(std::FILE* stream) { return reinterpret_cast<HANDLE>(_get_osfhandle(_fileno(stream))); }

HANDLE open_console(const wchar_t* part) {
    return CreateFileW(part, GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE, nullptr, OPEN_EXISTING,
                       0, nullptr);
}

/// A console outlives the command, so what is changed there is put back, after Ctrl-C too.
struct console {
    HANDLE keyboard = open_console(L"CONIN$"), screen = open_console(L"CONOUT$");
    DWORD keyboard_mode = 0, screen_mode = 0;
    UINT code_page = GetConsoleOutputCP();
    bool exists = GetConsoleMode(keyboard, &keyboard_mode) && GetConsoleMode(screen, &screen_mode);
    bool takes_escape_codes = false, is_asking = false;

    void restore() const {
        if (is_asking) SetConsoleMode(keyboard, keyboard_mode);
        // In a pipeline, the settings that one command found may be another's, which puts the first ones back.
        if ((screen_mode & ENABLE_VIRTUAL_TERMINAL_PROCESSING) == 0) SetConsoleMode(screen, screen_mode);
        if (code_page != CP_UTF8) SetConsoleOutputCP(code_page);
    }
};

console own_console;

BOOL WINAPI restore_and_pass_on(DWORD /*event*/) {
    own_console.restore();
    return FALSE;
}

}  // namespace

void prepare_process() {
    for (std::FILE* stream : {stdin, stdout, stderr}) {
        if (!is_terminal(stream)) _setmode(_fileno(stream), _O_BINARY);
    }
    if (!own_console.exists || (!is_terminal(stdout) && !is_terminal(stderr))) return;
    SetConsoleCtrlHandler(restore_and_pass_on, TRUE);
    std::atexit([] { own_console.restore(); });
    SetConsoleOutputCP(CP_UTF8);
    own_console.takes_escape_codes = SetConsoleMode(
        own_console.screen, own_console.screen_mode | ENABLE_PROCESSED_OUTPUT | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

// It always is.
void outlive_closed_pipes() {}

// `_isatty` would take NUL for one.
bool is_terminal(std::FILE* stream) {
    DWORD mode = 0;
    return GetConsoleMode(handle_of(stream), &mode);
}

bool takes_escape_codes(std::FILE* /*terminal*/) { return own_console.takes_escape_codes; }

bool is_in_foreground() { return true; }

std::optional<std::uint64_t> file_bytes(std::FILE* stream) {
    LARGE_INTEGER bytes{};
    if (GetFileType(handle_of(stream)) != FILE_TYPE_DISK || !GetFileSizeEx(handle_of(stream), &bytes))
        return std::nullopt;
    return bytes.QuadPart;
}

path_facts examine(const std::string& path) {
    using std::filesystem::file_type;
    const std::wstring full = tenure::long_path(tenure::utf8_path(path));
    // Opening a pipe would use up its connection.
    if (full.starts_with(LR"(\\.\pipe\)")) return {file_type::fifo};
    HANDLE file =
        CreateFileW(full.c_str(), FILE_READ_ATTRIBUTES, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                    OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, nullptr);
    if (file == INVALID_HANDLE_VALUE)
        return {GetFileAttributesW(full.c_str()) == INVALID_FILE_ATTRIBUTES ? file_type::not_found
                                                                            : file_type::symlink};
    BY_HANDLE_FILE_INFORMATION facts{};
    const bool is_on_disk = GetFileType(file) == FILE_TYPE_DISK && GetFileInformationByHandle(file, &facts);
    CloseHandle(file);
    if (!is_on_disk) return {file_type::character};
    return {(facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0 ? file_type::directory : file_type::regular,
            std::uint64_t{facts.nFileSizeHigh} << 32 | facts.nFileSizeLow,
            {facts.dwVolumeSerialNumber, std::uint64_t{facts.nFileIndexHigh} << 32 | facts.nFileIndexLow}};
}

std::FILE* open_stream(const std::string& path) {
    std::FILE* const stream = _wfopen(tenure::long_path(tenure::utf8_path(path)).c_str(), L"rb");
    // The C library calls that a lack of permission.
    if (const int failure = errno; stream == nullptr)
        errno = examine(path).type == std::filesystem::file_type::directory ? EISDIR : failure;
    return stream;
}

const std::string_view quoted_string_example = R"("\"text\"")";

// Each user has a folder for these that is private already.
std::string make_temporary_folder() {
    for (std::random_device random;;) {
        const auto path = std::filesystem::temp_directory_path() / ("tenure-" + std::to_string(random()));
        const std::u8string text = path.u8string();
        if (create_directory(path)) return {text.begin(), text.end()};
    }
}

bool can_ask() { return own_console.exists && is_terminal(stderr); }

std::size_t ask_secret(const std::string& prompt, std::span<unsigned char> room) {
    // Each takes at most three bytes.
    std::array<wchar_t, 1024> typed{};
    DWORD count = 0;
    own_console.is_asking = true;
    std::fputs(prompt.c_str(), stderr);
    std::fflush(stderr);
    const bool has_read =
        SetConsoleMode(own_console.keyboard, ENABLE_LINE_INPUT | ENABLE_PROCESSED_INPUT) &&
        ReadConsoleW(own_console.keyboard, typed.data(), static_cast<DWORD>(typed.size()), &count, nullptr);
    const DWORD failure = GetLastError();
    SetConsoleMode(own_console.keyboard, own_console.keyboard_mode);
    std::fputs("\n", stderr);
    if (!has_read) throw std::system_error(static_cast<int>(failure), std::system_category(), "cannot read");
    // After Ctrl-C the call succeeds with nothing.
    if (count == 0 || typed[count - 1] != L'\n') {
        SecureZeroMemory(typed.data(), sizeof typed);
        throw std::runtime_error(count == 0 ? "interrupted" : "the line is longer than 1,022 characters");
    }
    while (count != 0 && (typed[count - 1] == L'\n' || typed[count - 1] == L'\r')) --count;
    const int size =
        WideCharToMultiByte(CP_UTF8, 0, typed.data(), static_cast<int>(count), reinterpret_cast<char*>(room.data()),
                            static_cast<int>(room.size()), nullptr, nullptr);
    SecureZeroMemory(typed.data(), sizeof typed);
    return static_cast<std::size_t>(size);
}

}  // namespace cli

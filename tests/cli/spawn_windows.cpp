#include <windows.h>

#include "cli/process.hpp"

namespace cli_test {
namespace {

HANDLE inheritable(const std::filesystem::path& path, DWORD disposition) {
    SECURITY_ATTRIBUTES inherited{sizeof inherited, nullptr, TRUE};
    return CreateFileW(path.c_str(), GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE, &inherited,
                       disposition, 0, nullptr);
}

/// So that the C library's start-up code finds the word again.
std::string in_quotes(const std::string& word) {
    std::string all = "\"";
    std::size_t backslashes = 0;
    for (const char letter : word) {
        if (letter == '"') all.append(backslashes + 1, '\\');
        backslashes = letter == '\\' ? backslashes + 1 : 0;
        all += letter;
    }
    return all.append(backslashes, '\\') + '"';
}

}  // namespace

// NOLINTNEXTLINE(performance-unnecessary-value-param): on POSIX, the words become the arguments.
outcome command_test::spawn(std::vector<std::string> words, const surroundings& around) const {
    const std::filesystem::path in = streams_ / "in", out = streams_ / "out", err = streams_ / "err";
    support::write_file(in, around.input);
    std::string line;
    for (const std::string& word : words) line += in_quotes(word) + ' ';
    std::wstring wide(line.size(), L'\0');
    MultiByteToWideChar(CP_UTF8, 0, line.data(), static_cast<int>(line.size() - 1), wide.data(),
                        static_cast<int>(wide.size()));

    STARTUPINFOW start{.cb = sizeof start,
                       .dwFlags = STARTF_USESTDHANDLES,
                       .hStdInput = inheritable(in, OPEN_EXISTING),
                       .hStdOutput = inheritable(out, CREATE_ALWAYS),
                       .hStdError = inheritable(err, CREATE_ALWAYS)};
    PROCESS_INFORMATION made{};
    DWORD status = 127;
    if (CreateProcessW(nullptr, wide.data(), nullptr, nullptr, TRUE, 0, nullptr, folder.folder().c_str(), &start,
                       &made)) {
        if (around.meanwhile) around.meanwhile(-1);
        WaitForSingleObject(made.hProcess, INFINITE);
        GetExitCodeProcess(made.hProcess, &status);
    } else {
        ADD_FAILURE() << "CreateProcessW gave error " << GetLastError();
    }
    for (HANDLE handle : {start.hStdInput, start.hStdOutput, start.hStdError, made.hThread, made.hProcess})
        CloseHandle(handle);
    return {static_cast<int>(status), support::read_file(out), support::read_file(err)};
}

}  // namespace cli_test

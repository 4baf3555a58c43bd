#include <windows.h>

#include <sstream>
#include <stdexcept>
#include <utility>

#include "support/child.hpp"
#include "support/child_main.hpp"

// Not documented, but the only way to stop all threads at once.
extern "C" LONG NTAPI NtSuspendProcess(HANDLE process);
extern "C" LONG NTAPI NtResumeProcess(HANDLE process);

namespace support {
namespace {

constexpr const wchar_t* job_variable = L"TENURE_TEST_JOB";

/// A program may be loaded anywhere, but its functions lie equally far from this one.
std::intptr_t origin() { return reinterpret_cast<std::intptr_t>(&run_job_if_child); }

HANDLE handle_of(std::intptr_t id) { return reinterpret_cast<HANDLE>(id); }

}  // namespace

child::child(job body, const std::filesystem::path& path, int number) {
    const std::wstring order = std::to_wstring(reinterpret_cast<std::intptr_t>(body) - origin()) + L' ' +
                               std::to_wstring(number) + L' ' + path.native();
    std::wstring program(32'768, L'\0');
    GetModuleFileNameW(nullptr, program.data(), static_cast<DWORD>(program.size()));
    STARTUPINFOW start{.cb = sizeof start};
    PROCESS_INFORMATION made{};
    SetEnvironmentVariableW(job_variable, order.c_str());
    const BOOL started =
        CreateProcessW(program.c_str(), nullptr, nullptr, nullptr, TRUE, 0, nullptr, nullptr, &start, &made);
    SetEnvironmentVariableW(job_variable, nullptr);
    if (!started) throw std::runtime_error("cannot start a process");
    CloseHandle(made.hThread);
    id_ = reinterpret_cast<std::intptr_t>(made.hProcess);
}

bool child::succeeds() {
    HANDLE process = handle_of(std::exchange(id_, 0));
    DWORD status = 1;
    WaitForSingleObject(process, INFINITE);
    GetExitCodeProcess(process, &status);
    CloseHandle(process);
    return status == 0;
}

void child::stop() const { NtSuspendProcess(handle_of(id_)); }

void child::resume() const { NtResumeProcess(handle_of(id_)); }

bool child::kill() {
    if (id_ == 0) return false;
    TerminateProcess(handle_of(id_), 9);
    return succeeds();
}

void run_job_if_child() {
    const wchar_t* const given = _wgetenv(job_variable);
    if (given == nullptr) return;
    std::wistringstream order(given);
    std::intptr_t distance = 0;
    int number = 0;
    std::wstring path;
    std::getline(order >> distance >> number >> std::ws, path);
    run_and_exit([&] { reinterpret_cast<child::job>(origin() + distance)(path, number); });
}

void kill_this_process() {
    TerminateProcess(GetCurrentProcess(), 9);
    std::abort();
}

void* map_shared(const std::filesystem::path& path, std::size_t bytes) {
    HANDLE file = CreateFileW(path.c_str(), GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE, nullptr,
                              OPEN_ALWAYS, 0, nullptr);
    HANDLE mapping = CreateFileMappingW(file, nullptr, PAGE_READWRITE, 0, static_cast<DWORD>(bytes), nullptr);
    void* const memory = MapViewOfFile(mapping, FILE_MAP_WRITE, 0, 0, bytes);
    CloseHandle(mapping);
    CloseHandle(file);
    if (memory == nullptr) throw std::runtime_error("cannot share memory");
    return memory;
}

void unmap_shared(void* memory, std::size_t /*bytes*/) { UnmapViewOfFile(memory); }

}  // namespace support

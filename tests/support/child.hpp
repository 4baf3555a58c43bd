#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>

/// Other processes, on any system. See posix.cpp and windows.cpp.
namespace support {

/// A process whose failed expectations make it fail. It is killed if it is still running.
class child {
public:
    /// It shares no memory with the test, and on Windows is the test's program started anew.
    using job = void (*)(const std::filesystem::path& path, int number);

    child(job body, const std::filesystem::path& path, int number = 0);
#ifndef _WIN32
    /// A fork.
    explicit child(const std::function<void()>& body);
#endif
    child(const child&) = delete;
    ~child() { kill(); }

    bool succeeds();
    /// Returns once it stands still.
    void stop() const;
    void resume() const;
    /// Returns whether it had already succeeded.
    bool kill();

private:
    std::intptr_t id_ = 0;
};

/// A program that starts jobs calls this first. In a child, it does not return.
void run_job_if_child();

/// No destructor runs.
[[noreturn]] void kill_this_process();

[[nodiscard]] void* map_shared(const std::filesystem::path& path, std::size_t bytes);
void unmap_shared(void* memory, std::size_t bytes);

/// A `T` that all who name this file have in common. It starts as zeros.
template <class T>
class shared_memory {
public:
    explicit shared_memory(const std::filesystem::path& path) : value_(static_cast<T*>(map_shared(path, sizeof(T)))) {}
    shared_memory(const shared_memory&) = delete;
    ~shared_memory() { unmap_shared(value_, sizeof(T)); }

    T& operator*() const { return *value_; }
    T* operator->() const { return value_; }

private:
    T* value_;
};

}  // namespace support

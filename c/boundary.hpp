#pragma once

#include <tenure.h>

#include <atomic>
#include <memory>
#include <tenure/core/key.hpp>
#include <tenure/dynamic_file.hpp>
#include <thread>
#include <vector>

/// What the functions of the C library share.
namespace tenure::c {

/// It outlives its handle while an iterator has it.
struct open_file {
    explicit open_file(dynamic_file opened) noexcept : file(std::move(opened)) {}

    dynamic_file file;
    std::atomic<std::thread::id> transacting{};  ///< Only that thread touches the next two.
    std::unique_ptr<write_lock> turn{};
    std::vector<transaction> transactions{};
    std::atomic<std::thread::id> calling_back{};
};

/// Within a `catch`: sets the thread's message.
[[nodiscard]] tenure_status note_failure() noexcept;

/// No exception passes this.
template <class Function>
tenure_status guarded(Function function) noexcept {
    try {
        function();
        return TENURE_OK;
    } catch (...) {
        return note_failure();
    }
}

[[noreturn]] void refuse_null(const char* name);

template <class T>
T* required(T* argument, const char* name) {
    if (argument == nullptr) refuse_null(name);
    return argument;
}

/// Sets a result that may be unwanted.
template <class T>
void give(T* result, std::type_identity_t<T> value) noexcept {
    if (result != nullptr) *result = value;
}

/// With a zero byte after them, for `tenure_free`.
[[nodiscard]] char* copy_out(std::string_view bytes);

/// Goes past whatever JSON does not show: a dynamic value, an `on_disk`, and an optional or pointer that is filled.
/// Adds the steps that a pointer needs for that.
[[nodiscard]] view shown_by(view stored, std::string* pointer = nullptr);

}  // namespace tenure::c

struct tenure_file {
    std::shared_ptr<tenure::c::open_file> state;
};

struct tenure_key {
    tenure::key secret;
};

namespace tenure::c {

inline const key* key_of(const tenure_key* handle) noexcept { return handle != nullptr ? &handle->secret : nullptr; }

inline dynamic_file& file_of(tenure_file* handle) { return required(handle, "file")->state->file; }

}  // namespace tenure::c

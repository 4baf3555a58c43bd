#pragma once

#include "io/windows/calls.hpp"

/// Of all that an access control list can say, Tenure knows two things: a file is *private* to its user, or grants
/// what its folder does.
namespace tenure::detail {

/// Whether a file has a list of its own, which might keep out someone whom the folder lets in.
[[nodiscard]] bool has_own_access_list(HANDLE file) noexcept;

/// The list of a private file: all rights for this user and for the system, and nothing inherited.
class private_access {
public:
    explicit private_access(std::string_view file_name);

    /// For a file that is being created.
    [[nodiscard]] SECURITY_ATTRIBUTES* attributes() noexcept { return &attributes_; }
    [[nodiscard]] DWORD apply_to(const std::wstring& path) const noexcept;

private:
    std::unique_ptr<void, decltype(&LocalFree)> descriptor_{nullptr, LocalFree};
    SECURITY_ATTRIBUTES attributes_{};
};

}  // namespace tenure::detail

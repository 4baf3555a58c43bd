#include "io/windows/access.hpp"

#include <aclapi.h>
#include <sddl.h>

#include <array>

namespace tenure::detail {

bool has_own_access_list(HANDLE file) noexcept {
    ACL* list = nullptr;
    PSECURITY_DESCRIPTOR descriptor = nullptr;
    const DWORD failure =
        GetSecurityInfo(file, SE_FILE_OBJECT, DACL_SECURITY_INFORMATION, nullptr, nullptr, &list, nullptr, &descriptor);
    if (failure != ERROR_SUCCESS) return failure != ERROR_NOT_SUPPORTED;
    // Without a list, as on FAT, everybody may do everything. An empty one lets nobody in.
    bool is_own = list != nullptr && list->AceCount == 0;
    for (DWORD index = 0; list != nullptr && index < list->AceCount && !is_own; ++index) {
        void* entry = nullptr;
        is_own = !GetAce(list, index, &entry) || (static_cast<ACE_HEADER*>(entry)->AceFlags & INHERITED_ACE) == 0;
    }
    LocalFree(descriptor);
    return is_own;
}

private_access::private_access(std::string_view file_name) {
    const auto require = [&](BOOL succeeded) {
        if (!succeeded) fail_on(file_name, "set its permissions", GetLastError());
    };
    HANDLE opened = nullptr;
    require(OpenThreadToken(GetCurrentThread(), TOKEN_QUERY, TRUE, &opened) ||
            OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &opened));
    const owned_handle token(opened);
    alignas(TOKEN_USER) std::array<std::byte, sizeof(TOKEN_USER) + SECURITY_MAX_SID_SIZE> user{};
    DWORD user_bytes = 0;
    require(GetTokenInformation(token.get(), TokenUser, user.data(), static_cast<DWORD>(user.size()), &user_bytes));
    wchar_t* user_text = nullptr;
    require(ConvertSidToStringSidW(reinterpret_cast<TOKEN_USER*>(user.data())->User.Sid, &user_text));
    const std::unique_ptr<void, decltype(&LocalFree)> owned_text(user_text, LocalFree);

    const std::wstring list = L"D:P(A;;FA;;;SY)(A;;FA;;;" + std::wstring(user_text) + L")";
    PSECURITY_DESCRIPTOR made = nullptr;
    require(ConvertStringSecurityDescriptorToSecurityDescriptorW(list.c_str(), SDDL_REVISION_1, &made, nullptr));
    descriptor_.reset(made);
    attributes_ = {sizeof attributes_, made, FALSE};
}

DWORD private_access::apply_to(const std::wstring& path) const noexcept {
    const owned_handle file = open_shared(path, READ_CONTROL | WRITE_DAC, OPEN_EXISTING);
    ACL* list = nullptr;
    BOOL is_present = FALSE, is_default = FALSE;
    if (!file || !GetSecurityDescriptorDacl(descriptor_.get(), &is_present, &list, &is_default)) return GetLastError();
    return SetSecurityInfo(file.get(), SE_FILE_OBJECT, DACL_SECURITY_INFORMATION | PROTECTED_DACL_SECURITY_INFORMATION,
                           nullptr, nullptr, list, nullptr);
}

}  // namespace tenure::detail

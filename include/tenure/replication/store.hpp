#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tenure/core/compiler.hpp>

namespace tenure::replication {

using time_point = std::chrono::sys_time<std::chrono::milliseconds>;

/// As RFC 3339 in UTC, such as "2026-12-25T18:30:00.250Z".
[[nodiscard]] TENURE_API std::string to_string(time_point time);

struct listed_object {
    std::string name;
    std::uint64_t size_bytes = 0;
    time_point modified{};  ///< By the store's clock.
};

/// Named objects that never change. One thread uses it at a time. Failures throw `errc::io` or `errc::disk_full`.
class store {
public:
    static constexpr std::uint64_t whole = UINT64_MAX;

    virtual ~store() = default;

    /// For messages.
    [[nodiscard]] virtual const std::string& name() const noexcept = 0;
    /// Atomic, and durable when it returns. False if the name is taken, and then it has changed nothing. A store that
    /// has permissions grants no more than these.
    [[nodiscard]] virtual bool create(const std::string& object, std::string_view bytes,
                                      std::filesystem::perms permissions) = 0;
    /// At least its first `wanted_bytes`, if it has so many. Nothing if there is no such object.
    [[nodiscard]] virtual std::optional<std::string> read(const std::string& object, std::uint64_t wanted_bytes) = 0;
    /// Visits, in any order, the objects within `folder`, which ends in a slash, whose names sort after `after`.
    virtual void list(const std::string& folder, const std::string& after,
                      const std::function<void(const listed_object&)>& visit) = 0;
    /// One that is not there is no failure.
    virtual void remove(const std::string& object) = 0;
};

/// What is left empty comes from the variables that follow it. Nothing else is ever asked for credentials.
struct s3_options {
    std::string endpoint{};       ///< AWS_ENDPOINT_URL_S3 or AWS_ENDPOINT_URL. Without any, Amazon's for the region.
    std::string region{};         ///< AWS_REGION or AWS_DEFAULT_REGION. Without any, us-east-1.
    std::string access_key_id{};  ///< AWS_ACCESS_KEY_ID.
    std::string secret_access_key{};  ///< AWS_SECRET_ACCESS_KEY.
    std::string session_token{};      ///< AWS_SESSION_TOKEN, if the secret comes from its variable too.
    std::string ca_bundle{};          ///< AWS_CA_BUNDLE. Without any, the system's.

    unsigned attempts = 6;  ///< Of each request. The pause between them starts at 0.1 s, and doubles.
    /// How long connecting may take, and a transfer may move less than 1 KB a second.
    std::chrono::seconds timeout{20};
    /// Is told the cause of each attempt that failed and will be repeated.
    std::function<void(const std::string&)> on_retry{};
};

/// `location` is a folder, which need not exist yet, or "s3://BUCKET/PREFIX". It makes no request. Throws
/// `std::invalid_argument` for any other kind of URL, or without credentials.
[[nodiscard]] TENURE_API std::unique_ptr<store> open_store(const std::string& location,
                                                           const s3_options& settings = {});

}  // namespace tenure::replication

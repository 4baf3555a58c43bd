#pragma once

#include <tenure/replication/store.hpp>
#include <vector>

namespace tenure::replication {

struct http_request {
    enum class verb { get, put, remove };

    verb method = verb::get;
    std::string url;  ///< Encoded, with its query sorted.
    std::vector<std::string> headers{};
    std::string_view body{};
    std::uint64_t most_reply_bytes = 16 << 20;
};

struct http_reply {
    long status = 0;  ///< 0 if there was no whole reply.
    std::string body{};
    std::string failure{};  ///< Then, why.
    bool is_final = false;  ///< Whether trying again cannot help.
};

/// One connection, whose requests libcurl signs with AWS's Signature Version 4. It follows no redirect.
class signed_http {
public:
    /// The options are complete, and outlive it.
    explicit signed_http(const s3_options& settings);

    [[nodiscard]] http_reply send(const http_request& request);

private:
    const s3_options& settings_;
    std::unique_ptr<void, void (*)(void*)> handle_;
};

/// All but letters, digits and `-._~` as `%XX`, which is just what the signature's canonical form has.
[[nodiscard]] std::string url_encoded(std::string_view text);

}  // namespace tenure::replication

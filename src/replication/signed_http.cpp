#include "replication/signed_http.hpp"

#include <curl/curl.h>
#include <sodium.h>

#include <array>
#include <new>
#include <tenure/core/error.hpp>

namespace tenure::replication {
namespace {

/// What the callbacks of one request share.
struct transfer {
    const http_request& request;
    http_reply reply{};
    std::size_t sent_bytes = 0;

    static std::size_t give(char* room, std::size_t /*one*/, std::size_t count, void* context) noexcept {
        auto& self = *static_cast<transfer*>(context);
        const std::size_t given = self.request.body.copy(room, count, self.sent_bytes);
        self.sent_bytes += given;
        return given;
    }

    /// A connection that was kept open may turn out to be dead, and then libcurl begins again.
    static int rewind(void* context, curl_off_t offset, int /*from_start*/) noexcept {
        static_cast<transfer*>(context)->sent_bytes = static_cast<std::size_t>(offset);
        return CURL_SEEKFUNC_OK;
    }

    static std::size_t take(char* bytes, std::size_t /*one*/, std::size_t count, void* context) noexcept {
        auto& self = *static_cast<transfer*>(context);
        try {
            if (self.reply.body.size() + count > self.request.most_reply_bytes) return 0;
            self.reply.body.append(bytes, count);
            return count;
        } catch (const std::bad_alloc&) {
            return 0;
        }
    }
};

/// The first is for the signature. A bucket that locks its objects takes none without the others.
void add_hashes(const http_request& request, std::vector<std::string>& headers) {
    std::array<unsigned char, crypto_hash_sha256_BYTES> hash{};
    crypto_hash_sha256(hash.data(), reinterpret_cast<const unsigned char*>(request.body.data()), request.body.size());
    std::array<char, 2 * crypto_hash_sha256_BYTES + 1> text{};
    headers.push_back(std::string("x-amz-content-sha256: ") +
                      sodium_bin2hex(text.data(), text.size(), hash.data(), hash.size()));
    if (request.method != http_request::verb::put) return;
    sodium_bin2base64(text.data(), text.size(), hash.data(), hash.size(), sodium_base64_VARIANT_ORIGINAL);
    headers.push_back(std::string("x-amz-checksum-sha256: ") + text.data());
    headers.emplace_back("x-amz-sdk-checksum-algorithm: SHA256");
}

CURL* new_handle() {
    static const bool is_started = sodium_init() >= 0 && curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK;
    CURL* const handle = is_started ? curl_easy_init() : nullptr;
    if (handle == nullptr) throw error(errc::io, "", "libcurl cannot be started");
    return handle;
}

}  // namespace

std::string url_encoded(std::string_view text) {
    if (text.empty()) return "";
    const std::unique_ptr<char, void (*)(void*)> encoded(
        curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())), curl_free);
    return encoded ? encoded.get() : throw std::bad_alloc();
}

signed_http::signed_http(const s3_options& settings) : settings_(settings), handle_(new_handle(), curl_easy_cleanup) {}

http_reply signed_http::send(const http_request& request) {
    std::vector<std::string> lines = request.headers;
    add_hashes(request, lines);
    if (!settings_.session_token.empty()) lines.push_back("x-amz-security-token: " + settings_.session_token);
    std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers(nullptr, curl_slist_free_all);
    for (const std::string& line : lines) {
        curl_slist* const all = curl_slist_append(headers.get(), line.c_str());
        if (all == nullptr) throw std::bad_alloc();
        if (!headers) headers.reset(all);
    }

    CURL* const handle = handle_.get();
    // This keeps the connection.
    curl_easy_reset(handle);
    const auto set = [handle](CURLoption option, auto value) {
        const CURLcode status = curl_easy_setopt(handle, option, value);
        if (status != CURLE_OK) throw error(errc::io, "", std::string("libcurl: ") + curl_easy_strerror(status));
    };
    transfer running{request};
    std::array<char, CURL_ERROR_SIZE> cause{};
    const auto seconds = static_cast<long>(settings_.timeout.count());
    set(CURLOPT_URL, request.url.c_str());
    set(CURLOPT_PATH_AS_IS, 1L);
    set(CURLOPT_AWS_SIGV4, ("aws:amz:" + settings_.region + ":s3").c_str());
    set(CURLOPT_USERNAME, settings_.access_key_id.c_str());
    set(CURLOPT_PASSWORD, settings_.secret_access_key.c_str());
    set(CURLOPT_HTTPHEADER, headers.get());
    if (!settings_.ca_bundle.empty()) set(CURLOPT_CAINFO, settings_.ca_bundle.c_str());
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_CONNECTTIMEOUT, seconds);
    set(CURLOPT_LOW_SPEED_LIMIT, 1000L);
    set(CURLOPT_LOW_SPEED_TIME, seconds);
    set(CURLOPT_ERRORBUFFER, cause.data());
    set(CURLOPT_WRITEFUNCTION, &transfer::take);
    set(CURLOPT_WRITEDATA, &running);
    if (request.method == http_request::verb::remove) set(CURLOPT_CUSTOMREQUEST, "DELETE");
    if (request.method == http_request::verb::put) {
        set(CURLOPT_UPLOAD, 1L);
        set(CURLOPT_INFILESIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
        set(CURLOPT_READFUNCTION, &transfer::give);
        set(CURLOPT_READDATA, &running);
        set(CURLOPT_SEEKFUNCTION, &transfer::rewind);
        set(CURLOPT_SEEKDATA, &running);
    }

    const CURLcode status = curl_easy_perform(handle);
    // Nothing may point at this call's variables when the handle ends.
    set(CURLOPT_ERRORBUFFER, static_cast<char*>(nullptr));
    if (status == CURLE_OK) {
        curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &running.reply.status);
        return std::move(running.reply);
    }
    return {.failure = cause.front() != '\0' ? cause.data() : curl_easy_strerror(status),
            .is_final = status == CURLE_URL_MALFORMAT || status == CURLE_PEER_FAILED_VERIFICATION ||
                        status == CURLE_SSL_CACERT_BADFILE || status == CURLE_WRITE_ERROR};
}

}  // namespace tenure::replication

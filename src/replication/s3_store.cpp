// A store in a bucket, by PutObject, GetObject, ListObjectsV2 and DeleteObject.
#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <iomanip>
#include <pugixml.hpp>
#include <sstream>
#include <stdexcept>
#include <tenure/core/error.hpp>
#include <thread>

#include "core/formatted.hpp"
#include "io/disk.hpp"
#include "replication/signed_http.hpp"
#include "replication/stores.hpp"

namespace tenure::replication {
namespace {

using detail::formatted;
using verb = http_request::verb;

/// A key has 1,024 bytes at most, of which our names take 88.
constexpr std::size_t most_prefix_bytes = 900;
/// One PutObject takes no more.
constexpr std::uint64_t most_object_bytes = 5'000'000'000;

void take_from_environment(std::string& setting, std::initializer_list<const char*> variables) {
    for (const char* variable : variables) {
        const char* value = std::getenv(variable);
        if (setting.empty() && value != nullptr) setting = value;
    }
}

bool has_only(std::string_view text, std::string_view others) {
    return std::ranges::all_of(text, [&](char letter) {
        const bool is_letter = (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z');
        return is_letter || (letter >= '0' && letter <= '9') || others.find(letter) != std::string_view::npos;
    });
}

bool has_control_character(std::string_view text) {
    return std::ranges::any_of(text, [](unsigned char byte) { return byte < ' '; });
}

s3_options completed(s3_options settings) {
    take_from_environment(settings.endpoint, {"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"});
    take_from_environment(settings.region, {"AWS_REGION", "AWS_DEFAULT_REGION"});
    take_from_environment(settings.access_key_id, {"AWS_ACCESS_KEY_ID"});
    if (settings.secret_access_key.empty()) take_from_environment(settings.session_token, {"AWS_SESSION_TOKEN"});
    take_from_environment(settings.secret_access_key, {"AWS_SECRET_ACCESS_KEY"});
    take_from_environment(settings.ca_bundle, {"AWS_CA_BUNDLE"});
    if (settings.region.empty()) settings.region = "us-east-1";
    while (settings.endpoint.ends_with('/')) settings.endpoint.pop_back();

    if (settings.access_key_id.empty() || settings.secret_access_key.empty())
        throw std::invalid_argument("S3 needs credentials: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY");
    if (has_control_character(settings.access_key_id + settings.secret_access_key + settings.session_token))
        throw std::invalid_argument("the credentials for S3 have a line break or another control character in them");
    if (!has_only(settings.region, "-_")) throw std::invalid_argument("a region is a name such as eu-west-1");
    const std::string& url = settings.endpoint;
    if (!url.empty() && (!(url.starts_with("https://") || url.starts_with("http://")) ||
                         url.find_first_of("@?# ") != std::string::npos || has_control_character(url))) {
        throw std::invalid_argument("an endpoint is a URL such as https://HOST or http://HOST:PORT");
    }
    return settings;
}

std::string encoded_path(std::string_view key) {
    std::string path = url_encoded(key);
    for (std::size_t at = 0; (at = path.find("%2F", at)) != std::string::npos;) path.replace(at, 3, "/");
    return path;
}

time_point time_in(const char* text) {
    std::tm parts{};
    if (!(std::istringstream(text) >> std::get_time(&parts, "%Y-%m-%dT%H:%M:%S"))) return {};
    const auto month = std::chrono::year(parts.tm_year + 1900) / (parts.tm_mon + 1);
    return std::chrono::sys_days(month / parts.tm_mday) +
           std::chrono::seconds((parts.tm_hour * 60 + parts.tm_min) * 60 + parts.tm_sec);
}

/// The `<Error>` in a reply, if it has one.
struct reported_error {
    explicit reported_error(const std::string& body) {
        pugi::xml_document parsed;
        if (!parsed.load_buffer(body.data(), body.size())) return;
        const pugi::xml_node root = parsed.child("Error");
        code = root.child_value("Code");
        text = root.empty() ? "" : formatted(" {}: {}", code, root.child_value("Message"));
        for (const char* hint : {"Region", "Endpoint"}) {
            if (!root.child(hint).empty()) text += formatted(" ({}: {})", hint, root.child_value(hint));
        }
    }

    std::string code, text;
};

class s3_store final : public store {
public:
    s3_store(const std::string& location, s3_options settings) : name_(location) {
        const std::string_view rest = std::string_view(location).substr(std::string_view("s3://").size());
        const std::string bucket(rest.substr(0, rest.find('/')));
        prefix_ = rest.substr(std::min(rest.size(), bucket.size() + 1));
        if (!prefix_.empty() && !prefix_.ends_with('/')) prefix_ += '/';
        if (bucket.empty() || bucket.starts_with('.') || !has_only(bucket, ".-_"))
            throw std::invalid_argument(
                "s3:// is followed by the name of a bucket, of letters, digits, dots and hyphens");
        const std::string parts = '/' + prefix_;
        if (prefix_.size() > most_prefix_bytes || has_control_character(prefix_) ||
            std::ranges::any_of(std::array{"//", "/./", "/../"},
                                [&](const char* part) { return parts.find(part) != std::string::npos; })) {
            throw std::invalid_argument(
                "a prefix has up to 900 bytes, no control character, and no part that is empty, . or ..");
        }
        settings_ = completed(std::move(settings));
        const std::string amazon =
            formatted("s3.{}.amazonaws.com{}", settings_.region, settings_.region.starts_with("cn-") ? ".cn" : "");
        // Amazon's certificate does not cover a host name with more dots.
        bucket_url_ = !settings_.endpoint.empty()             ? settings_.endpoint + '/' + bucket
                      : bucket.find('.') != std::string::npos ? "https://" + amazon + '/' + bucket
                                                              : "https://" + bucket + '.' + amazon;
    }

    const std::string& name() const noexcept override { return name_; }

    bool create(const std::string& object, std::string_view bytes, std::filesystem::perms /*permissions*/) override {
        if (bytes.size() > most_object_bytes) throw error(errc::limit, name_, "an object would be past 5 GB");
        return ask("write " + object, {verb::put, url_of(object), {"If-None-Match: *"}, bytes},
                   [](const http_reply& got) {
                       return got.status == 412 || (got.status == 200 && reported_error(got.body).text.empty());
                   })
                   .status == 200;
    }

    std::optional<std::string> read(const std::string& object, std::uint64_t wanted_bytes) override {
        http_request request{verb::get, url_of(object), {}, {}, most_object_bytes};
        if (wanted_bytes != whole) request.headers.push_back(formatted("Range: bytes=0-{}", wanted_bytes - 1));
        http_reply reply = ask("read " + object, request, [](const http_reply& got) {
            // No object of ours is XML.
            if (got.status == 200 || got.status == 206)
                return !got.body.starts_with('<') || reported_error(got.body).text.empty();
            return got.status == 416 || is_no_such_key(got);
        });
        if (reply.status == 404) return std::nullopt;
        // No range fits an object that is empty.
        return reply.status == 416 ? "" : std::move(reply.body);
    }

    void list(const std::string& folder, const std::string& after,
              const std::function<void(const listed_object&)>& visit) override {
        const std::string query = "list-type=2&prefix=" + url_encoded(prefix_ + folder) +
                                  (after.empty() ? "" : "&start-after=" + url_encoded(prefix_ + after));
        for (std::string token;;) {
            pugi::xml_document page;
            pugi::xml_node result;
            const std::string url =
                bucket_url_ + "/?" + (token.empty() ? "" : "continuation-token=" + url_encoded(token) + '&') + query;
            // A listing may be cut off, or be an error, under the status 200.
            static_cast<void>(ask("list " + folder, {verb::get, url}, [&](const http_reply& got) {
                if (got.status != 200 || !page.load_buffer(got.body.data(), got.body.size())) return false;
                result = page.child("ListBucketResult");
                const std::string_view next = result.child_value("NextContinuationToken");
                return !result.empty() && (!is_truncated(result) || (!next.empty() && next != token));
            }));
            for (const pugi::xml_node one : result.children("Contents")) {
                const std::string_view key = one.child_value("Key");
                if (!key.starts_with(prefix_ + folder) || key.substr(prefix_.size()) <= after) continue;
                visit({std::string(key.substr(prefix_.size())), one.child("Size").text().as_ullong(),
                       time_in(one.child_value("LastModified"))});
            }
            if (!is_truncated(result)) return;
            token = result.child_value("NextContinuationToken");
        }
    }

    void remove(const std::string& object) override {
        static_cast<void>(ask("delete " + object, {verb::remove, url_of(object)}, [](const http_reply& got) {
            return got.status == 204 || (got.status == 200 && reported_error(got.body).text.empty()) ||
                   is_no_such_key(got);
        }));
    }

private:
    /// A missing bucket, or a proxy's own page, must not pass for a missing object.
    static bool is_no_such_key(const http_reply& got) {
        return got.status == 404 && reported_error(got.body).code == "NoSuchKey";
    }
    static bool is_truncated(pugi::xml_node result) { return result.child("IsTruncated").text().as_bool(); }

    /// 409 is a conflict with another conditional write, and 200 here a reply that was not what it said.
    static bool may_pass(const http_reply& got, const reported_error& reported) {
        if (got.status == 0) return !got.is_final;
        return got.status / 100 == 2 || got.status == 408 || got.status == 409 || got.status == 429 ||
               (got.status >= 500 && got.status != 501) || reported.code == "RequestTimeout";
    }

    [[nodiscard]] std::string url_of(const std::string& object) const {
        return bucket_url_ + '/' + encoded_path(prefix_ + object);
    }

    /// Repeats a request until its reply `is_answer`.
    http_reply ask(const std::string& action, const http_request& request,
                   const std::function<bool(const http_reply&)>& is_answer) {
        for (unsigned attempt = 1;; ++attempt) {
            http_reply reply = http_.send(request);
            if (is_answer(reply)) return reply;
            const reported_error reported(reply.body);
            const std::string cause =
                reply.status == 0 ? formatted("cannot {}: {}", action, reply.failure)
                                  : formatted("cannot {}: HTTP {}{}", action, reply.status,
                                              reported.text.empty() && reply.status == 200 ? " with a malformed reply"
                                                                                           : reported.text);
            if (attempt >= settings_.attempts || !may_pass(reply, reported)) throw error(errc::io, name_, cause);
            if (settings_.on_retry) settings_.on_retry(name_ + ": " + cause);
            // At random, so that those who failed together do not come back together.
            const std::uint64_t longest = std::uint64_t{100} << std::min(attempt - 1, 8U);
            std::this_thread::sleep_for(
                std::chrono::milliseconds(longest / 2 + detail::system_files().random() % (longest / 2)));
        }
    }

    const std::string name_;
    s3_options settings_;
    std::string prefix_, bucket_url_;
    signed_http http_{settings_};
};

}  // namespace

std::unique_ptr<store> open_s3_store(const std::string& location, s3_options settings) {
    return std::make_unique<s3_store>(location, std::move(settings));
}

}  // namespace tenure::replication

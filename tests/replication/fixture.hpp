#pragma once

#include <gtest/gtest.h>

#include <cstring>
#include <random>
#include <set>
#include <tenure/replication.hpp>

#include "disk/mail.hpp"
#include "io/environment.hpp"

namespace replication_test {

using namespace mail;
using namespace std::chrono_literals;
namespace fs = std::filesystem;
namespace replication = tenure::replication;

/// A folder, with a test's own code around each request.
class watched_store final : public replication::store {
public:
    explicit watched_store(const fs::path& folder) : real_(replication::open_store(folder.string())) {}

    /// They may block or throw.
    std::function<void()> before = [] {}, after_create = [] {};
    unsigned requests = 0, reads = 0;
    std::uint64_t created_bytes = 0, read_bytes = 0;

    const std::string& name() const noexcept override { return real_->name(); }
    bool create(const std::string& object, std::string_view bytes, fs::perms permissions) override {
        begin();
        const bool is_new = real_->create(object, bytes, permissions);
        created_bytes += is_new ? bytes.size() : 0;
        after_create();
        return is_new;
    }
    std::optional<std::string> read(const std::string& object, std::uint64_t wanted_bytes) override {
        begin();
        ++reads;
        std::optional<std::string> bytes = real_->read(object, wanted_bytes);
        read_bytes += bytes ? bytes->size() : 0;
        return bytes;
    }
    void list(const std::string& folder, const std::string& after,
              const std::function<void(const replication::listed_object&)>& visit) override {
        begin();
        real_->list(folder, after, visit);
    }
    void remove(const std::string& object) override {
        begin();
        real_->remove(object);
    }

private:
    void begin() {
        ++requests;
        before();
    }

    std::unique_ptr<replication::store> real_;
};

/// It does not compress.
inline std::string noise(std::size_t bytes, std::uint64_t seed) {
    std::mt19937_64 random(seed);
    std::string text(bytes + 8, '\0');
    for (std::size_t at = 0; at < bytes; at += 8) {
        const std::uint64_t next = random();
        std::memcpy(&text[at], &next, 8);
    }
    return text.erase(bytes);
}

class replicated : public in_folder {
protected:
    /// By name, with their bytes.
    [[nodiscard]] std::map<std::string, std::string> objects(const std::string& within = "") const {
        std::map<std::string, std::string> all;
        for (const auto& entry : fs::recursive_directory_iterator(home / within)) {
            if (entry.is_regular_file())
                all[entry.path().lexically_relative(home).generic_string()] = support::read_file(entry.path());
        }
        return all;
    }

    /// Also checks it.
    tenure::file<Mail> restored(const replication::restore_options& wanted = {}) {
        replication::restore(store, copy, wanted);
        EXPECT_TRUE(tenure::check(copy).clean());
        return tenure::open<Mail>(copy, {.read_only = true});
    }

    static replication::state commit(tenure::file<Mail>& file, replication::replicator& shipper, int unread) {
        file.edit().unread().set(unread);
        file.sync();
        return shipper.ship().value().state;
    }

    /// The log is cleaned and its space reused after a few commits.
    tenure::detail::environment tiny = tenure::detail::environment::tiny();
    fs::path home = folder / "store", copy = folder / "copy";
    watched_store store{home};
};

}  // namespace replication_test

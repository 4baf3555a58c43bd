#include "simulator/secrecy.hpp"

#include <algorithm>

#include "simulator/memory.hpp"

namespace simulator {
namespace {

using namespace tenure::detail;

/// The workloads have these names in their schemas, and most of their texts are runs of one letter.
bool has_marker(std::string_view bytes) {
    for (const std::string_view name : {"by_number", "readings", "old_letter", "parcels", "too long to sit"}) {
        if (bytes.find(name) != std::string_view::npos) return true;
    }
    for (std::size_t at = 1, run = 1; at < bytes.size(); ++at) {
        run = bytes[at] == bytes[at - 1] && bytes[at] >= 'a' && bytes[at] <= 'z' ? run + 1 : 1;
        if (run == 10) return true;
    }
    return false;
}

struct watched_cipher final : file_cipher {
    watched_cipher(std::shared_ptr<const file_cipher> cipher, secrecy& watching)
        : inner(std::move(cipher)), watch(watching) {}

    void seal(std::span<std::byte> text, std::span<const std::byte> context,
              std::span<std::byte, seal_bytes> seal) const noexcept override {
        const memory::exposure own(false);
        // If the text lies in a mapping, this is the moment at which a crash would leave it in the file.
        disk::show_mapped_stores();
        inner->seal(text, context, seal);
        watch.note_nonce(seal.data());
    }
    bool open(std::span<const std::byte> text, std::span<const std::byte> context,
              std::span<const std::byte, seal_bytes> seal, std::byte* plain) const noexcept override {
        return inner->open(text, context, seal, plain);
    }
    header_mac sign(std::span<const std::byte> bytes) const noexcept override { return inner->sign(bytes); }
    bool verify(std::span<const std::byte> bytes, const header_mac& mac) const noexcept override {
        return inner->verify(bytes, mac);
    }

    std::shared_ptr<const file_cipher> inner;
    secrecy& watch;
};

struct watched_keys final : key_source {
    explicit watched_keys(secrecy& watching) : watch(watching) {}

    std::shared_ptr<const file_cipher> make_cipher() const override {
        return std::make_shared<watched_cipher>(inner.front()->make_cipher(), watch);
    }
    wrapped_key wrap(const file_cipher& cipher) const override {
        const wrapped_key wrapped = inner.front()->wrap(*static_cast<const watched_cipher&>(cipher).inner);
        const memory::exposure own(false);
        watch.note_nonce(&wrapped[32]);
        return wrapped;
    }
    std::shared_ptr<const file_cipher> unwrap(const wrapped_key& wrapped, std::string_view name) const override {
        for (auto next = inner.begin();;) {
            try {
                return std::make_shared<watched_cipher>((*next)->unwrap(wrapped, name), watch);
            } catch (const tenure::error&) {
                if (++next == inner.end()) throw;
            }
        }
    }

    std::vector<std::shared_ptr<const key_source>> inner;
    secrecy& watch;
};

}  // namespace

secrecy::secrecy() {
    disk::on_any_write = [this](std::string_view bytes) {
        if (violation_.empty() && has_marker(bytes)) violation_ = "a disk was given a text in the clear";
    };
}

secrecy::~secrecy() { disk::on_any_write = nullptr; }

void secrecy::note_nonce(const std::byte* nonce) {
    std::array<std::byte, 24> bytes{};
    std::copy_n(nonce, bytes.size(), bytes.begin());
    if (!nonces_.insert(bytes).second && violation_.empty()) violation_ = "a nonce was used twice";
}

tenure::key secrecy::key_of(const std::vector<unsigned>& numbers) {
    const auto made = std::make_shared<watched_keys>(*this);
    for (const unsigned number : numbers) {
        while (keys_.size() <= number)
            keys_.push_back(tenure::key::from_bytes(std::vector(32, static_cast<std::byte>(keys_.size()))));
        made->inner.push_back(key_access::source_of(&keys_[number]));
    }
    return key_access::key_of(made);
}

workload secrecy::encrypted(workload work) {
    work.key_of = [this](const std::vector<unsigned>& numbers) { return key_of(numbers); };
    return work;
}

}  // namespace simulator

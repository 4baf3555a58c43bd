// A reader that follows docs/format.md and docs/format-encryption.md and shares no code with the library, to show
// that those pages suffice. It is for files that were closed, so it takes a torn tail for damage.

#include <gtest/gtest.h>
#include <sodium.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cstdint>
#include <map>
#include <numeric>
#include <optional>
#include <stdexcept>
#include <string>

#include "support/scratch.hpp"

namespace format_test {
namespace {

using std::string;
using u64 = std::uint64_t;
using by_id = std::map<u64, string>;

void require(bool holds, const char* what) {
    if (!holds) throw std::runtime_error(what);
}

unsigned char* raw(string& bytes) { return reinterpret_cast<unsigned char*>(bytes.data()); }
const unsigned char* raw(const string& bytes) { return reinterpret_cast<const unsigned char*>(bytes.data()); }
u64 xxh3(const string& bytes, u64 seed = 0) { return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed); }

string cut(const string& bytes, u64 at, u64 count) {
    require(at <= bytes.size() && count <= bytes.size() - at, "cut off");
    return bytes.substr(at, count);
}

u64 number(const string& bytes, u64 at, u64 count = 8) {
    u64 value = 0, shift = 0;
    for (const char byte : cut(bytes, at, count)) value |= u64{static_cast<unsigned char>(byte)} << 8 * shift++;
    return value;
}

string context(u64 kind, u64 where) {
    string bytes(1, static_cast<char>(kind));
    for (int shift = 0; shift < 64; shift += 8) bytes += static_cast<char>(where >> shift);
    return bytes;
}

/// `box` is a ciphertext, a nonce and a tag.
string unseal(const string& key, const string& box, const string& bound) {
    require(box.size() >= 40, "too short for a seal");
    string text(box.size() - 40, '\0');
    const unsigned char* nonce = raw(box) + text.size();
    const int failed = crypto_aead_xchacha20poly1305_ietf_decrypt_detached(
        raw(text), nullptr, raw(box), text.size(), nonce + 24, raw(bound), bound.size(), nonce, raw(key));
    require(failed == 0, "broken seal");
    return text;
}

string unwrap(const string& header, const string& secret) {
    const u64 kind = number(header, 104, 4), passes = number(header, 108, 4), kib = number(header, 112);
    string key = secret;
    if (kind == 2) {
        require(passes >= 1 && passes <= 64 && kib >= 8 && kib <= 1 << 20 && passes * kib <= 4 << 20, "costs");
        key.resize(32);
        const int failed = crypto_pwhash(raw(key), 32, secret.data(), secret.size(), raw(header) + 120, passes,
                                         kib * 1024, crypto_pwhash_ALG_ARGON2ID13);
        require(failed == 0, "Argon2id");
    }
    require((kind == 1 || kind == 2) && key.size() == 32, "kind of key");
    return unseal(key, cut(header, 160, 32) + cut(header, 136, 24) + cut(header, 192, 16), cut(header, 104, 32));
}

string subkey(const string& file_key, u64 id) {
    string key(32, '\0');
    require(crypto_kdf_derive_from_key(raw(key), 32, id, "tenure-1", raw(file_key)) == 0, "subkey");
    return key;
}

struct state {
    by_id allocations, places;
    by_id known;  // 'y' or 'n' for each byte of each allocation

    void apply(const string& records) {
        u64 at = 0;
        const auto varint = [&] {
            for (u64 value = 0, shift = 0;; shift += 7) {
                require(shift < 35, "long varint");
                const u64 byte = number(records, at++, 1);
                value |= (byte & 127) << shift;
                if (byte < 128) return value;
            }
        };
        enum : u64 { whole, put, write, splice, gap, free, segment };
        while (at < records.size()) {
            const u64 first = varint(), id = first / 8, kind = first % 8;
            require(id != 0 && kind <= segment, "unknown record");
            places.erase(id);
            if (kind == free) {
                allocations.erase(id);
                known.erase(id);
                continue;
            }
            const bool anew = kind == whole || kind == segment;
            const u64 size = kind == put ? varint() : 0, offset = anew ? 0 : varint();
            u64 removed = kind == splice || kind == gap ? varint() : 0;
            const u64 count = kind == segment ? 20 : varint();
            const string bytes = kind == gap ? string(count, '\0') : cut(records, at, count);
            if (kind != gap) at += count;
            if (!anew && kind != put && !allocations.contains(id)) continue;
            string &target = allocations[id], &mask = known[id];
            if (anew || (kind == put && target.size() != size)) target = mask = string(size, 'n');
            if (kind == put || kind == write) removed = count;
            require(offset + removed <= target.size(), "outside the allocation");
            target.replace(offset, removed, bytes);
            mask.replace(offset, removed, count, kind == gap ? 'n' : 'y');
            if (kind == segment) places[id] = bytes;
        }
    }
};

/// Without a secret, it replays only the records in the clear of an encrypted file, and leaves its segments sealed.
struct reader : state {
    string file, header, key;
    bool encrypted = false;
    by_id segments;

    explicit reader(const string& name, const std::optional<string>& secret = {})
        : file(support::read_file(TENURE_GOLDEN_DIR "/" + name)) {
        require(sodium_init() >= 0, "libsodium");
        for (const u64 at : {0, 4096}) read_header(cut(file, at, 248), secret);
        read_log();
        for (const auto& [id, mask] : known) require(!mask.empty() && mask.find('n') == string::npos, "unknown bytes");
        for (const auto& [id, place] : places) {
            const string bytes = cut(file, number(place, 0), number(place, 16, 4));
            require(xxh3(bytes) == number(place, 8), "segment's checksum");
            segments[id] = key.empty() ? bytes : unseal(key, bytes, context(16, number(place, 0)));
        }
    }

    void read_header(const string& copy, const std::optional<string>& secret) {
        require(copy.starts_with("\x89Tenure\n") && number(copy, 64) == xxh3(cut(copy, 0, 64)), "header's checksum");
        require(number(copy, 8, 4) == 1 && number(copy, 12, 4) < 4, "newer format");
        encrypted = (number(copy, 12, 4) & 2) != 0;
        require(encrypted ? number(copy, 240) == xxh3(cut(copy, 0, 240)) : !secret, "not intact as an encrypted file");
        if (secret) {
            const string file_key = unwrap(copy, *secret);
            require(crypto_auth_verify(raw(copy) + 208, raw(copy), 208, raw(subkey(file_key, 2))) == 0, "MAC");
            key = subkey(file_key, 1);
        }
        if (header.empty() || number(copy, 32) > number(header, 32)) header = copy;
    }

    void read_log() {
        enum : u64 { extent = 1, link, salt, part, commit, listing };
        const u64 file_salt = number(header, 24), start = number(header, 48), synced = number(header, 56);
        u64 offset = number(header, 40), position = start, kind = link, checksum = 0;
        string tag = encrypted ? cut(header, 72, 16) : "";
        while (position < synced) {
            const bool opens = kind == link;
            const u64 length = number(file, offset + 1, 3), before = checksum;
            const string payload = cut(file, offset + 4, length);
            kind = number(file, offset, 1);
            checksum = xxh3(cut(file, offset, 4) + payload, file_salt + position + (opens ? 0 : before));
            require(checksum == number(file, offset + 4 + length), "frame's checksum");
            require(kind >= extent && kind <= listing && length <= 65536 && opens == (kind == extent), "misplaced");
            if (kind == extent) {
                require(number(payload, 0) == file_salt && number(payload, 8) == position, "another's extent");
                require(position == start || number(payload, 16) == before, "extent of another link");
                require(payload.substr(24) == tag, "extent's tag");
            } else if ((kind == part || kind == commit) && encrypted) {
                const u64 count = number(payload, length - 42, 2), sealed = length - 42 - count;
                const string clear = cut(payload, sealed, count);
                const string box = cut(payload, 0, sealed) + cut(payload, length - 40, 40);
                apply(clear);
                if (!key.empty()) apply(unseal(key, box, context(kind, position).append(tag).append(clear)));
                tag = cut(payload, length - 16, 16);
            } else if (kind == part || kind == commit) {
                apply(payload);
            }
            offset = kind == link ? number(payload, 0) : offset + length + 12;
            position += length + 12;
        }
        require(position == synced && kind == commit, "no commit ends at the synced position");
        require(!encrypted || tag == cut(header, 88, 16), "synced tag");
        require(number(file, offset, 4) == 0, "frames beyond the synced position");
    }

    by_id spare(u64 at) const {
        const string bytes = cut(file, at + 20, number(file, at + 18, 2));
        require(xxh3(cut(file, at + 8, 12) + bytes, number(header, 24)) == number(file, at), "spare's checksum");
        state held;
        held.apply(encrypted ? unseal(key, bytes, context(17 + number(file, at + 16, 2), number(file, at + 8)))
                             : bytes);
        return held.allocations;
    }
};

/// A number at the end of `text` must end there, or "number 12" would pass for "number 1".
bool holds(const by_id& all, const string& text) {
    const auto digit = [](char c) { return c >= '0' && c <= '9'; };
    for (const auto& [id, bytes] : all)
        for (auto at = bytes.find(text); at != string::npos; at = bytes.find(text, at + 1))
            if (!digit(text.back()) || !digit(bytes[at + text.size()])) return true;
    return false;
}

string counting_key(char first = 0) {
    string key(32, '\0');
    std::iota(key.begin(), key.end(), first);
    return key;
}

constexpr const char* with_key = "encrypted/1.1-key.tenure";
constexpr const char* with_passphrase = "encrypted/1.1-passphrase.tenure";
constexpr const char* erased = "this value is gone from the final state";

TEST(EncryptedFormat, APassphraseGivesTheAllocationsOfThePlainFile) {
    const reader plain("1.0-closed.tenure"), sealed(with_passphrase, "gölden passphrase");
    EXPECT_GT(plain.allocations.size(), 20U);
    EXPECT_EQ(sealed.allocations, plain.allocations);
}

TEST(EncryptedFormat, AKeyGivesTheFinalState) {
    const reader read(with_key, counting_key());
    const auto anywhere = [&](const string& text) {
        return holds(read.allocations, text) || holds(read.segments, text);
    };
    EXPECT_NE(read.allocations.at(1).find("shelves"), string::npos);
    for (int n = 1; n < 300; ++n) EXPECT_EQ(anywhere(support::long_text(n)), n != 7) << n;
    EXPECT_TRUE(holds(read.segments, string(9000, 'L')));
    EXPECT_FALSE(anywhere(erased));
}

TEST(EncryptedFormat, TheRecordsInTheClearNameTheSegments) {
    const reader keyless(with_key);
    EXPECT_FALSE(keyless.places.empty());
    EXPECT_EQ(keyless.places, reader(with_key, counting_key()).places);
    EXPECT_EQ(keyless.allocations, keyless.places);
}

TEST(EncryptedFormat, BothSparesOpen) {
    const reader read(with_key, counting_key());
    EXPECT_EQ(read.spare(512), (by_id{{1, read.allocations.at(1)}}));
    const by_id second = read.spare(4608);
    EXPECT_FALSE(second.empty());
    for (const auto& [id, bytes] : second) EXPECT_EQ(bytes, read.allocations.at(id)) << id;
}

TEST(EncryptedFormat, NoTextLiesInTheFile) {
    const string file = reader(with_key).file;
    for (const string& text : {string("shelves"), string(16, 'L'), string(erased)})
        EXPECT_EQ(file.find(text), string::npos) << text;
    for (int n = 1; n < 300; ++n) EXPECT_EQ(file.find(support::long_text(n)), string::npos) << n;
}

TEST(EncryptedFormat, AWrongKeyDoesNotUnwrap) {
    EXPECT_THROW(unwrap(reader(with_key).header, counting_key(1)), std::runtime_error);
    EXPECT_THROW(unwrap(reader(with_passphrase).header, "golden passphrase"), std::runtime_error);
}

}  // namespace
}  // namespace format_test

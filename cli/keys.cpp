#include "keys.hpp"

#include <sodium.h>

#include <algorithm>
#include <array>

#include "input.hpp"
#include "system.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

/// A secret on its way into a key. It is never copied, and is wiped at the end.
class secret_text {
public:
    secret_text() = default;
    secret_text(const secret_text&) = delete;
    secret_text& operator=(const secret_text&) = delete;
    ~secret_text() { sodium_memzero(bytes_.data(), bytes_.size()); }

    [[nodiscard]] std::span<unsigned char> room() noexcept { return bytes_; }

    std::string_view read(const std::string& path) {
        const input_stream stream = open_input(path);
        if (is_terminal(stream.get())) return ask("Secret: ");
        // A buffer would keep a copy.
        std::setvbuf(stream.get(), nullptr, _IONBF, 0);
        const std::size_t count = std::fread(bytes_.data(), 1, bytes_.size(), stream.get());
        if (std::ferror(stream.get()) != 0) fail_to_read();
        if (count == bytes_.size()) throw tenure::error(tenure::errc::limit, "", "no key or passphrase is 4 KiB long");
        return first(count);
    }

    std::string_view ask(const std::string& prompt) { return first(ask_secret(prompt, bytes_)); }

private:
    [[nodiscard]] std::string_view first(std::size_t count) const {
        return {reinterpret_cast<const char*>(bytes_.data()), count};
    }

    std::array<unsigned char, 4096> bytes_{};
};

[[noreturn]] void refuse_secret(const std::string& cause) { throw tenure::error(tenure::errc::malformed, "", cause); }

tenure::key key_in(std::string_view contents) {
    constexpr std::size_t size = tenure::key::size_bytes;
    const bool is_phrase =
        std::ranges::all_of(contents,
                            [](char byte) { return byte == '\n' || byte == '\r' || (byte >= ' ' && byte <= '~'); }) &&
        contents.find_first_of(" \n") != std::string_view::npos;
    if (contents.size() == size && !is_phrase) return tenure::key::from_bytes(std::as_bytes(std::span(contents)));
    const std::string_view text = without_mark(contents);
    secret_text decoded;
    const std::span<unsigned char> bytes = decoded.room().first(size);
    const char* const blanks = " \t\r\n";
    std::size_t count = 0;
    if ((sodium_hex2bin(bytes.data(), size, text.data(), text.size(), blanks, &count, nullptr) == 0 && count == size) ||
        (sodium_base642bin(bytes.data(), size, text.data(), text.size(), blanks, &count, nullptr,
                           sodium_base64_VARIANT_ORIGINAL) == 0 &&
         count == size)) {
        return tenure::key::from_bytes(std::as_bytes(bytes));
    }
    refuse_secret(
        "a key is 32 random bytes, or those as 64 hexadecimal digits or in standard base64, and this file of " +
        counted(contents.size(), "byte") + " is neither; for a passphrase there is --passphrase-file");
}

std::string_view secret_line_in(std::string_view contents) {
    const std::string_view text = without_mark(contents);
    // Were a key file taken for one, its first line might be only a few bytes.
    const auto is_binary = [](unsigned char byte) {
        return byte < ' ' && byte != '\t' && byte != '\r' && byte != '\n';
    };
    if (std::ranges::any_of(text, is_binary)) refuse_secret("this is not text; for a key there is --key-file");
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    if (line.empty()) refuse_secret("its first line, which is the secret, is empty");
    return line;
}

tenure::key passphrase_in(std::string_view contents) { return tenure::key::from_passphrase(secret_line_in(contents)); }

std::optional<tenure::key> key_named_by(const arguments& given, const std::string& prefix) {
    const std::string for_key = "--" + prefix + "key-file", for_passphrase = "--" + prefix + "passphrase-file";
    given.require_at_most_one({for_key, for_passphrase});
    if (!given.has(for_key) && !given.has(for_passphrase)) return std::nullopt;
    const std::string path = given[given.has(for_key) ? for_key : for_passphrase];
    // Not by its path, which may be the secret itself, given by mistake.
    return about(given.has(for_key) ? for_key : for_passphrase, [&] {
        secret_text contents;
        return (given.has(for_key) ? key_in : passphrase_in)(contents.read(path));
    });
}

std::optional<tenure::key> key_of_arguments;
std::map<std::string, tenure::key> keys_asked_for;  // By path.

}  // namespace

std::vector<parameter> key_options(const std::string& prefix) {
    const std::string which = prefix.empty() ? "the" : "the new";
    return {option("--" + prefix + "key-file", "PATH", "Has " + which + " key: 32 bytes, raw or as hex or base64"),
            option("--" + prefix + "passphrase-file", "PATH", "Has " + which + " passphrase on its first line")};
}

void read_given_key(const arguments& given) {
    const auto is_standard_input = [](const auto& named) { return named.second.back() == "-"; };
    for (const auto& named : given.given) {
        if (named.first.ends_with("-file") && is_standard_input(named) &&
            std::ranges::count_if(given.given, is_standard_input) > 1)
            throw std::runtime_error(named.first + " and another argument cannot both come from standard input");
    }
    key_of_arguments = key_named_by(given, "");
}

const tenure::key* given_key() { return key_of_arguments ? &*key_of_arguments : nullptr; }

const tenure::key* key_for(const std::string& path, key_need need) {
    if (given_key() != nullptr && need != key_need::if_encrypted) return given_key();
    if (const auto asked = keys_asked_for.find(path); asked != keys_asked_for.end()) return &asked->second;
    try {
        if (!tenure::is_encrypted(tenure::utf8_path(path))) return nullptr;
    } catch (const tenure::error&) {
        // The command meets it again, and knows what to say.
        return nullptr;
    }
    if (given_key() != nullptr) return given_key();
    secret_text typed;
    const bool is_optional = need == key_need::optional;
    const std::string_view answer =
        can_ask() ? typed.ask("Passphrase for " + printable(path) + (is_optional ? " (or none): " : ": ")) : "";
    if (!answer.empty()) return &keys_asked_for.emplace(path, tenure::key::from_passphrase(answer)).first->second;
    if (is_optional) return nullptr;
    throw tenure::error(tenure::errc::wrong_key, path, "the file is encrypted; give --key-file or --passphrase-file");
}

std::string read_secret_line(const arguments& given, const std::string& name) {
    return about(name, [&] {
        secret_text contents;
        return std::string(secret_line_in(contents.read(given[name])));
    });
}

tenure::key new_key(const arguments& given, const std::string& prefix) {
    if (const std::optional<tenure::key> named = prefix.empty() ? key_of_arguments : key_named_by(given, prefix))
        return *named;
    if (!can_ask()) {
        throw std::runtime_error("there is no terminal to ask on; give --" + prefix + "key-file or --" + prefix +
                                 "passphrase-file");
    }
    secret_text first, second;
    const std::string_view typed = first.ask("New passphrase: ");
    if (typed.empty()) throw std::runtime_error("the passphrase is empty");
    if (second.ask("The same again: ") != typed) throw std::runtime_error("the two passphrases differ");
    return tenure::key::from_passphrase(typed);
}

}  // namespace cli

// encrypt, decrypt and rekey.
#include "command.hpp"
#include "files.hpp"
#include "keys.hpp"
#include "progress.hpp"

namespace cli {
namespace {

/// Before any key is asked for.
void require_convertible(const arguments& given, bool is_encrypted) {
    const std::string path = given["FILE"];
    if (tenure::is_encrypted(tenure::utf8_path(path)) != is_encrypted) {
        throw std::runtime_error(path + (is_encrypted
                                             ? ": the file is not encrypted"
                                             : ": the file is encrypted already; tenure rekey changes its key"));
    }
    if (given.has("TO")) require_target(given["TO"], {path}, given.has("--force"));
}

status rewrite(const arguments& given, const tenure::key* old_key, const tenure::key* next_key) {
    const progress shown("Rewriting");
    tenure::rekey(tenure::utf8_path(given["FILE"]), tenure::utf8_path(given[given.has("TO") ? "TO" : "FILE"]), next_key,
                  {.key = old_key});
    return status::success;
}

status run_encrypt(const arguments& given) {
    require_convertible(given, false);
    const tenure::key next = new_key(given, "");
    return rewrite(given, nullptr, &next);
}

status run_decrypt(const arguments& given) {
    require_convertible(given, true);
    return rewrite(given, key_for(given["FILE"]), nullptr);
}

status run_rekey(const arguments& given) {
    require_convertible(given, true);
    const tenure::key* old = key_for(given["FILE"]);
    // So that a wrong one is refused before the new one is asked for.
    static_cast<void>(tenure::is_encrypted(tenure::utf8_path(given["FILE"]), {.key = old}));
    const tenure::key next = new_key(given, "new-");
    return rewrite(given, old, &next);
}

std::vector<parameter> conversion_parameters(std::vector<parameter> more = {}) {
    more.insert(more.begin(), {{"FILE", "The file, which is replaced atomically unless TO is given"},
                               {"TO", "A new file to write instead", parameter::form::optional},
                               flag("--force", "Replace TO if it exists")});
    return more;
}

}  // namespace

command encrypt_command() {
    return {"encrypt", "Encrypt a file", conversion_parameters(), "tenure encrypt notes.tenure --key-file notes.key",
            run_encrypt};
}

command decrypt_command() {
    return {"decrypt", "Turn an encrypted file into one in the clear", conversion_parameters(),
            "tenure decrypt notes.tenure plain.tenure", run_decrypt};
}

command rekey_command() {
    return {"rekey", "Encrypt all of a file anew, under another key", conversion_parameters(key_options("new-")),
            "tenure rekey notes.tenure --key-file old.key --new-key-file new.key", run_rekey};
}

}  // namespace cli

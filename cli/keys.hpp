#pragma once

#include <tenure/crypto.hpp>

#include "command.hpp"

/// How the command comes by keys. No secret is ever among its arguments.
namespace cli {

/// `--key-file` and `--passphrase-file`, or with the `prefix` "new-" those of a key to come.
std::vector<parameter> key_options(const std::string& prefix = "");

/// Reads the key that the arguments name, if any, for the functions below. Throws if its file holds none.
void read_given_key(const arguments& given);
/// Null if there is none.
const tenure::key* given_key();

enum class key_need {
    required,
    optional,      ///< The user may answer nothing, and there need be no terminal.
    if_encrypted,  ///< A file in the clear is fine too, although a key was given.
};

/// The key for a file: the one that was given, or for an encrypted file one that it asks for on the terminal.
/// Null if it needs none.
const tenure::key* key_for(const std::string& path, key_need need = key_need::required);

/// The first line of the file that this option names, as for a passphrase.
std::string read_secret_line(const arguments& given, const std::string& name);

/// A key for a file to come, from the options with this prefix, or asked for twice.
tenure::key new_key(const arguments& given, const std::string& prefix);

}  // namespace cli

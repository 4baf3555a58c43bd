#pragma once

#include <functional>
#include <string>
#include <tenure/dynamic_file.hpp>
#include <vector>

#include "command.hpp"

/// How the commands open the files that they are given.
namespace cli {

/// Never changes a byte, and works beside a writer.
tenure::dynamic_file open_to_read(const std::string& path);
/// The same for one of several files, so that a key which was given need not be for this one.
tenure::dynamic_file open_beside(const std::string& path);
/// Loads the command's FILE, and then has `work` take a turn at it, for which it waits as `--wait` says. It closes the
/// file, and never creates one.
void take_turn(const arguments& given, const std::function<void(tenure::dynamic_file&)>& work);

/// The types of a Tenure file, or those in a JSON schema, which "-" reads from standard input.
tenure::schema read_types(const std::string& path);

/// Makes one change, frees any cycle that it cut off, and syncs.
void edit_file(const arguments& given, const std::function<void(tenure::dynamic_file&)>& change);

/// Throws unless a new file may take the name `target`: it is free or, with `replace`, that of a regular file which
/// is none of the command's `sources`.
void require_target(const std::string& target, const std::vector<std::string>& sources, bool replace);

}  // namespace cli

#pragma once

#include <functional>
#include <string>

#include "log/frame.hpp"

namespace tenure::detail {

/// Reads what is left of a damaged log, oldest first: `on_frame` gets each intact frame that holds records, and
/// `on_loss` a line for each stretch between them that is lost. A torn tail is no loss, and is left out.
/// Throws as `read_header` does if nothing in the file shows it to be a log.
void scavenge(disk_file& disk, const std::function<void(const frame&)>& on_frame,
              const std::function<void(std::string)>& on_loss);

}  // namespace tenure::detail

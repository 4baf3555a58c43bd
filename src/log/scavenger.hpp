#pragma once

#include <string>

#include "log/frame.hpp"
#include "log/keyring.hpp"
#include "log/spares.hpp"

namespace tenure::detail {

/// Is told what is left of a log, oldest first.
class log_finds {
public:
    /// Before all else: the file's header, or a guess at it.
    virtual void on_header(const header& fields) = 0;
    /// An intact frame that holds records, opened.
    virtual void on_frame(const frame& found) = 0;
    /// A stretch that is lost, as a line for the user. A torn tail is no loss.
    virtual void on_loss(std::string cause) = 0;
    /// A spare that was written at this point of the log or, within a lost stretch, before it is reported.
    virtual void on_spare(spare found) = 0;
    /// A spare from before the log's start, or from after its end.
    virtual void on_stray_spare(spare found) = 0;

protected:
    ~log_finds() = default;
};

/// Reads a log past its damage. Throws as `read_header` does if nothing in the file shows it to be a log.
void scavenge(disk_file& disk, keyring& keys, log_finds& finds);

}  // namespace tenure::detail

#pragma once

#include <gtest/gtest.h>

#include <tenure/disk_map.hpp>
#include <tenure/on_disk.hpp>
#include <tenure/tenure.hpp>

#include "support/scratch.hpp"

namespace mail {

using support::failure_of;
using support::long_text;
using tenure::errc;

struct Message {
    tenure::string body{};
    bool seen = false;

    friend bool operator==(const Message&, const Message&) = default;
};
TENURE_RECORD(Message, body, seen)

struct Mail {
    int unread = 0;
    tenure::disk_map<int, Message> messages{}, archive{};
    tenure::on_disk<tenure::string> wallpaper{};
};
TENURE_RECORD(Mail, unread, messages, archive, wallpaper)

inline void add_messages(tenure::file<Mail>& file, int first, int end) {
    file.transact([&] {
        for (int id = first; id < end; ++id) file.edit().messages().insert_or_assign(id, {long_text(id)});
    });
}

class in_folder : public testing::Test {
protected:
    support::scratch folder;
    std::filesystem::path path = folder / "mail";
};

}  // namespace mail

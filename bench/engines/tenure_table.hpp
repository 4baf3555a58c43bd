#pragma once

#include <tenure/disk_map.hpp>
#include <tenure/tenure.hpp>

#include "engines/table.hpp"

namespace bench {

struct Message {
    tenure::string text{};
};
TENURE_RECORD(Message, text)

using MessagesOnDisk = tenure::disk_map<std::uint64_t, Message>;

template <class Map>
class TenureTable final : public Table {
public:
    TenureTable(const std::string& path, bool read_only) : file_(tenure::open<Map>(path, {.read_only = read_only})) {}

    void append(std::uint32_t key, std::string_view text) override { update(key, text); }
    void update(std::uint32_t key, std::string_view text) override { file_.edit().insert_or_assign(key, {text}); }
    void transact(const std::function<void()>& work) override { file_.transact(work); }

    void look_up(std::uint32_t key, const Visitor& visit) override { visit(key, file_->at(key).text); }
    void scan(const Visitor& visit) override {
        for (const auto& [key, message] : *file_) visit(static_cast<std::uint32_t>(key), message.text);
    }

private:
    tenure::file<Map> file_;
};

}  // namespace bench

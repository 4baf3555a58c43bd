// The objects of a store. An input has the heads and bodies of a few, and their checksums are made for them.

#include <map>
#include <tenure/on_disk.hpp>
#include <tenure/replication.hpp>
#include <tenure/tenure.hpp>

#include "fuzzer.hpp"
#include "replication/objects.hpp"
#include "replication/retention.hpp"
#include "support/scratch.hpp"

namespace {

using namespace tenure::replication;

struct memory_store final : store {
    std::map<std::string, std::string> objects;
    const std::string title = "store";

    const std::string& name() const noexcept override { return title; }
    bool create(const std::string& object, std::string_view bytes, std::filesystem::perms) override {
        return objects.emplace(object, bytes).second;
    }
    std::optional<std::string> read(const std::string& object, std::uint64_t) override {
        return objects.contains(object) ? std::optional(objects.at(object)) : std::nullopt;
    }
    void list(const std::string& folder, const std::string& after,
              const std::function<void(const listed_object&)>& visit) override {
        for (const auto& [object, bytes] : objects) {
            if (object.starts_with(folder) && object > after) visit({object, bytes.size()});
        }
    }
    void remove(const std::string& object) override { objects.erase(object); }
};

void add_field(std::string& input, std::string_view field) {
    input.append({static_cast<char>(field.size()), static_cast<char>(field.size() >> 8)}).append(field);
}

std::string_view take_field(std::string_view& input) {
    if (input.size() < 2) return std::exchange(input, {});
    const std::string_view field =
        input.substr(2, static_cast<unsigned char>(input[0]) | static_cast<unsigned char>(input[1]) << 8);
    input.remove_prefix(2 + field.size());
    return field;
}

}  // namespace

std::vector<std::string> fuzzer::seeds() {
    const support::scratch folder;
    auto file = tenure::open<tenure::on_disk<tenure::string>>(folder / "f");
    memory_store shipped;
    std::vector<std::string> inputs;
    for (int turn = 0; turn < 5; ++turn) {
        file.edit().set(tenure::string(support::long_text(turn)));
        file.sync();
        replicator(folder / "f", shipped, {.starts_afresh = turn == 3}).ship();
        std::string& input = inputs.emplace_back();
        for (const auto& [name, bytes] : shipped.objects) {
            add_field(input, name);
            add_field(input, envelope::head(name, bytes));
            add_field(input, envelope::body(name, bytes));
        }
    }
    return inputs;
}

void fuzzer::test(std::string_view input) {
    memory_store all;
    while (!input.empty()) {
        const std::string_view name = take_field(input), head = take_field(input);
        all.objects[std::string(name)] = envelope::make(name, head, take_field(input));
    }
    const support::scratch folder;
    succeeds([&] { static_cast<void>(generations(all)); });
    succeeds([&] { restore(all, folder / "restored"); });
    try {
        succeeds([&] { static_cast<void>(unneeded_objects(all, time_point::max())); });
    } catch (const std::runtime_error&) {
        // It has named some damage.
    }

    memory_store growing;
    replica copy(growing, folder / "replica");
    for (auto one = all.objects.lower_bound("m"); one != all.objects.end(); ++one) growing.objects.insert(*one);
    for (auto one = all.objects.begin(); one != all.objects.lower_bound("m"); ++one) {
        growing.objects.insert(*one);
        succeeds([&] { copy.catch_up(); });
    }
}

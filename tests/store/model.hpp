#pragma once

#include <algorithm>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "io/environment.hpp"
#include "journal/journal.hpp"
#include "simulator/memory.hpp"

/// A journal beside the simplest thing that it could be: a map from ids to strings.
namespace model {

using tenure::detail::allocation_id;
using state = std::map<allocation_id, std::string>;

/// An optimised build tries every case of a sweep. Any other tries one in so many.
constexpr std::size_t stride([[maybe_unused]] std::size_t unoptimised) {
#ifdef __OPTIMIZE__
    return 1;
#else
    return unoptimised;
#endif
}

inline state state_of(const tenure::detail::image& loaded) {
    state found;
    loaded.for_each([&](allocation_id id, const tenure::detail::unique_bytes& bytes) {
        if (bytes) found[id].assign(reinterpret_cast<const char*>(bytes_of(bytes.get())), bytes->count);
    });
    return found;
}

/// What a read-only open finds.
inline state load(const std::filesystem::path& path, tenure::options settings = {}) {
    settings.read_only = true;
    tenure::detail::image loaded;
    tenure::detail::journal::open(path, settings, loaded);
    return state_of(loaded);
}

/// Gathers changes, and commits them. An id that a commit creates may not be changed again within it.
class store final : public tenure::detail::contents {
public:
    explicit store(const std::filesystem::path& path, const tenure::options& settings = {}) {
        tenure::detail::image loaded;
        const simulator::memory::exposure library(true);
        journal_ = tenure::detail::journal::open(path, settings, loaded);
        journal_->start_writing(*this);
        now_ = state_of(loaded);
    }
    explicit store(const tenure::options& settings) : journal_(tenure::detail::journal::in_memory(settings)) {
        journal_->start_writing(*this);
    }

    tenure::detail::journal* operator->() { return journal_.get(); }
    [[nodiscard]] const state& now() const { return now_; }
    /// As the space bounds count it.
    [[nodiscard]] std::uint64_t live_bytes() const {
        std::uint64_t total = 0;
        for (const auto& entry : now_) total += entry.second.size() + 8;
        return total;
    }

    store& create(std::uint32_t number, std::string bytes) {
        remember(allocation_id{number});
        now_[allocation_id{number}] = std::move(bytes);
        created_.push_back(allocation_id{number});
        return *this;
    }
    store& splice(std::uint32_t number, std::size_t offset, std::size_t removed, const std::string& bytes) {
        std::string& changed = now_.at(allocation_id{number});
        undo_.push_back({allocation_id{number}, offset, bytes.size(), changed.substr(offset, removed)});
        changed.replace(offset, removed, bytes);
        edits_.push_back({allocation_id{number}, static_cast<std::uint32_t>(offset),
                          static_cast<std::uint32_t>(removed), static_cast<std::uint32_t>(bytes.size())});
        inserted_ += bytes;
        return *this;
    }
    store& free(std::uint32_t number) {
        remember(allocation_id{number});
        now_.erase(allocation_id{number});
        freed_.push_back(allocation_id{number});
        return *this;
    }

    /// Takes the changes back if the journal refuses them.
    void commit() {
        try {
            const simulator::memory::exposure library(true);
            journal_->commit({created_, edits_, std::as_bytes(std::span(inserted_)), freed_});
        } catch (...) {
            roll_back();
            forget();
            throw;
        }
        forget();
    }

    /// Gathers one to four changes to ids up to `id_count`, of up to `max_bytes` each.
    store& change_randomly(std::mt19937_64& random, std::uint32_t id_count, std::size_t max_bytes) {
        const auto below = [&](std::size_t limit) { return static_cast<std::size_t>(random() % limit); };
        const auto some_bytes = [&](std::size_t least) {
            std::string bytes(least + below(below(4) == 0 ? max_bytes : 12), '\0');
            const std::uint64_t pattern = random();
            for (std::size_t i = 0; i < bytes.size(); i += 1 + i / 64)
                bytes[i] = static_cast<char>((pattern >> i % 57) + i);
            return bytes;
        };
        for (std::size_t count = 1 + below(4); count > 0; --count) {
            const auto number = static_cast<std::uint32_t>(1 + below(id_count));
            const allocation_id id{number};
            if (std::ranges::count(created_, id) + std::ranges::count(freed_, id) > 0) continue;
            const bool edited = std::ranges::count(edits_, id, &tenure::detail::edit::id) > 0;
            if (!now_.contains(id) || (below(24) == 0 && !edited)) {
                create(number, some_bytes(1));
                continue;
            }
            const std::size_t size = now_[id].size(), offset = below(size + 1);
            const std::string bytes = some_bytes(0);
            switch (below(12)) {
                case 0: free(number); continue;
                case 1: splice(number, 0, 0, bytes); break;
                case 2:
                case 3: splice(number, size, 0, bytes); break;
                case 4: splice(number, offset, below(size - offset + 1), bytes); break;
                case 5: splice(number, 0, std::min(size, bytes.size()), ""); break;
                case 6: splice(number, offset, 0, bytes); break;
                default: splice(number, offset, std::min(size - offset, bytes.size()), bytes.substr(0, size - offset));
            }
            if (now_[id].empty()) below(2) == 0 ? free(number) : splice(number, 0, 0, some_bytes(1));
        }
        return *this;
    }

    std::uint32_t size_bytes(allocation_id id) const noexcept override {
        return static_cast<std::uint32_t>(now_.find(id)->second.size());
    }
    void read(allocation_id id, std::uint32_t offset_bytes, std::span<std::byte> out) const noexcept override {
        now_.find(id)->second.copy(reinterpret_cast<char*>(out.data()), out.size(), offset_bytes);
    }

private:
    struct undo {
        allocation_id id;
        std::size_t offset, inserted;
        std::string removed;
    };

    void remember(allocation_id id) { undo_.push_back({id, 0, std::string::npos, now_[id]}); }
    void roll_back() {
        for (auto step = undo_.rbegin(); step != undo_.rend(); ++step) {
            if (now_[step->id].replace(step->offset, step->inserted, step->removed).empty()) now_.erase(step->id);
        }
    }
    void forget() noexcept {
        created_.clear();
        edits_.clear();
        inserted_.clear();
        freed_.clear();
        undo_.clear();
    }

    state now_;
    std::vector<allocation_id> created_, freed_;
    std::vector<tenure::detail::edit> edits_;
    std::string inserted_;
    std::vector<undo> undo_;
    std::unique_ptr<tenure::detail::journal> journal_;
};

}  // namespace model

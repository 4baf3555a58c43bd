#include "simulator/disk.hpp"

#include <algorithm>
#include <cstring>
#include <list>
#include <set>
#include <vector>

#include "simulator/memory.hpp"

namespace simulator {

using tenure::errc;
using tenure::detail::disk_file;
using tenure::detail::file_identity;
using tenure::detail::open_mode;

constexpr std::size_t page_bytes = 128;

struct disk::inode {
    /// A write, or without bytes a change of the size to `offset`.
    struct change {
        std::size_t offset;
        std::string bytes;
    };
    struct mapping {
        std::size_t offset;
        std::string bytes;
    };

    std::uint64_t number = 0;
    std::string cache, durable;
    std::vector<change> unsynced;
    std::list<mapping> mappings;
    std::multiset<std::uint64_t> pins;
    std::set<std::pair<std::uint64_t, const void*>> marks;  ///< With the files that have them.
    tenure::writer_kind holder = tenure::writer_kind::none;
    unsigned waiters = 0;
    bool sync_failed = false;

    void resize(std::size_t size) {
        cache.resize(size);
        unsynced.push_back({size, {}});
    }

    void write(std::size_t offset, std::string_view bytes) {
        if (offset + bytes.size() > cache.size()) resize(offset + bytes.size());
        cache.replace(offset, bytes.size(), bytes);
        unsynced.push_back({offset, std::string(bytes)});
        if (on_any_write)
            on_any_write(std::string_view(cache).substr(offset - std::min<std::size_t>(offset, 16), bytes.size() + 32));
        for (mapping& mapped : mappings) cache.copy(mapped.bytes.data(), mapped.bytes.size(), mapped.offset);
    }

    /// A store dirties its whole page. That also covers stores which changed nothing, and so cannot be seen here.
    void absorb_mapped_stores() {
        for (const mapping& mapped : mappings) {
            if (mapped.offset + mapped.bytes.size() > cache.size()) throw std::logic_error("a mapping was cut off");
            const char* const cached = cache.data() + mapped.offset;
            if (std::memcmp(cached, mapped.bytes.data(), mapped.bytes.size()) == 0) continue;
            std::size_t first = 0, end = mapped.bytes.size();
            while (cached[first] == mapped.bytes[first]) ++first;
            while (cached[end - 1] == mapped.bytes[end - 1]) --end;
            first -= first % page_bytes;
            end += -end % page_bytes;
            write(mapped.offset + first, mapped.bytes.substr(first, end - first));
        }
    }

    /// What the medium holds once it has been given only some of the unsynced changes.
    std::string partly_written(std::mt19937_64& random, bool keeps_size) const {
        const std::uint64_t keep_percent = std::array{0, 30, 60, 90, 98, 100}[random() % 6];
        const std::size_t sector_bytes = std::array{16U, 128U, 512U}[random() % 3];
        const bool tears = random() % 2 == 0;
        std::string medium = durable;
        for (const change& next : unsynced) {
            if (next.bytes.empty() && (keeps_size || random() % 100 < keep_percent)) medium.resize(next.offset);
            const std::size_t end = next.offset + next.bytes.size();
            for (std::size_t at = next.offset, sector_end = 0; at < end; at = sector_end) {
                sector_end = std::min(end, (at / sector_bytes + 1) * sector_bytes);
                std::size_t first = at, last = sector_end;
                if (random() % 100 >= keep_percent) {
                    if (!tears) continue;
                    (random() % 2 == 0 ? first : last) = at + random() % (sector_end - at);
                }
                last = std::min(last, medium.size());
                if (first < last) medium.replace(first, last - first, next.bytes, first - next.offset, last - first);
            }
        }
        return medium;
    }

    [[nodiscard]] bool can_evict(std::size_t page) const {
        const auto touches = [page](const auto& range) {
            // A change of the size concerns all that lies beyond it.
            return range.offset < page + page_bytes &&
                   (range.bytes.empty() || page < range.offset + range.bytes.size());
        };
        return std::ranges::none_of(unsynced, touches) && std::ranges::none_of(mappings, touches);
    }

    /// Returns how many pages now show other bytes.
    unsigned evict_some(std::mt19937_64& random) {
        unsigned count = 0;
        const std::size_t size = std::min(cache.size(), durable.size());
        for (std::size_t page = 0; page < size; page += page_bytes) {
            const std::size_t bytes = std::min(page_bytes, size - page);
            if (cache.compare(page, bytes, durable, page, bytes) == 0 || !can_evict(page) || random() % 2 == 0)
                continue;
            cache.replace(page, bytes, durable, page, bytes);
            ++count;
        }
        return count;
    }

    void sync() {
        for (const change& next : unsynced) {
            if (next.bytes.empty()) {
                durable.resize(next.offset);
            } else {
                durable.replace(next.offset, next.bytes.size(), next.bytes);
            }
        }
        unsynced.clear();
    }
};

class disk::file final : public disk_file {
public:
    file(disk& home, std::string name, std::shared_ptr<inode> node, bool writes)
        : disk_file(std::move(name)), home_(home), node_(std::move(node)), writes_(writes) {}
    ~file() override {
        file::unlock();
        if (pin_) node_->pins.erase(*pin_);
        std::erase_if(node_->marks, [this](const auto& mark) { return mark.second == this; });
    }

    std::unique_ptr<disk_file> replaced;

    file_identity identity() const noexcept override { return {1, node_->number}; }
    std::uint64_t size() override { return node_->cache.size(); }

    void reserve(std::uint64_t offset, std::uint64_t bytes) override {
        const memory::exposure own(false);
        const bool fails = home_.begin(operation::reserve);
        const std::uint64_t end = offset + bytes;
        const bool fits = end <= size() + free_bytes();
        // One that fails may have taken some blocks, which hold a header but are smaller than any extent.
        const std::uint64_t taken =
            fails || !fits ? std::min(home_.random() % end, size() + free_bytes()) / 96 * 96 : end;
        if (taken > size()) node_->resize(static_cast<std::size_t>(taken));
        if (fails) fail();
        if (!fits) fail(errc::disk_full);
    }

    void truncate(std::uint64_t bytes) override {
        const memory::exposure own(false);
        if (home_.begin(operation::truncate)) fail();
        node_->resize(static_cast<std::size_t>(bytes));
    }

    std::byte* map(std::uint64_t offset, std::size_t bytes) noexcept override {
        const memory::exposure own(false);
        if (!home_.mappable) return nullptr;
        const auto start = static_cast<std::size_t>(offset);
        node_->mappings.push_back({start, node_->cache.substr(start, bytes)});
        return reinterpret_cast<std::byte*>(node_->mappings.back().bytes.data());
    }

    void unmap(std::byte* mapped, std::size_t) noexcept override {
        const memory::exposure own(false);
        node_->absorb_mapped_stores();
        node_->mappings.remove_if([&](auto& entry) { return entry.bytes.data() == reinterpret_cast<char*>(mapped); });
    }

    void sync() override {
        const memory::exposure own(false);
        if (!home_.begin(operation::sync)) return node_->sync();
        node_->durable = node_->partly_written(home_.random_, true);
        node_->unsynced.clear();
        node_->sync_failed = true;
        fail();
    }

    void sync_name() override {
        const memory::exposure own(false);
        if (home_.begin(operation::sync)) fail();
        if (home_.exists(name())) home_.durable_names_[name()] = home_.names_.at(name());
    }

    void publish() override {
        const memory::exposure own(false);
        if (home_.begin(operation::write)) fail();
        home_.names_[name()] = node_;
    }

    void lock(const tenure::detail::lock_terms& terms) override {
        const memory::exposure own(false);
        if (node_->holder != tenure::writer_kind::none && home_.while_waiting) {
            ++node_->waiters;
            home_.while_waiting();
            --node_->waiters;
        }
        if (node_->holder != tenure::writer_kind::none) fail(errc::locked);
        node_->holder = terms.takes_turns ? tenure::writer_kind::takes_turns : tenure::writer_kind::exclusive;
        has_lock_ = true;
    }
    void unlock() noexcept override {
        if (std::exchange(has_lock_, false)) node_->holder = tenure::writer_kind::none;
    }
    bool is_lock_wanted() noexcept override { return node_->waiters != 0; }
    tenure::writer_kind other_writer() override { return has_lock_ ? tenure::writer_kind::none : node_->holder; }
    void set_mark(std::uint64_t position, bool is_set) override {
        const memory::exposure own(false);
        is_set ? void(node_->marks.emplace(position, this)) : void(node_->marks.erase({position, this}));
    }
    std::vector<tenure::detail::position_range> marks_of_others() override {
        std::vector<tenure::detail::position_range> found;
        for (const auto& [position, owner] : node_->marks) {
            if (owner != this) found.push_back({position, position + 1});
        }
        return found;
    }

private:
    void show_pin(std::uint64_t position) override {
        const memory::exposure own(false);
        home_.pins_taken += position == no_pin ? 1 : 0;
        if (pin_) node_->pins.erase(*pin_);
        pin_ = node_->pins.insert(position);
    }
    std::uint64_t lowest_pin_of_others() noexcept override {
        return node_->pins.empty() ? no_pin : *node_->pins.begin();
    }

    [[noreturn]] void fail(errc code) const { throw tenure::error(code, name(), "simulated failure"); }
    [[noreturn]] void fail() const { fail(home_.failing->code); }

    std::uint64_t free_bytes() const {
        return std::min<std::uint64_t>(home_.capacity_bytes - std::min(home_.capacity_bytes, home_.used_bytes()),
                                       1U << 30);
    }
    std::size_t transferred(std::size_t asked) {
        return home_.short_transfers && asked > 0 && home_.random() % 2 == 0 ? 1 + home_.random() % asked : asked;
    }

    std::size_t read_some(std::uint64_t offset, std::span<std::byte> out) override {
        const memory::exposure own(false);
        if (home_.begin(operation::read)) fail();
        const std::size_t count = copy_out(offset, out.first(transferred(out.size())));
        if (count > 0 && !has_lock_ && home_.during_read && !std::exchange(home_.in_read_, true)) {
            home_.during_read();
            home_.in_read_ = false;
            node_->absorb_mapped_stores();
            const std::size_t tear = home_.random() % count;
            home_.random() % 2 == 0 ? copy_out(offset, out.first(tear))
                                    : copy_out(offset + tear, out.subspan(tear, count - tear));
        }
        return count;
    }

    std::size_t copy_out(std::uint64_t offset, std::span<std::byte> out) {
        if (offset >= size()) return 0;
        return node_->cache.copy(reinterpret_cast<char*>(out.data()), out.size(), static_cast<std::size_t>(offset));
    }

    std::size_t write_some(std::uint64_t offset, std::span<const std::byte> bytes) override {
        const memory::exposure own(false);
        if (!writes_ || !has_lock_) throw std::logic_error("a write without the writer's lock");
        if (home_.begin(operation::write)) fail();
        if (offset + bytes.size() > size() + free_bytes()) fail(errc::disk_full);
        const std::size_t count = transferred(bytes.size());
        node_->write(static_cast<std::size_t>(offset), {reinterpret_cast<const char*>(bytes.data()), count});
        return count;
    }

    disk& home_;
    std::shared_ptr<inode> node_;
    bool writes_;
    bool has_lock_ = false;
    std::optional<std::multiset<std::uint64_t>::iterator> pin_;
};

namespace {
std::set<disk*> all_disks;
}

void disk::show_mapped_stores() {
    for (disk* one : all_disks) {
        for (const auto& entry : one->inodes_) {
            if (const auto node = entry.lock()) node->absorb_mapped_stores();
        }
    }
}

disk::disk(std::uint64_t seed) : random_(seed) {
    all_disks.insert(this);
    setting.files = this;
    setting.background_turn = [this] {
        const memory::exposure own(false);
        absorb_mapped_stores();
        return random_() % 100 < background_percent;
    };
}

disk::~disk() { all_disks.erase(this); }

tenure::options disk::options(tenure::durability level) const {
    return {.durability = level, .environment = &setting, .wait_for_disk = is_waited_for, .key = key ? &*key : nullptr};
}

std::shared_ptr<disk::inode> disk::make_inode() {
    auto node = std::make_shared<inode>();
    inodes_.push_back(node);
    node->number = inodes_.size();
    return node;
}

std::uint64_t disk::used_bytes() const {
    std::uint64_t used = 0;
    for (const auto& entry : inodes_) {
        if (const auto node = entry.lock()) used += node->cache.size();
    }
    return used;
}

void disk::absorb_mapped_stores() {
    for (const auto& entry : names_) entry.second->absorb_mapped_stores();
}

bool disk::begin(operation kind) {
    for (const auto& entry : inodes_) {
        const auto node = entry.lock();
        if (!node) continue;
        node->absorb_mapped_stores();
        if (node->sync_failed && random_() % 100 < eviction_percent) evictions += node->evict_some(random_);
    }
    if (before && !in_hook_) {
        in_hook_ = true;
        before(kind);
        in_hook_ = false;
    }
    if (is_caller_dead) throw tenure::error(errc::io, "", "killed");
    if (!failing || failing->kind != kind) return false;
    if (failing->after > 0) {
        --failing->after;
        return false;
    }
    if (!failing->for_good) failing->after = std::numeric_limits<unsigned>::max();
    ++failures;
    return true;
}

std::unique_ptr<disk> disk::after_power_cut() {
    absorb_mapped_stores();
    auto survivor = std::make_unique<disk>(random_());
    survivor->key = key;
    for (const auto& [name, newest] : names_) {
        const inode* node = newest.get();
        if (random_() % 2 == 0) node = durable_names_.contains(name) ? durable_names_.at(name).get() : nullptr;
        if (node != nullptr) survivor->set_contents(name, node->partly_written(random_, false));
    }
    return survivor;
}

std::unique_ptr<disk> disk::after_process_crash() {
    absorb_mapped_stores();
    auto survivor = std::make_unique<disk>(random_());
    survivor->key = key;
    const auto copy_of = [&](const inode& original) {
        auto node = survivor->make_inode();
        node->cache = original.cache;
        node->durable = original.durable;
        node->unsynced = original.unsynced;
        node->sync_failed = original.sync_failed;
        return node;
    };
    for (const auto& [name, node] : names_) survivor->names_[name] = copy_of(*node);
    for (const auto& [name, node] : durable_names_) {
        survivor->durable_names_[name] = node == names_.at(name) ? survivor->names_[name] : copy_of(*node);
    }
    return survivor;
}

std::string disk::contents(const std::string& name) {
    absorb_mapped_stores();
    return names_.at(name)->cache;
}

void disk::set_contents(const std::string& name, std::string bytes) {
    const auto node = names_[name] = durable_names_[name] = make_inode();
    node->cache = bytes;
    node->durable = std::move(bytes);
}

std::optional<file_identity> disk::find(const std::filesystem::path& path) {
    const memory::exposure own(false);
    return exists(path.string()) ? std::optional(file_identity{1, names_.at(path.string())->number}) : std::nullopt;
}

std::unique_ptr<disk_file> disk::open_unlocked(const std::filesystem::path& path, open_mode mode,
                                               std::filesystem::perms /*permissions*/) {
    const memory::exposure own(false);
    if (!exists(path.string())) {
        if (mode != open_mode::write_or_create) throw tenure::error(errc::io, path.string(), "no such file");
        names_[path.string()] = make_inode();
    }
    return std::make_unique<file>(*this, path.string(), names_.at(path.string()), mode != open_mode::read);
}

std::unique_ptr<disk_file> disk::stage(const std::filesystem::path& target, const file_identity& original,
                                       std::filesystem::perms /*permissions*/) {
    const memory::exposure own(false);
    auto staged = std::make_unique<file>(*this, target.string(), make_inode(), true);
    staged->lock({});
    if (exists(target.string())) {
        staged->replaced = open(target, open_mode::write);
        if (staged->replaced->identity().inode == original.inode)
            throw tenure::error(errc::locked, target.string(), "itself");
    }
    return staged;
}

}  // namespace simulator

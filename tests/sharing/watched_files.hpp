#pragma once

#include <functional>

#include "io/environment.hpp"

namespace support {

/// Real files, with a test's own code before each sync, read and write. Unlike the simulator it is for any threads.
class watched_files final : public tenure::detail::file_system {
    using disk_file = tenure::detail::disk_file;
    using path = std::filesystem::path;

public:
    /// Set before any file is opened. They may block or throw.
    std::function<void()> before_sync = [] {};
    std::function<void()> before_read = [] {};
    std::function<void()> before_write = [] {};
    std::function<void()> after_unlock = [] {};  ///< It may only block.
    tenure::detail::environment setting{.files = this};

    std::unique_ptr<disk_file> open_unlocked(const path& name, tenure::detail::open_mode mode,
                                             std::filesystem::perms permissions) override {
        return std::make_unique<file>(*this, real_.open_unlocked(name, mode, permissions));
    }
    std::optional<tenure::detail::file_identity> find(const path& name) override { return real_.find(name); }
    std::unique_ptr<disk_file> stage(const path& target, const tenure::detail::file_identity& original,
                                     std::filesystem::perms permissions) override {
        return real_.stage(target, original, permissions);
    }
    std::uint64_t random() override { return real_.random(); }

private:
    class file final : public disk_file {
    public:
        file(watched_files& home, std::unique_ptr<disk_file> real)
            : disk_file(real->name()), home_(home), real_(std::move(real)) {}

        tenure::detail::file_identity identity() const override { return real_->identity(); }
        std::uint64_t size() override { return real_->size(); }
        std::size_t write_some(std::uint64_t offset, std::span<const std::byte> bytes) override {
            home_.before_write();
            return real_->write_some(offset, bytes);
        }
        void reserve(std::uint64_t offset, std::uint64_t bytes) override { real_->reserve(offset, bytes); }
        void truncate(std::uint64_t bytes) override { real_->truncate(bytes); }
        std::byte* map(std::uint64_t, std::size_t) noexcept override { return nullptr; }
        void unmap(std::byte*, std::size_t) noexcept override {}
        void sync() override { home_.before_sync(); }
        void sync_name() override {}
        void publish() override {}
        void lock(const tenure::detail::lock_terms& terms) override { real_->lock(terms); }
        void unlock() noexcept override {
            real_->unlock();
            home_.after_unlock();
        }
        bool is_lock_wanted() noexcept override { return real_->is_lock_wanted(); }
        tenure::writer_kind other_writer() override { return real_->other_writer(); }

    private:
        void set_mark(std::uint64_t position, bool is_set) override { real_->set_mark(position, is_set); }
        std::vector<tenure::detail::position_range> marks_of_others() override { return real_->marks_of_others(); }
        void show_pin(std::uint64_t) override {}
        std::uint64_t lowest_pin_of_others() noexcept override { return real_->lowest_pin(); }
        std::size_t read_some(std::uint64_t offset, std::span<std::byte> out) override {
            home_.before_read();
            return real_->read(offset, out);
        }

        watched_files& home_;
        std::unique_ptr<disk_file> real_;
    };

    file_system& real_ = tenure::detail::system_files();
};

}  // namespace support

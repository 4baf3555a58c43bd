#include "simulator/archive.hpp"
#include "simulator/editing_program.hpp"

namespace simulator {
namespace {

class archive_program final : public editing_program<tenure::file<archive::root>> {
public:
    archive_program(tenure::file<archive::root> file, disk& home) : editing_program(std::move(file)), home_(home) {
        if (values().empty()) throw tenure::error(tenure::errc::io, "", "a sync failed in opening, and pages are gone");
    }

    description rehearse(std::uint64_t seed) override {
        std::string before = values();
        rehearsed_ = editing_program::rehearse(seed);
        shown_ = std::move(before);
        return rehearsed_;
    }
    void perform() override {
        editing_program::perform();
        shown_ = rehearsed_.values;
    }

private:
    [[nodiscard]] std::string values() const override {
        const disk::calm reading(home_);
        try {
            return shown_ = archive::spell(*file_);
        } catch (const tenure::error& failure) {
            // A failed sync has dropped the segment, and the file takes no more commits.
            if (failure.code() != tenure::errc::corrupt || home_.evictions == 0) throw;
            return shown_;
        }
    }
    [[nodiscard]] bool holds_detached() const override { return false; }

    bool change(bool /*rehearsal*/) override {
        archive::model expected = [&] {
            const memory::exposure own(false);
            const disk::calm reading(home_);
            file_.begin().rollback();
            return archive::model_of(*file_);
        }();
        std::mt19937_64 random(seed_);
        file_.transact([&] {
            for (std::size_t left = 1 + random() % 4; left > 0; --left) archive::edit(file_.edit(), expected, random());
            file_.edit().serial().set(seed_);
        });
        return false;
    }

    disk& home_;
    description rehearsed_;
    mutable std::string shown_;
};

}  // namespace

workload archive_workload() {
    return {[](const auto& name, const auto& settings, std::uint64_t seed) {
                if (seed % 2 == 0) archive::fill(tenure::open<archive::old_root>(name, settings).edit(), seed / 2);
            },
            [](const auto& name, tenure::options settings) {
                settings.debug_heap = true;
                auto file = [&] {
                    const memory::exposure library(true);
                    return tenure::open<archive::root>(name, settings);
                }();
                return std::make_unique<archive_program>(std::move(file),
                                                         static_cast<disk&>(*settings.environment->files));
            },
            [](const auto& name, tenure::options settings) {
                const bool leaks = checked_leaks(name, settings);
                settings.read_only = true;
                return description{archive::spell(*tenure::open<archive::root>(name, settings)), leaks};
            }};
}

}  // namespace simulator

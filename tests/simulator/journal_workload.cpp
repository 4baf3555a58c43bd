#include "simulator/memory.hpp"
#include "simulator/trial.hpp"
#include "store/model.hpp"

namespace simulator {
namespace {

description description_of(const model::state& state) {
    description text;
    for (const auto& [id, bytes] : state) {
        text.values +=
            std::to_string(static_cast<std::uint32_t>(id)) + ':' + std::to_string(bytes.size()) + ':' + bytes;
    }
    return text;
}

class journal_program final : public program {
public:
    journal_program(const std::string& name, const tenure::options& settings) : file_(name, settings) {}

    description describe() override { return description_of(file_.now()); }
    description rehearse(std::uint64_t seed) override {
        std::mt19937_64 random(seed);
        file_.change_randomly(random, 12, 300);
        return describe();
    }
    void perform() override { file_.commit(); }
    void sync() override { exposed(&journal::sync); }
    void compact() override { exposed(&journal::compact); }
    void change_key(const tenure::key& next) override {
        const memory::exposure library(true);
        file_->change_key(next);
    }
    void close() override {
        const memory::exposure library(true);
        file_->close();
    }
    void backup(const std::string& target) override {
        const memory::exposure library(true);
        file_->backup(target);
    }

private:
    using journal = tenure::detail::journal;

    void exposed(void (journal::*call)()) {
        const memory::exposure library(true);
        (file_.operator->()->*call)();
    }

    model::store file_;
};

}  // namespace

workload journal_workload() {
    return {
        .open = [](const auto& name,
                   const auto& settings) { return std::make_unique<journal_program>(name, settings); },
        .inspect = [](const auto& name, const auto& settings) { return description_of(model::load(name, settings)); }};
}

}  // namespace simulator

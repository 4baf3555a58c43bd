#include <numeric>
#include <vector>

#include "workloads/workloads.hpp"

namespace bench {
namespace {

/// Fills a map, then replaces, appends to, inserts and erases its texts at random.
class TextWriter {
public:
    TextWriter(Engine& engine, std::uint32_t texts) : engine_(engine), live_(texts), next_key_(texts) {
        std::iota(live_.begin(), live_.end(), 0);
        engine_.begin();
        for (const std::uint32_t key : live_) put(key);
        engine_.commit();
    }

    void step() {
        ++steps_;
        const std::uint32_t percent = random_.below(100);
        std::uint32_t& key = live_[random_.below(live_.size())];
        if (percent < 40) {
            put(key);
        } else if (percent < 70) {
            engine_.append_text(key_of(key), random_text(random_, 10, 30));
        } else if (percent < 85 || live_.size() == 1) {
            put(live_.emplace_back(next_key_++));
        } else {
            engine_.erase_text(key_of(key));
            key = live_.back();
            live_.pop_back();
        }
    }

    [[nodiscard]] std::uint64_t steps() const { return steps_; }

private:
    void put(std::uint32_t key) { engine_.put_text(key_of(key), random_text(random_, 50, 500)); }

    Engine& engine_;
    std::vector<std::uint32_t> live_;
    std::uint32_t next_key_;
    Random random_;
    std::uint64_t steps_ = 0;
};

std::uint32_t text_count(const Trial& trial) { return trial.records / 10; }

/// Standard containers that have been through the same steps.
std::unique_ptr<Engine> model_after(const Trial& trial, std::uint64_t steps) {
    auto model = open_standard("", Mode::survive_crash);
    for (TextWriter writer(*model, text_count(trial)); writer.steps() < steps;) writer.step();
    return model;
}

}  // namespace

void churn(const Trial& trial) {
    verify_reopened(trial, isolated([&] {
                        const auto engine = trial.open();
                        TextWriter writer(*engine, text_count(trial));
                        report_commits(trial, *engine, [&] { writer.step(); });
                        if (trial.is_tenure()) report_pauses(trial, [&] { writer.step(); });
                        return model_after(trial, writer.steps())->contents_digest();
                    }));
}

void churn_without_waiting(const Trial& trial) {
    verify_reopened(trial, isolated([&] {
                        const auto engine = trial.open(Mode::never_wait);
                        TextWriter writer(*engine, text_count(trial));
                        report_worst(trial, [&] { writer.step(); });
                        return model_after(trial, writer.steps())->contents_digest();
                    }));
}

void lookup(const Trial& trial) {
    isolated([&] { return TextWriter(*trial.open(), text_count(trial)).steps(); });
    isolated([&] {
        const auto engine = trial.open();
        Random random;
        std::vector<Label<12>> keys;
        while (keys.size() < text_count(trial)) keys.push_back(key_of(random.below(text_count(trial))));
        const auto look_up_each_in = [&](Engine& store) {
            std::size_t sum = 0;
            for (const auto& key : keys) sum += store.look_up(key);
            return sum;
        };
        engine->begin();
        const std::size_t sum = look_up_each_in(*engine);
        const double seconds = time_per_call(trial.seconds / 4, 1, [&] { verify(look_up_each_in(*engine) == sum); });
        trial.report("", seconds / text_count(trial));
        engine->commit();
        verify(sum == look_up_each_in(*model_after(trial, 0)));
        return 0;
    });
}

}  // namespace bench

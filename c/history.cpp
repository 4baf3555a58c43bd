// Undo, other writers' commits, and notifications of both.
#include "boundary.hpp"

using namespace tenure::c;

struct tenure_subscription {
    tenure::subscription active;
};

namespace {

template <class Question>
tenure_status answer(bool* result, Question question) noexcept {
    give(result, false);
    return guarded([&] { give(result, question()); });
}

}  // namespace

tenure_status tenure_keep_history(tenure_file* file, size_t steps) {
    return guarded([&] { file_of(file).keep_history(steps); });
}

tenure_status tenure_undo(tenure_file* file, bool* had_step) {
    return answer(had_step, [&] { return file_of(file).undo(); });
}

tenure_status tenure_redo(tenure_file* file, bool* had_step) {
    return answer(had_step, [&] { return file_of(file).redo(); });
}

tenure_status tenure_refresh(tenure_file* file, bool* has_changed) {
    return answer(has_changed, [&] { return file_of(file).refresh(); });
}

tenure_status tenure_wait(tenure_file* file, uint32_t timeout_ms, bool* has_moved) {
    return answer(has_moved, [&] { return file_of(file).wait(std::chrono::milliseconds(timeout_ms)); });
}

tenure_status tenure_subscribe(tenure_file* file, tenure_callback callback, void* context,
                               tenure_subscription** subscription) {
    give(subscription, nullptr);
    return guarded([&] {
        required(callback, "callback");
        required(subscription, "subscription");
        open_file& state = *required(file, "file")->state;
        *subscription =
            new tenure_subscription{state.file.on_change([&state, callback, context](const tenure::changes& commit) {
                const std::vector<std::string> paths = commit.paths();
                std::vector<const char*> pointers(paths.size());
                std::ranges::transform(paths, pointers.begin(), [](const std::string& path) { return path.c_str(); });
                state.calling_back = std::this_thread::get_id();
                callback(context, pointers.data(), pointers.size());
                state.calling_back = std::thread::id();
            })};
    });
}

void tenure_unsubscribe(tenure_subscription* subscription) { delete subscription; }

#include <tenure/json.hpp>
#include <tenure/path_steps.hpp>

#include "boundary.hpp"

using namespace tenure::c;

/// It finds its container anew for each step, so no edit can leave it dangling.
struct tenure_iterator {
    using view = tenure::view;
    using kind = tenure::kind;

    tenure_iterator(std::shared_ptr<open_file> of, std::string pointer, const view& root)
        : state(std::move(of)), container_(std::move(pointer)) {
        const view whole = shown_by(tenure::json::at(root, container_), &container_);
        type_ = whole.type();
        if (has_keys(whole)) {
            next_key_ = tenure::dynamic_file::scratch(whole.schema().rooted_at(whole.descriptor().members[0].type));
            note_next(whole, whole.items().begin());
        } else if (whole.kind() != kind::variant) {
            static_cast<void>(whole.size());
        }
    }

    /// False at the end.
    bool advance(const view& root) {
        if (is_done_) return false;
        const view whole = shown_by(tenure::json::at(root, container_));
        if (whole.type() != type_) refuse("the value is no longer of the type that it had");
        if (has_keys(whole)) {
            auto at = whole.kind() == kind::map ? whole.locate(**next_key_) : whole.lower_bound(**next_key_);
            is_done_ = at == view::iterator::end_of(whole);
            if (is_done_ && whole.kind() == kind::map) refuse("the key that was to come next has been removed");
            if (is_done_) return false;
            key = tenure::json::key_token(at->key);
            note_next(whole, ++at);
        } else if (next_index_ >= (whole.kind() == kind::variant ? 1 : whole.size())) {
            return !(is_done_ = true);
        } else {
            key = whole.kind() == kind::variant  ? alternative_token(whole.schema(), whole.descriptor(), whole.index())
                  : whole.kind() == kind::record ? whole.descriptor().members[next_index_].name
                                                 : std::to_string(next_index_);
            ++next_index_;
        }
        entry_pointer = container_ + tenure::path_step(key);
        return true;
    }

    const std::shared_ptr<open_file> state;
    std::string key, entry_pointer;

private:
    static bool has_keys(const view& whole) {
        return whole.kind() == kind::map || whole.kind() == kind::sorted_map || whole.kind() == kind::disk_map;
    }
    void note_next(const view& map, const view::iterator& next) {
        is_done_ = next == view::iterator::end_of(map);
        if (!is_done_) next_key_->edit().set(next->key);
    }
    [[noreturn]] void refuse(const char* cause) const {
        throw tenure::error(tenure::errc::stale_guard, state->file.name(), cause);
    }

    std::string container_;
    tenure::type_id type_{};
    std::optional<tenure::dynamic_file> next_key_;
    std::size_t next_index_ = 0;
    bool is_done_ = false;
};

tenure_status tenure_iterate(tenure_file* file, const char* pointer, tenure_iterator** iterator) {
    give(iterator, nullptr);
    return guarded([&] {
        required(iterator, "iterator");
        *iterator = file_of(file).read([&](const tenure::view& root) {
            return new tenure_iterator(file->state, required(pointer, "pointer"), root);
        });
    });
}

tenure_status tenure_next(tenure_iterator* iterator, tenure_entry* entry) {
    give(entry, {});
    bool has_entry = false;
    const tenure_status status = guarded([&] {
        required(entry, "entry");
        tenure_iterator& walk = *required(iterator, "iterator");
        has_entry = walk.state->file.read([&](const tenure::view& root) { return walk.advance(root); });
        if (!has_entry) return;
        const bool has_zero = walk.key.find('\0') != std::string::npos;
        *entry = {walk.key.c_str(), walk.key.size(), has_zero ? nullptr : walk.entry_pointer.c_str()};
    });
    return status == TENURE_OK && !has_entry ? TENURE_END : status;
}

void tenure_end_iteration(tenure_iterator* iterator) { delete iterator; }

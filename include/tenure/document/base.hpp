#pragma once

#include <tenure/core/compiler.hpp>
#include <tenure/detail/file_base.hpp>
#include <tenure/document/walk.hpp>

namespace tenure::detail {

/// The walks over one type of model, and its twin.
struct model_type {
    const root_type* root;
    void* (*make)();
    void (*destroy)(void* model) noexcept;
    block* (*build)(const void* model, document_walk& state);
    bool (*equal)(const void* model, const void* twin, walk& state);
    void (*update)(const void* model, const void* twin, const position& at, walk& state);
    void (*restore)(void* model, const void* twin, walk& state);
};

class document_state;

/// All of `document<T>` but its model. Once it is closed, these throw `errc::closed`, except `stats` and `recovery`.
class TENURE_API document_base {
public:
    document_base(document_base&& other) noexcept;
    document_base& operator=(document_base&& other) noexcept;
    /// Closes without saving, and never throws.
    ~document_base();

    /// Stores what differs from the last save as one commit and one undo step, and returns whether anything did.
    /// It reads the whole model. If it throws, the file and the model are as they were.
    bool save(const step& described = {});
    /// Saves to `path`, which it replaces atomically, and goes on with that file. The old one stays as last saved.
    void save_as(const std::filesystem::path& path);
    /// Whether the model differs from the last save. It reads the model up to the first difference.
    [[nodiscard]] bool modified() const;
    /// Puts the last saved state back, by assigning only what differs.
    void revert();

    void keep_history(std::size_t steps);
    void keep_history(const history_limits& limits);
    void clear_history();
    /// With history on, this first saves unsaved changes as a step, so that `redo` brings them back.
    bool undo();
    /// With unsaved changes, this does nothing and returns false.
    bool redo();
    /// Whether those would return true. Each may call `modified`.
    [[nodiscard]] bool can_undo() const;
    [[nodiscard]] bool can_redo() const;
    /// Of the steps that those would take. Unsaved changes have no label. Each may call `modified`.
    [[nodiscard]] std::string_view undo_label() const;
    [[nodiscard]] std::string_view redo_label() const;
    /// `callback` runs after each save, undo and redo that changed something, and finds the model as that left it.
    subscription on_change(std::function<void(const changes&)> callback);

    /// As those of `file`. A refresh that finds a change discards unsaved ones.
    bool refresh();
    template <class Count, class Period>
    bool wait(std::chrono::duration<Count, Period> timeout) const {
        return saved().wait(timeout);
    }

    /// As those of `file`. They know only what is saved.
    void sync();
    void compact();
    void change_key(const key& new_key);
    void backup(const std::filesystem::path& target);
    /// The model stays, unsaved changes included.
    void close();
    [[nodiscard]] std::uint64_t revision() const;
    [[nodiscard]] std::size_t history_bytes() const;
    [[nodiscard]] tenure::census census() const;
    [[nodiscard]] tenure::recovery recovery() const;
    [[nodiscard]] tenure::stats stats() const;

protected:
    /// Without a `path`, it is in memory.
    document_base(const std::filesystem::path* path, const options& settings, const model_type& type,
                  std::span<const migration> migrations, bool follows);

    [[nodiscard]] engine& opened() const;
    void write_by(const step& described, const std::function<void()>& change);

    /// Throws `errc::closed` if this was moved from.
    [[nodiscard]] void* model() const {
        if (model_ == nullptr) static_cast<void>(state());
        return model_;
    }

private:
    [[nodiscard]] document_state& state() const;
    [[nodiscard]] const file_base& saved() const;

    std::unique_ptr<document_state> state_;
    void* model_;
};

}  // namespace tenure::detail

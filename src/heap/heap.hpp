#pragma once

#include <memory>
#include <string>
#include <tenure/core/place.hpp>
#include <tenure/schema.hpp>

#include "heap/decoder.hpp"
#include "heap/ledger.hpp"
#include "heap/quarantine.hpp"
#include "memory/image.hpp"

namespace tenure::detail {

/// The values of one file in memory, as numbered allocations. It is filled once, by `load` or `plant`, and after that
/// only an `editor` changes it. It knows nothing of logs, so it can also serve just to encode or decode a value.
class heap {
public:
    /// `debug` is `options::debug_heap`.
    explicit heap(std::string name, bool debug = false);
    heap(const heap&) = delete;
    heap& operator=(const heap&) = delete;
    ~heap() { clear(); }

    /// Before it is filled.
    void start_stamps_at(std::uint64_t first) noexcept { stamps_.start_at(first); }
    /// Decodes an image that has these types. It takes each allocation that the root reaches, so what remains are the
    /// schema and the leaks. Throws as `loader::refuse` does.
    /// The file needs the holders of the expired slots anew before any id is reused.
    [[nodiscard]] std::vector<expired_slot> load(image& state, const block_type& root, const schema& types);
    /// Takes a plain value as the root. It owns the block even if this throws.
    void plant(block* root, const block_type& type);
    void add_schema(unique_bytes encoded);
    void replace_segment(named_segment& copy) noexcept { table_.replace_segment(copy.id, std::move(copy.content)); }
    void rename(std::string name) noexcept { name_ = std::move(name); }
    /// Destroys the values.
    void clear() noexcept;

    [[nodiscard]] const std::string& name() const noexcept { return name_; }
    [[nodiscard]] const table& allocations() const noexcept { return table_; }
    /// As a file would have them.
    [[nodiscard]] image encoded() const;

    /// What a `place` there has while it is not stale.
    [[nodiscard]] std::uint64_t stamp_of(const entry& host, std::uint32_t index, std::uint32_t payload) const noexcept {
        return stamps_.of(host, index, payload);
    }
    [[nodiscard]] std::uint64_t latest_stamp() const noexcept { return stamps_.latest(); }
    /// For a `sink_scope`. Null without `debug_heap`.
    [[nodiscard]] block_sink* sink() const noexcept { return quarantine_.get(); }

private:
    friend class editor;
    friend class mirror;

    std::string name_;
    table table_;
    stamps stamps_{table_};
    ledger ledger_{table_, stamps_, name_};
    std::unique_ptr<quarantine> quarantine_;
    unique_bytes schema_;
};

}  // namespace tenure::detail

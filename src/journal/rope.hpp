#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>

namespace tenure::detail {

/// Gives each byte of an allocation a tag, and keeps it through splices, in time logarithmic in the number of runs.
/// Runs that continue each other are always one. A call that throws leaves it fit only to be destroyed.
class rope {
public:
    /// Whether the bytes of a run share one tag, or count up from it as addresses do.
    enum class tagging { constant, ascending };

    struct run {
        std::uint32_t offset_bytes = 0;
        std::uint32_t bytes = 0;
        std::uint64_t tag = 0;  ///< Of the first byte.
    };

    explicit rope(tagging kind) noexcept;
    rope(rope&& other) noexcept;
    rope& operator=(rope&& other) noexcept;
    ~rope();

    [[nodiscard]] std::uint32_t size_bytes() const noexcept;
    [[nodiscard]] std::size_t run_count() const noexcept;
    /// The run that holds this byte, from that byte on.
    [[nodiscard]] run from(std::uint32_t offset_bytes) const noexcept;
    /// The first of the runs with the lowest tag. There must be a run.
    [[nodiscard]] run lowest() const noexcept;

    void replace(std::uint32_t offset_bytes, std::uint32_t removed_bytes, std::uint32_t inserted_bytes,
                 std::uint64_t tag);

    /// Calls `visit(run)` for the runs of a range, cut to fit. It may replace the run by as many bytes.
    template <class Visit>
    void for_each(std::uint32_t offset_bytes, std::uint32_t bytes, Visit&& visit) const {
        while (bytes > 0) {
            run part = from(offset_bytes);
            part.bytes = std::min(part.bytes, bytes);
            visit(part);
            offset_bytes += part.bytes;
            bytes -= part.bytes;
        }
    }

private:
    struct node;
    using tree = std::unique_ptr<node>;

    [[nodiscard]] std::uint64_t tag_after(std::uint64_t tag, std::uint32_t bytes) const noexcept {
        return tagging_ == tagging::ascending ? tag + bytes : tag;
    }
    /// Leaves the first `bytes` in `whole`, and returns the rest.
    tree cut(tree& whole, std::uint32_t bytes) const;
    void append(tree& left, tree right) const noexcept;

    tree root_;
    tagging tagging_;
};

}  // namespace tenure::detail

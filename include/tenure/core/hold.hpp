#pragma once

#include <cstdint>
#include <tenure/core/compiler.hpp>

namespace tenure::detail {

class engine;

/// What one thread is doing with a file, for a scope, and the lock that goes with it. Holds nest: an inner one on the
/// same file takes nothing more.
class [[nodiscard]] TENURE_API hold {
public:
    enum class of : std::uint8_t {
        beside,      ///< No lock: the call has its own ways.
        inspecting,  ///< Beside other readers.
        reading,     ///< The same, after a refresh if the file takes turns.
        dropping,    ///< Alone, unless the thread is reading already.
        upkeep,      ///< Alone. This and the rest throw `errc::in_transaction` if the thread is reading.
        editing,     ///< Alone, and during a turn if the file takes turns.
        writing,     ///< The same, and its commits leave their sync to `finish`.
    };

    hold(engine& file, of purpose);
    hold(const hold&) = delete;
    hold& operator=(const hold&) = delete;
    ~hold();

    /// Lets go of the lock, and then waits for the sync that `durability::power` asks for.
    void finish();

    /// Whether this thread has any hold on the file, or one of this purpose.
    [[nodiscard]] static bool exists(const engine& file) noexcept;
    [[nodiscard]] static bool exists(const engine& file, of purpose) noexcept;

private:
    void acquire();
    void release() noexcept;

    engine& file_;
    hold* outer_;
    const of purpose_;
    bool has_lock_ = false;
};

}  // namespace tenure::detail

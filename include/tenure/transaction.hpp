#pragma once

#include <tenure/core/backend.hpp>
#include <type_traits>
#include <utility>

namespace tenure {

/// All edits to a file from `begin()` until `commit()` happen together or not at all. Inside another transaction it
/// is a savepoint. It may outlive its file.
class [[nodiscard]] transaction {
public:
    explicit transaction(detail::savepoint_id open) noexcept : open_(open) {}
    transaction(transaction&& other) noexcept : open_(std::exchange(other.open_, {})) {}
    transaction& operator=(transaction&& other) noexcept {
        if (this != &other) {
            rollback();
            open_ = std::exchange(other.open_, {});
        }
        return *this;
    }
    ~transaction() { rollback(); }

    /// If the write fails, the transaction is rolled back. Throws `errc::in_transaction` while one that began later
    /// is open, `errc::stale_guard` if it has already ended, and `errc::closed`.
    void commit() {
        detail::commit(open_);
        open_ = {};
    }
    /// Also ends those that began later. It does nothing once the transaction has ended.
    void rollback() noexcept {
        if (open_.file != nullptr) detail::roll_back(std::exchange(open_, {}));
    }

private:
    detail::savepoint_id open_;
};

namespace detail {

/// Commits if `function` returns, and returns what it does.
template <class Function>
std::invoke_result_t<Function&> run_in(transaction open, Function& function) {
    using result_type = std::invoke_result_t<Function&>;
    if constexpr (std::is_void_v<result_type>) {
        function();
        open.commit();
    } else {
        result_type result = function();
        open.commit();
        if constexpr (std::is_reference_v<result_type>) {
            return static_cast<result_type>(result);
        } else {
            return result;
        }
    }
}

}  // namespace detail
}  // namespace tenure

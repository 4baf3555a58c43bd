#pragma once

#include <tenure/core/compiler.hpp>
#include <tenure/detail/guard_base.hpp>
#include <tenure/string.hpp>

namespace tenure::detail {

/// An edit writes only what it inserts. `text` is what `std::string::append` takes.
template <>
class TENURE_API guard_members<string> : public guard_base<string> {
public:
    using guard_base::guard_base;

    template <class... Text>
        requires text_arguments<Text...>
    void replace(std::size_t position, std::size_t count, const Text&... text) const {
        splice(position, count, text_from(text...));
    }
    void append(const auto&... text) const { replace((*this)->size(), 0, text...); }
    void insert(std::size_t position, const auto&... text) const { replace(position, 0, text...); }
    void erase(std::size_t position = 0, std::size_t count = string::npos) const { splice(position, count, {}); }
    void clear() const { erase(); }
    void push_back(char character) const { append(std::string_view(&character, 1)); }
    void operator+=(std::string_view text) const { append(text); }
    void operator+=(char character) const { push_back(character); }

private:
    void splice(std::size_t position, std::size_t count, std::string_view text) const;
};

}  // namespace tenure::detail

// Changing and printing plain values of any stored type, with no help from the library. A record gives its fields
// through `tie()`, and a base its most derived object through `visit(function)` and `make(number)`.
#pragma once

#include <algorithm>
#include <bit>
#include <filesystem>
#include <map>
#include <memory>
#include <random>
#include <tenure/tenure.hpp>
#include <typeindex>
#include <unordered_map>

namespace random_values {

template <class T>
concept text = std::is_same_v<T, std::string> || std::is_same_v<T, tenure::string>;
template <class T>
concept keyed = requires { typename T::key_type; };
template <class T>
concept mapped = requires { typename T::mapped_type; };
template <class T>
concept sequence = requires(T& all) { all.pop_back(); };
template <class T>
concept shared_pointer = requires { typename T::weak_type; } ||
                         std::is_same_v<T, tenure::shared<std::remove_const_t<typename T::element_type>>>;
template <class T>
concept nullable = requires(T& one) { one.reset(); };

/// Equal exactly for values that a file should store alike. Shared objects are numbered as they are met.
class printer {
public:
    std::string printed;
    /// The address of each object with an `id` that a unique pointer leads to.
    std::map<int, const void*> addresses;

    template <class T>
    void print(const T& value) {
        printed += '(';
        if constexpr (std::is_floating_point_v<T>) {
            printed +=
                std::to_string(std::bit_cast<std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>(value));
        } else if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
            printed += std::to_string(static_cast<long long>(value));
        } else if constexpr (text<T>) {
            printed += std::string_view(value);
        } else if constexpr (std::is_same_v<T, std::filesystem::path>) {
            printed += value.generic_string();
        } else if constexpr (std::is_same_v<T, tenure::integer> || std::is_same_v<T, tenure::value>) {
            printed += to_string(value);
        } else if constexpr (keyed<T>) {
            print_in_key_order(value);
        } else if constexpr (sequence<T>) {
            for (const typename T::value_type& element : value) print(element);
        } else if constexpr (std::ranges::range<T>) {
            for (const auto& element : value) print(element);
        } else if constexpr (nullable<T>) {
            if (value) print_target(value);
        } else if constexpr (requires { value.valueless_by_exception(); }) {
            printed += std::to_string(value.index());
            std::visit([&](const auto& held) { print(held); }, value);
        } else if constexpr (requires { std::tuple_size<T>::value; }) {
            std::apply([&](const auto&... parts) { (print(parts), ...); }, value);
        } else if constexpr (std::is_abstract_v<T>) {
            const_cast<T&>(value).visit([&](const auto& derived) { print(derived); });
        } else if constexpr (!std::is_same_v<T, std::monostate>) {
            printed += typeid(T).name();
            print(const_cast<T&>(value).tie());
        }
        printed += ')';
    }

private:
    template <class Map>
    void print_in_key_order(const Map& items) {
        std::map<std::string, const typename Map::value_type*> sorted;
        for (const auto& item : items) {
            printer key;
            if constexpr (mapped<Map>) {
                key.print(item.first);
            } else {
                key.print(item);
            }
            sorted[key.printed] = &item;
        }
        for (const auto& [key, item] : sorted) print(*item);
    }
    template <class Pointer>
    void print_target(const Pointer& pointer) {
        if constexpr (shared_pointer<Pointer>) {
            const auto [known, is_new] = numbers_.try_emplace(pointer.get(), numbers_.size());
            printed += '#' + std::to_string(known->second);
            if (!is_new) return;
        } else if constexpr (requires { pointer.get()->id; }) {
            printed += std::to_string(pointer->id);
            addresses[pointer->id] = pointer.get();
        }
        print(*pointer);
    }

    std::map<const void*, std::size_t> numbers_;
};

template <class T>
printer print(const T& value) {
    printer all;
    all.print(value);
    return all;
}

class mutator {
public:
    explicit mutator(std::uint64_t seed) : random_(seed) {}

    std::size_t below(std::size_t bound) { return static_cast<std::size_t>(random_() % bound); }
    /// Lets go of the objects that were taken out of the model, whose addresses may then be used again.
    void forget() { pools_.clear(); }

    template <class T>
    T make() {
        T made{};
        for (std::size_t times = depth_ < 4 ? below(4) : 0; times != 0; --times) change(made);
        return made;
    }

    template <class T>
    void change(T& value) {
        ++depth_;
        if constexpr (std::is_floating_point_v<T>) {
            const T choices[] = {0, -T{0}, 1, T{0.5}, std::numeric_limits<T>::quiet_NaN()};
            value = choices[below(5)];
        } else if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
            value = static_cast<T>(below(below(2) == 0 ? 2 : 100));
        } else if constexpr (text<T>) {
            change_text(value);
        } else if constexpr (std::is_same_v<T, std::filesystem::path>) {
            value = below(3) == 0 ? std::filesystem::path("top") : value / std::to_string(below(100'000));
        } else if constexpr (std::is_same_v<T, tenure::integer>) {
            value = below(3) == 0 ? tenure::integer(0) : value * 1'000'000'000'000 + 1;
        } else if constexpr (std::is_same_v<T, tenure::value>) {
            change_value(value);
        } else if constexpr (keyed<T>) {
            change_map(value);
        } else if constexpr (sequence<T>) {
            change_sequence(value);
        } else if constexpr (std::ranges::range<T>) {
            for (std::size_t at = below(std::size(value)); at < std::size(value) && below(12) != 0; ++at)
                change(value[at]);
        } else if constexpr (requires { typename T::element_type; }) {
            change_pointer(value);
        } else if constexpr (nullable<T>) {
            below(4) == 0 ? value.reset() : change(value ? *value : value.emplace());
        } else if constexpr (requires { value.valueless_by_exception(); }) {
            if (below(3) == 0) choose(value, std::make_index_sequence<std::variant_size_v<T>>{});
            std::visit([&](auto& held) { change(held); }, value);
        } else if constexpr (requires { std::tuple_size<T>::value; }) {
            std::size_t skipped = below(std::tuple_size_v<T>);
            std::apply([&](auto&... parts) { ((skipped-- == 0 ? change(parts) : void()), ...); }, value);
        } else if constexpr (std::is_abstract_v<T>) {
            value.visit([&](auto& derived) { change(derived); });
        } else if constexpr (!std::is_same_v<T, std::monostate>) {
            auto fields = value.tie();
            change(fields);
        }
        --depth_;
    }

private:
    template <class Variant, std::size_t... I>
    void choose(Variant& value, std::index_sequence<I...> /*all*/) {
        const std::size_t index = below(sizeof...(I));
        ((index == I ? void(value.template emplace<I>()) : void()), ...);
    }

    template <class Text>
    void change_text(Text& value) {
        std::string inserted(below(below(4) == 0 ? 300 : 10), ' ');
        for (char& letter : inserted) letter = static_cast<char>('a' + below(26));
        const std::size_t at = below(value.size() + 1);
        value.replace(at, below(below(6) == 0 ? 1000 : 6), inserted);
    }

    void change_value(tenure::value& value) {
        if (below(3) == 0 || value.is_null()) {
            const tenure::value choices[] = {nullptr, true, 7, 0.5, "text", tenure::value::array{1}};
            value = choices[below(6)];
        }
        if (value.is_array()) change(value.as_array());
        if (value.is_string()) change(value.as_string());
    }

    template <class Map>
    void change_map(Map& items) {
        const std::size_t action = items.empty() ? 0 : below(20);
        const auto some = [&] { return std::next(items.begin(), static_cast<std::ptrdiff_t>(below(items.size()))); };
        if (action < 8) {
            for (std::size_t count = action == 1 && depth_ < 4 ? 20 : 1; count != 0; --count) {
                auto key = make<typename Map::key_type>();
                if constexpr (mapped<Map>) {
                    change(items[key]);
                } else {
                    items.insert(key);
                }
            }
        } else if (action < 13) {
            items.erase(some());
        } else if (action == 13) {
            items.clear();
        } else if constexpr (mapped<Map>) {
            change(some()->second);
        }
    }

    template <class Sequence>
    void change_sequence(Sequence& all) {
        using element = typename Sequence::value_type;
        const auto at = [&](std::size_t index) { return std::next(all.begin(), static_cast<std::ptrdiff_t>(index)); };
        const std::size_t action = all.empty() ? below(5) : below(24);
        const std::size_t one = below(all.size() + 1), other = one + below(all.size() - one + 1);
        if (action < 5) {
            for (std::size_t count = action == 0 && depth_ < 4 ? below(90) : 1; count != 0; --count)
                all.insert(at(one), make<element>());
        } else if (action < 8) {
            all.erase(at(one), at(action == 5 ? other : std::min(one + 1, other)));
        } else if (action < 10 && one != other) {
            std::rotate(at(one), at(action == 8 ? one + 1 : one + below(other - one)), at(other));
        } else if (action == 10) {
            std::reverse(at(one), at(other));
        } else if (action < 13) {
            std::iter_swap(at(below(all.size())), at(one % all.size()));
        } else if constexpr (std::is_same_v<Sequence, std::vector<bool>>) {
            all[one % all.size()].flip();
        } else {
            for (std::size_t index = one % all.size(); index < all.size(); ++index) {
                change(*at(index));
                if (action != 13 || depth_ > 4) break;
            }
        }
    }

    /// Pointers come from a pool of their type and go back to it, which moves objects about and shares them.
    template <class Pointer>
    void change_pointer(Pointer& pointer) {
        using target = std::remove_const_t<typename Pointer::element_type>;
        std::shared_ptr<void>& erased = pools_[typeid(Pointer)];
        if (!erased) erased = std::make_shared<std::vector<Pointer>>();
        auto& pool = *static_cast<std::vector<Pointer>*>(erased.get());
        const std::size_t action = below(8);
        if (action < 2 && !pool.empty()) {
            Pointer& other = pool[below(pool.size())];
            if constexpr (shared_pointer<Pointer>) {
                pointer = other;
            } else {
                std::swap(pointer, other);
            }
        } else if (action == 2) {
            pool.push_back(std::exchange(pointer, nullptr));
        } else if (!pointer) {
            if constexpr (std::is_abstract_v<target>) {
                pointer = target::make(below(100));
            } else if constexpr (std::is_same_v<Pointer, tenure::shared<target>>) {
                pointer = tenure::make_shared<target>(make<target>());
            } else if constexpr (std::is_same_v<Pointer, tenure::box<target>>) {
                pointer = tenure::make_box<target>();
            } else {
                pointer.reset(new target());
            }
        }
        if constexpr (shared_pointer<Pointer>) {
            if (pointer) pool.push_back(pointer);
        }
        if constexpr (!std::is_const_v<typename Pointer::element_type>) {
            if (pointer && action > 2 && depth_ < 40) change(*pointer);
        }
    }

    std::mt19937_64 random_;
    // Not a std::map: with MinGW, private and public types together have no consistent order.
    std::unordered_map<std::type_index, std::shared_ptr<void>> pools_;
    int depth_ = 0;
};

}  // namespace random_values

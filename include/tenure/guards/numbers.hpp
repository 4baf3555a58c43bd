#pragma once

#include <tenure/detail/guard_base.hpp>
#include <tenure/integer.hpp>

namespace tenure::detail {

template <class T, class Step = T>
class adding_guard : public guard_base<T> {
public:
    using guard_base<T>::guard_base;

    void operator+=(const Step& step) const { this->set(static_cast<T>(**this + step)); }
    void operator-=(const Step& step) const { this->set(static_cast<T>(**this - step)); }
};

template <scalar_number T>
    requires(!std::is_same_v<T, bool>)
class guard_members<T> : public adding_guard<T> {
public:
    using adding_guard<T>::adding_guard;
};

template <class Ticks, class Period>
class guard_members<std::chrono::duration<Ticks, Period>> : public adding_guard<std::chrono::duration<Ticks, Period>> {
public:
    using guard_members::adding_guard::adding_guard;
};

template <class Duration>
class guard_members<std::chrono::sys_time<Duration>> : public adding_guard<std::chrono::sys_time<Duration>, Duration> {
public:
    using guard_members::adding_guard::adding_guard;
};

template <>
class guard_members<integer> : public adding_guard<integer> {
public:
    using adding_guard::adding_guard;

    void operator*=(const integer& factor) const { set(**this * factor); }
};

}  // namespace tenure::detail

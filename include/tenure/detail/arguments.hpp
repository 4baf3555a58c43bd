#pragma once

#include <type_traits>

/// How a member takes a value that its other arguments may refer to, as in `insert(user.name, std::move(user))`.
/// A parameter by value would empty `user` before the name is read. So such a member has two overloads, one for each of
/// the forms below, and moves only once it has read the rest.
///
/// Assignment has the same trap in `m[node->name] = std::move(node)`, and its opposite in `m[a] = m[b]`, where adding
/// `a` may move `b`. So a type that a map may hold is move-assigned by reference, and copy-assigned by value, which
/// copies first. That takes a template, and a `volatile` overload to keep the compiler from declaring its own.
/// It is not `noexcept`, or Clang would say the same of a record's copy assignment, although the copy may throw.
namespace tenure::detail {

/// For numbers, braced lists, and whatever else converts without being moved from.
template <class T>
using rvalue_of = std::conditional_t<std::is_scalar_v<T>, T, T&&>;

/// For any object that converts.
template <class From, class T>
concept object_for = (std::is_class_v<std::remove_cvref_t<From>> ||
                      std::is_union_v<std::remove_cvref_t<From>>)&&std::is_convertible_v<From, T>;

}  // namespace tenure::detail

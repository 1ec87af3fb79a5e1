#pragma once

#include <cstddef>
#include <tuple>
#include <type_traits>

#include "faro/serde/form.h"

#pragma GCC visibility push(default)

/// How FARO_RECORD finds a member that it was not given. C++20 cannot list a struct's members, so
/// it counts them: by the initializers that an aggregate takes, or by a structured binding. Neither
/// works for a derived class with constructors, whose size must give a member away.
namespace faro::detail {

template <class Pointer, bool Stored>
struct Member;
template <class Value, class Class, bool Stored>
struct Member<Value Class::*, Stored> {
  using Owner = Class;
  static constexpr std::size_t kSize = sizeof(Value);
  static constexpr bool kStored = Stored;
};

template <Record T>
using ParentOf = typename decltype(faro_record(Tag<T>()))::Parent;

template <class T>
struct AnyBaseOf {
  template <class Base>
    requires(std::is_base_of_v<Base, T> && !std::same_as<Base, T>)
  operator Base() const;
};

/// The members that a FARO_RECORD names, stored or transient.
template <class T, class... Named>
struct Members {
  static constexpr bool kAllStored = (Named::kStored && ...);

  /// A structured binding takes a class whose members are all declared in one place.
  static constexpr bool can_bind() {
    if constexpr (sizeof...(Named) == 0 || requires { std::tuple_size<T>::value; }) {
      return false;
    } else {
      using First = typename std::tuple_element_t<0, std::tuple<Named...>>::Owner;
      return (std::same_as<typename Named::Owner, First> && ...) && parent_size() == 0;
    }
  }

  /// Given whether T takes one, and two, more initializers than it has named members.
  static constexpr bool omit_one(bool takes_one_more, bool takes_two_more) {
    if constexpr (std::is_aggregate_v<T>) {
      if constexpr (!requires { T{AnyBaseOf<T>()}; }) {
        return takes_one_more;
      } else if constexpr (!requires { T{{}, AnyBaseOf<T>()}; }) {
        if (takes_two_more && (std::same_as<typename Named::Owner, T> && ...)) return true;
      }
    }
    return !can_bind() && !std::is_empty_v<T> && sizeof(T) > most_bytes();
  }

 private:
  static constexpr std::size_t padded(std::size_t size) {
    return (size + alignof(T) - 1) / alignof(T) * alignof(T);
  }
  static constexpr std::size_t parent_size() {
    if constexpr (std::is_void_v<ParentOf<T>> || std::is_empty_v<ParentOf<T>>) {
      return 0;
    } else {
      return sizeof(ParentOf<T>);
    }
  }
  static constexpr std::size_t most_bytes() {
    constexpr bool kHasTable =
        std::is_polymorphic_v<T> || !requires(ParentOf<T>* parent) { static_cast<T*>(parent); };
    return padded(kHasTable ? sizeof(void*) : 0) + padded(parent_size()) +
           (padded(Named::kSize) + ... + 0);
  }
};

template <Record T>
constexpr bool has_transients() {
  if constexpr (!std::is_void_v<ParentOf<T>>) {
    if (has_transients<ParentOf<T>>()) return true;
  }
  return !decltype(faro_members(Tag<T>()))::kAllStored;
}

}  // namespace faro::detail

#pragma GCC visibility pop

#pragma once

#include <algorithm>
#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

#include "faro/serde/form.h"

#pragma GCC visibility push(default)

/// How FARO_RECORD finds a member that it was not given. C++20 cannot list a struct's members, so
/// it counts them: by the initializers that an aggregate takes, or by a structured binding. Neither
/// works for a derived class with constructors, so there a missing member is found from the class's
/// size and padding.
namespace faro::detail {

template <class Pointer, bool Stored>
struct Member;
template <class Value, class Class, bool Stored>
struct Member<Value Class::*, Stored> {
  using Owner = Class;
  using Type = Value;
  static constexpr std::size_t kSize = sizeof(Value);
  static constexpr std::size_t kAlignment = alignof(Value);
  static constexpr bool kIsCArray = std::is_array_v<Value>;
  static constexpr bool kStored = Stored;
};

template <Record T>
using ParentOf = typename decltype(faro_record(Tag<T>()))::Parent;

template <class T, std::size_t = 0>
struct AnyBaseOf {
  template <class Base>
    requires(std::is_base_of_v<Base, T> && !std::same_as<Base, T>)
  operator Base() const;
};

template <std::size_t>
struct AnyMember {
  template <class Value>
  operator Value() const;
};

template <class T, std::size_t... I>
constexpr std::size_t count_bases(std::index_sequence<I...>) {
  if constexpr (requires { T{AnyBaseOf<T, I>()..., AnyBaseOf<T>()}; }) {
    return count_bases<T>(std::make_index_sequence<sizeof...(I) + 1>());
  } else {
    return sizeof...(I);
  }
}

/// Whether an aggregate has more than `Count` members, besides its bases.
template <class T, std::size_t Count>
constexpr bool has_more_members_than() {
  if constexpr (std::is_aggregate_v<T>) {
    return []<std::size_t... I>(std::index_sequence<I...>) {
      return requires { T{AnyMember<I>()..., {}}; };
    }(std::make_index_sequence<count_bases<T>(std::index_sequence<>()) + Count>());
  } else {
    return false;
  }
}

/// How many bytes of a T are not padding, or 0 if the compiler cannot say.
template <class T>
std::size_t value_bytes() {
#if __has_builtin(__builtin_clear_padding) && !defined(__clang__)
  if constexpr (!std::is_void_v<T>) {
    union Room {
      Room() {}
      ~Room() {}
      T value;
    } room;
    auto* const bytes = reinterpret_cast<unsigned char*>(&room);
    std::fill_n(bytes, sizeof room, 0xff);
    __builtin_clear_padding(&room);
    return sizeof room - static_cast<std::size_t>(std::count(bytes, bytes + sizeof room, 0));
  }
#endif
  return 0;
}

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

  /// Given whether T takes one more initializer than it has named members.
  static constexpr bool omit_one(bool takes_one_more) {
    if constexpr (std::is_aggregate_v<T>) {
      if constexpr (!requires { T{AnyBaseOf<T>()}; }) return takes_one_more;
    }
    if (can_bind() || std::is_empty_v<T>) return false;
    return omit_one_of<T>() || (omit_one_of<typename Named::Owner>() || ...) ||
           sizeof(T) > most_bytes();
  }

  /// For a class that cannot be counted: whether a small member lies where padding could.
  static bool hide_one() {
    if constexpr (std::is_aggregate_v<T> || can_bind() || sizeof(T) > 64 * kKiB) {
      return false;
    } else {
      const std::size_t named =
          value_bytes<ParentOf<T>>() + (value_bytes<typename Named::Type>() + ... + 0);
      const std::size_t others = std::max(value_bytes<T>(), named) - named;
      return has_table() ? others % sizeof(void*) != 0 : others != 0;
    }
  }

 private:
  static constexpr bool has_table() {
    return std::is_polymorphic_v<T> || !requires(ParentOf<T>* parent) { static_cast<T*>(parent); };
  }
  // The elements of a C array would each take an initializer.
  template <class Owner>
  static constexpr bool omit_one_of() {
    constexpr std::size_t kNamed =
        (std::size_t{std::same_as<typename Named::Owner, Owner>} + ... + 0);
    return !(Named::kIsCArray || ...) && has_more_members_than<Owner, kNamed>();
  }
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
  static constexpr std::size_t parent_alignment() {
    return alignof(std::conditional_t<std::is_void_v<ParentOf<T>>, char, ParentOf<T>>);
  }
  static constexpr std::size_t most_bytes() {
    const std::size_t start = padded(has_table() ? sizeof(void*) : 0) + padded(parent_size());
    const std::size_t loose = start + (padded(Named::kSize) + ... + 0);
    // Each member ends at a multiple of the least alignment, unless one has an `alignas`.
    [[maybe_unused]] const std::size_t least = std::min({alignof(T), Named::kAlignment...});
    if (std::max({parent_alignment(), Named::kAlignment...}) < alignof(T)) return loose;
    return std::min(loose, padded(start + ((Named::kSize + Named::kAlignment - least) + ... + 0)));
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

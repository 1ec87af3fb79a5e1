#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <tuple>

#include "faro/serde/detail/members.h"
#include "faro/serde/detail/record_macros.h"
#include "faro/serde/hash.h"
#include "faro/serde/order.h"

#pragma GCC visibility push(default)

/// Describes a struct by its JVM class and its fields, and gives it `==`, `<=>` and std::hash:
///
///     FARO_RECORD(Flight, "com.example.Flight", origin, delay);
///     FARO_RECORD(Pixel, faro::JvmClass("example.Pixel").uid(2).extends<Point>(), z, name);
///
/// It stands in the struct's namespace, before the struct's first use with faro. The struct needs a
/// default constructor. Each member must be named, as it is or inside FARO_TRANSIENT.
#define FARO_RECORD(Type, jvm_class, ...)                                                         \
  [[maybe_unused]] constexpr auto faro_record(::faro::Tag<Type>) {                                \
    using FaroSelf [[maybe_unused]] = Type;                                                       \
    return ::faro::detail::record(                                                                \
        ::faro::JvmClass(jvm_class) FARO_DETAIL_FOR_EACH(FARO_DETAIL_RECORD_FIELD, __VA_ARGS__)); \
  }                                                                                               \
  FARO_DETAIL_CHECK_MEMBERS(Type, __VA_ARGS__)                                                    \
  template <::std::same_as<Type> FaroSelf>                                                        \
  bool operator==(const FaroSelf& a, const FaroSelf& b) {                                         \
    return ::faro::equal(a, b);                                                                   \
  }                                                                                               \
  template <::std::same_as<Type> FaroSelf>                                                        \
  ::std::weak_ordering operator<=>(const FaroSelf& a, const FaroSelf& b) {                        \
    return ::faro::detail::compare_fields(a, b) <=> 0;                                            \
  }                                                                                               \
  static_assert(true)

/// In a FARO_RECORD, a member that is neither stored nor compared. A record that has been
/// serialized comes back with the member's default.
#define FARO_TRANSIENT(member) (member)

/// Describes an enum by its JVM class and its constants, in the order of the JVM's ordinals:
///
///     FARO_ENUM(Color, "example.Color", RED, GREEN, BLUE);
///
/// It stands in the enum's namespace. Without it, an enum is stored as its integer.
#define FARO_ENUM(Type, jvm_class, ...)                                          \
  [[maybe_unused]] constexpr auto faro_enum(::faro::Tag<Type>) {                 \
    using FaroSelf = Type;                                                       \
    return ::faro::detail::constants(                                            \
        jvm_class FARO_DETAIL_FOR_EACH(FARO_DETAIL_ENUM_CONSTANT, __VA_ARGS__)); \
  }                                                                              \
  static_assert(true)

namespace faro {

/// What a JVM knows of a record's class, beyond its fields.
template <class Parent = void>
struct JvmClass {
  const char* name;
  std::optional<std::int64_t> serial_version_uid;
  bool sealed = false;

  constexpr explicit JvmClass(const char* class_name, std::optional<std::int64_t> version = {},
                              bool final_class = false)
      : name(class_name), serial_version_uid(version), sealed(final_class) {}

  /// The class's serialVersionUID.
  constexpr JvmClass uid(std::int64_t version) const { return JvmClass(name, version, sealed); }
  /// The class is final, which changes how Kryo writes a field of its type.
  constexpr JvmClass is_final() const { return JvmClass(name, serial_version_uid, true); }
  /// The struct derives from the record `Base`, whose fields are not listed again.
  template <class Base>
  constexpr JvmClass<Base> extends() const {
    return JvmClass<Base>(name, serial_version_uid, sealed);
  }
};

namespace detail {

template <class Member>
struct Field {
  const char* name;
  Member member;
};

template <class Base, class Fields>
struct RecordInfo {
  using Parent = Base;
  JvmClass<Base> jvm;
  Fields fields;
};

template <class Parent, class... Fields>
constexpr auto record(JvmClass<Parent> jvm, Fields... own) {
  if constexpr (std::is_void_v<Parent>) {
    return RecordInfo<void, std::tuple<Fields...>>{jvm, {own...}};
  } else {
    auto all = std::tuple_cat(faro_record(Tag<Parent>()).fields, std::tuple<Fields...>(own...));
    return RecordInfo<Parent, decltype(all)>{jvm, all};
  }
}

struct Constant {
  const char* name;
  std::int64_t value;
};

template <class... Constants>
constexpr auto constants(const char* jvm_class, Constants... all) {
  return std::pair(jvm_class, std::array<Constant, sizeof...(all)>{all...});
}

}  // namespace detail
}  // namespace faro

template <faro::detail::Record T>
struct std::hash<T> {
  std::size_t operator()(const T& record) const { return faro::hash(record); }
};

#pragma GCC visibility pop

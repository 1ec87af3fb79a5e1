#pragma once

// What FARO_RECORD and FARO_ENUM expand to.

// The check is a template, so that it runs once the types of all members are complete.
// clang-format off
#define FARO_DETAIL_CHECK_MEMBERS(Type, ...)                                                    \
  [[maybe_unused]] constexpr auto faro_members(::faro::Tag<Type>) {                             \
    using FaroSelf = Type;                                                                      \
    return ::faro::detail::Members<                                                             \
        FaroSelf FARO_DETAIL_FOR_EACH(FARO_DETAIL_MEMBER, __VA_ARGS__)>();                      \
  }                                                                                             \
  template <::std::same_as<Type> FaroSelf>                                                      \
  void faro_record_must_name_each_member([[maybe_unused]] FaroSelf& self) {                     \
    using FaroMembers = decltype(faro_members(::faro::Tag<FaroSelf>()));                        \
    constexpr bool kOmitsOne = FaroMembers::omit_one(requires {                                 \
      requires ::std::is_aggregate_v<FaroSelf>;                                                 \
      FaroSelf{{} FARO_DETAIL_FOR_EACH(FARO_DETAIL_BRACES, __VA_ARGS__)};                       \
    });                                                                                         \
    static_assert(!kOmitsOne, "FARO_RECORD leaves out a member, which would be lost: name it, " \
                              "or write FARO_TRANSIENT(name) if it is not to be stored");       \
    __VA_OPT__(if constexpr (!kOmitsOne && FaroMembers::can_bind()) {                           \
      [[maybe_unused]] auto&                                                                    \
          [FARO_DETAIL_NAMES(__VA_ARGS__)] /* Name each, or use FARO_TRANSIENT or Describe. */  \
          = self;                                                                               \
    })                                                                                          \
  }
#define FARO_DETAIL_BRACES(member) , {}
// clang-format on

// A member is a bare name, or a transient one in parentheses. This picks the macro for it.
#define FARO_DETAIL_PICK(member, if_transient, if_stored) \
  FARO_DETAIL_THIRD(FARO_DETAIL_TWO member, if_transient, if_stored, ~)
#define FARO_DETAIL_TWO(name) ~, ~
#define FARO_DETAIL_THIRD(...) FARO_DETAIL_THIRD_OF(__VA_ARGS__)
#define FARO_DETAIL_THIRD_OF(first, second, third, ...) third

#define FARO_DETAIL_RECORD_FIELD(member) \
  FARO_DETAIL_PICK(member, FARO_DETAIL_NO_FIELD, FARO_DETAIL_FIELD)(member)
#define FARO_DETAIL_NO_FIELD(member)
#define FARO_DETAIL_FIELD(field) \
  , ::faro::detail::Field<decltype(&FaroSelf::field)> { #field, &FaroSelf::field }

#define FARO_DETAIL_MEMBER(member) \
  FARO_DETAIL_PICK(member, FARO_DETAIL_TRANSIENT_MEMBER, FARO_DETAIL_STORED_MEMBER)(member)
#define FARO_DETAIL_STORED_MEMBER(name) , ::faro::detail::Member<FARO_DETAIL_POINTER(name), true>
#define FARO_DETAIL_TRANSIENT_MEMBER(member) \
  , ::faro::detail::Member<FARO_DETAIL_POINTER member, false>
#define FARO_DETAIL_POINTER(name) decltype(&FaroSelf::name)

#define FARO_DETAIL_NAMES(...) FARO_DETAIL_LIST(FARO_DETAIL_BINDING, __VA_ARGS__)
#define FARO_DETAIL_BINDING(member) \
  FARO_DETAIL_PICK(member, FARO_DETAIL_TRANSIENT_BINDING, FARO_DETAIL_STORED_BINDING)(member)
#define FARO_DETAIL_STORED_BINDING(name) , faro_##name
#define FARO_DETAIL_TRANSIENT_BINDING(member) FARO_DETAIL_STORED_BINDING member

#define FARO_DETAIL_ENUM_CONSTANT(name) \
  , ::faro::detail::Constant { #name, static_cast<::std::int64_t>(FaroSelf::name) }

// The same as FARO_DETAIL_FOR_EACH, without the comma that the macro puts before the first.
#define FARO_DETAIL_LIST(macro, ...) FARO_DETAIL_REST(~FARO_DETAIL_FOR_EACH(macro, __VA_ARGS__))
#define FARO_DETAIL_REST(...) FARO_DETAIL_REST_OF(__VA_ARGS__)
#define FARO_DETAIL_REST_OF(first, ...) __VA_ARGS__

// Applies a macro to each argument. Each rescan takes one more, so there may be about 340.
#define FARO_DETAIL_FOR_EACH(macro, ...) \
  __VA_OPT__(FARO_DETAIL_RESCAN_4(FARO_DETAIL_EACH(macro, __VA_ARGS__)))
#define FARO_DETAIL_EACH(macro, first, ...) \
  macro(first) __VA_OPT__(FARO_DETAIL_EACH_LATER FARO_DETAIL_PARENS(macro, __VA_ARGS__))
#define FARO_DETAIL_EACH_LATER() FARO_DETAIL_EACH
#define FARO_DETAIL_PARENS ()
#define FARO_DETAIL_RESCAN_4(...) \
  FARO_DETAIL_RESCAN_3(           \
      FARO_DETAIL_RESCAN_3(FARO_DETAIL_RESCAN_3(FARO_DETAIL_RESCAN_3(__VA_ARGS__))))
#define FARO_DETAIL_RESCAN_3(...) \
  FARO_DETAIL_RESCAN_2(           \
      FARO_DETAIL_RESCAN_2(FARO_DETAIL_RESCAN_2(FARO_DETAIL_RESCAN_2(__VA_ARGS__))))
#define FARO_DETAIL_RESCAN_2(...) \
  FARO_DETAIL_RESCAN_1(           \
      FARO_DETAIL_RESCAN_1(FARO_DETAIL_RESCAN_1(FARO_DETAIL_RESCAN_1(__VA_ARGS__))))
#define FARO_DETAIL_RESCAN_1(...) \
  FARO_DETAIL_RESCAN_0(           \
      FARO_DETAIL_RESCAN_0(FARO_DETAIL_RESCAN_0(FARO_DETAIL_RESCAN_0(__VA_ARGS__))))
#define FARO_DETAIL_RESCAN_0(...) __VA_ARGS__

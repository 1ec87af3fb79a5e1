#pragma once

#include <functional>
#include <string>
#include <tuple>
#include <utility>

#include "faro/core/closure.h"
#include "faro/core/context.h"
#include "faro/serde/chrono.h"
#include "faro/sql/session.h"

#pragma GCC visibility push(default)

namespace faro::sql {

/// A C++ function of columns, in the session that made it.
///
/// Its parameters have plain types, not `auto`, and take their columns as a Dataset's members do.
/// If one that is no std::optional would get a null, the result is null without a call. It may be
/// called more or less often than once for each row. Each thread has its own copy.
class UserFunction {
 public:
  UserFunction(std::string name, const faro_type& parameters)
      : name_(std::move(name)), parameters_(&parameters) {}

  template <class... Parts>
  Column operator()(const Parts&... columns) const {
    return call(ColumnList(columns...));
  }

 private:
  Column call(const ColumnList& columns) const;

  std::string name_;
  const faro_type* parameters_;
};

namespace detail {

struct UdfBody {
  const faro_type* parameters;  ///< A tuple.
  const faro_type* result;
  std::function<void(const void* arguments, std::size_t count, void* results)> apply;
};
using LoadUdf = UdfBody (*)(ByteView closure, Plans& plans);

/// Without a name, it gets one.
UserFunction define_udf(const Session& session, const std::string* name, FunctionId load,
                        Bytes closure);

template <class Function>
struct ParametersOf;
template <class Result, class... Parameters>
struct ParametersOf<std::function<Result(Parameters...)>> {
  using All = std::tuple<std::remove_cvref_t<Parameters>...>;
  template <std::size_t... I>
  static std::tuple<std::tuple_element_t<I, All>...> first(std::index_sequence<I...>);
  template <std::size_t Count>
  using WithoutLast = decltype(first(std::make_index_sequence<sizeof...(Parameters) - Count>()));
};

template <class F, std::size_t Values = 0>
struct UdfParameters {
  static_assert(
      requires(F function) { std::function(function); },
      "a UDF needs parameters of plain types: write them in place of `auto`");
  using Tuple = typename ParametersOf<decltype(std::function(
      std::declval<F>()))>::template WithoutLast<Values>;
};
template <class F, class... Values>
struct UdfParameters<faro::detail::Bound<F, Values...>> : UdfParameters<F, sizeof...(Values)> {};

template <class F>
UdfBody load_udf(ByteView closure, Plans& plans) {
  using Arguments = typename UdfParameters<F>::Tuple;
  using Returned = std::remove_cvref_t<decltype(std::apply(std::declval<F&>(),
                                                           std::declval<const Arguments&>()))>;
  // A view is copied at once, since it may point into what the next call changes.
  using Result = std::conditional_t<std::same_as<Returned, const char*>, std::string, Returned>;
  using Kept = faro::Owned<Result>;
  return {&type_of<Arguments>(), &type_of<Kept>(),
          [function = unship<F>(closure, plans)](const void* arguments, std::size_t count,
                                                 void* results) mutable {
            for (std::size_t i = 0; i < count; ++i) {
              Result result = std::apply(function, static_cast<const Arguments*>(arguments)[i]);
              if constexpr (kHasViews<Result>) {
                static_cast<Kept*>(results)[i] = to_owned(result);
              } else {
                static_cast<Kept*>(results)[i] = std::move(result);
              }
            }
          }};
}

}  // namespace detail

template <class F>
UserFunction Session::udf(const F& function) const {
  return detail::define_udf(*this, nullptr, function_id<detail::load_udf<std::decay_t<F>>>(),
                            ship<std::decay_t<F>>(function, context().plans()));
}

template <class F>
UserFunction Session::udf(const std::string& name, const F& function) const {
  return detail::define_udf(*this, &name, function_id<detail::load_udf<std::decay_t<F>>>(),
                            ship<std::decay_t<F>>(function, context().plans()));
}

}  // namespace faro::sql

#pragma GCC visibility pop

#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "faro/sql/data_frame.h"

// Private classes, which are not exported.
namespace faro::sql {
class SessionState;
}  // namespace faro::sql

#pragma GCC visibility push(default)

namespace faro {
class Context;
template <class T>
class Rdd;
}  // namespace faro

namespace faro::sql {

class DataFrameReader;
class Session;
class UserFunction;

namespace detail {
const std::shared_ptr<SessionState>& shared_state(const Session& session);
}  // namespace detail

/// Where DataFrames start. It holds the views and the named functions, and copies share them. It
/// and its DataFrames must go before the Context does.
class Session {
 public:
  explicit Session(Context& context);
  explicit Session(std::shared_ptr<SessionState> state) : state_(std::move(state)) {}

  Context& context() const;

  /// One statement. A query is lazy. Any other runs at once, and gives no columns.
  DataFrame sql(const std::string& text) const;
  DataFrameReader read() const;
  /// A view or a table, such as "sales" or "shop.sales". Its files are listed now.
  DataFrame table(const std::string& name) const;
  /// The column `id`, with the numbers from `start` up to but without `end`.
  DataFrame range(std::int64_t start, std::int64_t end, std::int64_t step = 1) const;
  DataFrame range(std::int64_t end) const { return range(0, end); }

  /// A row for each record: see dataset.h. A FARO_RECORD gives a column for each member, a tuple
  /// gives `_1`, `_2`, ..., and anything else gives `value`.
  template <class T>
  Dataset<T> create_data_frame(const Rdd<T>& records) const;
  template <class T>
  Dataset<T> create_data_frame(const std::vector<T>& records) const;

  /// Makes a closure, `faro::fn<name>` or `faro::with(...)` a function of columns: see udf.h.
  template <class F>
  UserFunction udf(const F& function) const;
  /// The same, and SQL can call it by this name.
  template <class F>
  UserFunction udf(const std::string& name, const F& function) const;

 private:
  friend const std::shared_ptr<SessionState>& detail::shared_state(const Session& session);

  std::shared_ptr<SessionState> state_;
};

}  // namespace faro::sql

#pragma GCC visibility pop

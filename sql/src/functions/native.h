#pragma once

#include <any>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "duck/chunk.h"

namespace faro::sql {
class Database;
class TimeZone;
}  // namespace faro::sql

namespace faro::sql::dialect {

__extension__ using Int128 = __int128;

/// A chunk's values of one argument.
struct NativeColumn {
  duckdb_vector vector = nullptr;
  const void* data = nullptr;
  const std::uint64_t* validity = nullptr;
  // The rest is known only for a parameter that is "any".
  duckdb_type type = DUCKDB_TYPE_INVALID;
  int precision = 0;
  int scale = 0;
  std::vector<NativeColumn> children{};  ///< A list's elements, a map's entries, or the fields.

  template <class T>
  const T& at(std::size_t row) const {
    return static_cast<const T*>(data)[row];
  }
  /// An integer of any width, or a decimal's digits.
  Int128 digits(std::size_t row) const;
};

/// One row's arguments and result, for a function in C++ that DuckDB calls. One thread has it at a
/// time, and it lasts from chunk to chunk.
class NativeRow {
 public:
  explicit NativeRow(Database& database);
  ~NativeRow();

  std::size_t size() const { return inputs_.size(); }
  bool is_null(std::size_t i) const { return !is_valid(inputs_[i].validity, row_); }
  /// A date is an int32_t of days, a timestamp an int64_t of microseconds, and an interval a
  /// duckdb_interval.
  template <class T>
  T get(std::size_t i) const {
    return static_cast<const T*>(inputs_[i].data)[row_];
  }
  std::int32_t integer(std::size_t i) const { return get<std::int32_t>(i); }
  std::int64_t bigint(std::size_t i) const { return get<std::int64_t>(i); }
  double real(std::size_t i) const { return get<double>(i); }
  std::string_view text(std::size_t i) const {
    return string_of(static_cast<const duckdb_string_t*>(inputs_[i].data)[row_]);
  }
  /// The zone that this argument names.
  TimeZone& zone(std::size_t i) { return zone_named(text(i)); }
  TimeZone& zone_named(std::string_view name);
  Database& database() const { return *database_; }
  /// What the constructor of T makes of this argument's text. It is kept until the text changes,
  /// and a function may use it for only one T.
  template <class T>
  T& compiled(std::size_t i) {
    if (!compiled_ || compiled_text_ != text(i)) {
      compiled_ = std::make_shared<T>(text(i));
      compiled_text_ = text(i);
    }
    return *static_cast<T*>(compiled_.get());
  }

  /// T must be the result's own type.
  template <class T>
  void give(T value) {
    static_cast<T*>(result_)[row_] = value;
  }
  /// Throws if a STRING is not UTF-8.
  void give_text(std::string_view text);
  /// For an ARRAY<STRING>.
  void give_texts(std::span<const std::string_view> texts);
  void give_null() { set_null(output_, row_); }
  /// Throws this, or in the function's `try_` form gives a null.
  void fail(const std::string& message);
  bool is_trying() const { return trying_; }
  /// Empty room in which to build a text.
  std::string& buffer() {
    buffer_.clear();
    return buffer_;
  }

  /// For what the calls above cannot read or write.
  duckdb_vector vector(std::size_t i) const { return inputs_[i].vector; }
  const NativeColumn& column(std::size_t i) const { return inputs_[i]; }
  duckdb_vector output() const { return output_; }
  std::size_t row() const { return row_; }
  /// The function's own, for what it keeps from row to row.
  std::any state;

 private:
  friend class RegisteredNative;

  Database* database_;
  std::vector<NativeColumn> inputs_;
  duckdb_vector output_ = nullptr;
  void* result_ = nullptr;
  std::size_t row_ = 0;
  bool trying_ = false;
  bool gives_string_ = false;
  std::string buffer_;
  std::shared_ptr<void> compiled_;
  std::string compiled_text_;
  std::vector<std::pair<std::string, std::unique_ptr<TimeZone>>> zones_;
};

/// A function in C++, for what DuckDB does otherwise than Spark. SQL calls it faro_NAME. A null
/// argument gives a null, without a call. It may throw.
struct Native {
  std::string_view name;
  /// Types as in Function::result, or "any". The last may end in "...".
  std::string_view parameters;
  std::string_view result;
  void (*run)(NativeRow& row);
  unsigned traits = 0;
};

inline constexpr unsigned kSeesNulls = 1;
/// There is also faro_try_NAME, in which NativeRow::fail gives a null.
inline constexpr unsigned kHasTry = 2;
inline constexpr unsigned kVolatile = 4;

/// A file defines one `extern const Natives`, which groups.cpp lists.
using Natives = std::span<const Native>;
std::span<const Natives* const> native_groups();

/// Each database needs them, since any process may run a part of a query.
void add_natives(Database& database);

}  // namespace faro::sql::dialect

#pragma once

#include <chrono>
#include <concepts>
#include <cstdint>
#include <iosfwd>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "faro/sql/types.h"

#pragma GCC visibility push(default)

namespace faro::sql {

/// One value of a Row.
class Cell {
 public:
  /// A date is in days and a time in microseconds. A decimal is its text.
  using Content =
      std::variant<std::monostate, bool, std::int64_t, double, std::string, std::vector<Cell>>;

  Cell() = default;
  Cell(DataType::Kind kind, Content content) : kind_(kind), content_(std::move(content)) {}

  bool is_null() const { return content_.index() == 0; }
  /// A bool, a number, a std::string, or std::chrono's sys_days, or its sys_time or local_time in
  /// microseconds. Throws for a null, and for a value that is of another kind or does not fit.
  template <class T>
  T as() const {
    using Kind = DataType::Kind;
    if constexpr (std::same_as<T, bool>) {
      return std::get<bool>(of_kind(Kind::boolean));
    } else if constexpr (std::integral<T>) {
      const std::int64_t value = integer();
      if (!std::in_range<T>(value)) refuse("an integer of that size");
      return static_cast<T>(value);
    } else if constexpr (std::floating_point<T>) {
      return static_cast<T>(real());
    } else if constexpr (std::same_as<T, std::string>) {
      return bytes();
    } else if constexpr (std::same_as<T, std::chrono::sys_days>) {
      return T(std::chrono::days(std::get<std::int64_t>(of_kind(Kind::date))));
    } else {
      const Kind kind = std::same_as<typename T::clock, std::chrono::local_t> ? Kind::timestamp_ntz
                                                                              : Kind::timestamp;
      return T(std::chrono::microseconds(std::get<std::int64_t>(of_kind(kind))));
    }
  }
  /// An array's elements, a struct's fields, or a map's entries, which have a key and a value.
  const std::vector<Cell>& items() const;
  /// As `show` prints it, but with an instant in UTC.
  std::string text() const;

  bool operator==(const Cell& other) const;

 private:
  const Content& of_kind(DataType::Kind kind) const;
  std::int64_t integer() const;
  double real() const;
  const std::string& bytes() const;
  [[noreturn]] void refuse(std::string_view wanted) const;

  DataType::Kind kind_ = DataType::Kind::null;
  Content content_;
};

/// A row that has been collected.
class Row {
 public:
  Row(std::shared_ptr<const Schema> schema, std::vector<Cell> cells)
      : schema_(std::move(schema)), cells_(std::move(cells)) {}

  const Schema& schema() const { return *schema_; }
  std::size_t size() const { return cells_.size(); }
  const Cell& operator[](std::size_t column) const;
  const Cell& operator[](std::string_view column) const;
  /// By a column's position or name: see Cell::as.
  template <class T, class Key>
  T get(const Key& column) const {
    return (*this)[column].template as<T>();
  }
  /// Such as "[SFO,40,NULL]".
  std::string text() const;

  bool operator==(const Row& other) const { return cells_ == other.cells_; }

 private:
  std::shared_ptr<const Schema> schema_;
  std::vector<Cell> cells_;
};

std::ostream& operator<<(std::ostream& out, const Cell& cell);
std::ostream& operator<<(std::ostream& out, const Row& row);

}  // namespace faro::sql

#pragma GCC visibility pop

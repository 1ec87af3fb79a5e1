#pragma once

#include "dialect/rows.h"

namespace faro::sql::dialect::resolve {

/// Columns, found by their names as Spark finds them.
class Scope {
 public:
  struct Match {
    std::size_t index;
    std::size_t parts;  ///< How much of the path names the column. The rest are fields.
    bool ambiguous = false;
  };

  Scope() = default;
  explicit Scope(const Attributes& columns);

  void add(Attribute column);
  const Attributes& columns() const { return columns_; }

  /// Of several that fit, it gives the first.
  std::optional<Match> search(const Path& path) const;
  /// Refuses a name that several fit.
  std::optional<Match> find(const Expr& name) const;
  /// Refuses a name that no column has, and offers those that come closest.
  [[noreturn]] void refuse_unknown(const Expr& name) const;

  /// What a star stands for.
  std::vector<Expr> expand(const Expr& star) const;
  Expr reference(std::size_t index, const Place& place) const;

 private:
  std::optional<Match> search_at(const Path& path, std::size_t part, bool hidden) const;

  Attributes columns_;
  std::unordered_map<std::string, std::vector<std::size_t>> by_name_;
};

/// The name that a column or a field keeps when it is selected, or an alias.
std::optional<std::string> own_name(const Expr& expr);

}  // namespace faro::sql::dialect::resolve

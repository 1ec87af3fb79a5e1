#pragma once

#include "dialect/rows.h"

namespace faro::sql::dialect::resolve {

/// A term, with what its query needs to know about it.
struct Value {
  Term term{};
  /// The same for two expressions that compute the same from the same columns.
  std::size_t id = 0;
  /// How many of the Steps must come before it.
  std::size_t level = 0;
  /// After GROUP BY, a column in it that is neither in a key nor in an aggregate.
  std::optional<std::pair<Place, std::string>> ungrouped{};
  bool random = false;
  bool correlated = false;

  /// Notes that the other is a part of this one.
  void contain(const Value& part);
  /// Refuses it if it has such a column.
  void check_grouped() const;
  /// Notes that it was computed before, as a column of this name.
  void become(std::string column);
};

/// The projections between a query's groups and its SELECT list. They compute what must not be
/// repeated or stand inside a lambda: windows, and aliases that are used again.
class Steps {
 public:
  explicit Steps(Translation& translation) : translation_(&translation) {}

  void hoist(Value& value, const Place& place);
  /// Hoists it unless it is short and cheap.
  void share(Value& value, const Place& place);
  void apply(Rows& rows) const;

 private:
  Translation* translation_;
  std::vector<std::vector<std::string>> levels_;
  std::unordered_map<std::string, std::string> names_;
};

}  // namespace faro::sql::dialect::resolve

#pragma once

#include "dialect/value.h"

namespace faro::sql::dialect::resolve {

/// The keys and the aggregates of one GROUP BY. It becomes a query of its own, so what comes after
/// sees only plain columns.
class Aggregation {
 public:
  explicit Aggregation(Translation& translation) : translation_(&translation) {}

  /// `resolve` gives the value of a key as it is written.
  void add_keys(const ast::GroupBy& clause, const std::function<Value(const Expr&)>& resolve);
  /// Returns its position. The same key has the same one.
  std::size_t add_key(Value key, const Place& place);

  bool has_sets() const { return sets_.has_value(); }
  bool has_key(std::size_t id) const { return positions_.contains(id); }
  /// If the value is a key, it becomes that key's column.
  void use_key(Value& value) const;
  /// The aggregate becomes a column.
  void hoist(Value& aggregate);
  /// grouping() or grouping_id() of these keys.
  Term grouping(const std::string& function, std::span<const Value> keys);

  /// Groups the rows. They then have no columns that a name could find.
  void apply(Rows& rows) const;

 private:
  using Set = std::vector<std::size_t>;

  std::vector<Set> sets_of(const ast::Grouping& grouping, const Place& place,
                           const std::function<Value(const Expr&)>& resolve);
  std::string column_for(const std::string& sql, const std::string& identity);
  std::string group_by() const;

  Translation* translation_;
  std::vector<Term> keys_;
  std::unordered_map<std::size_t, std::size_t> positions_;
  std::vector<std::string> computed_keys_;
  std::optional<std::vector<Set>> sets_;
  std::vector<bool> is_in_no_set_;
  std::vector<std::string> aggregates_;
  std::unordered_map<std::string, std::string> names_;
};

}  // namespace faro::sql::dialect::resolve

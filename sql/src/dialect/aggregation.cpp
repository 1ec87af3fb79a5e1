#include "dialect/aggregation.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "duck/sql_text.h"
#include "faro/base/text.h"

namespace faro::sql::dialect::resolve {
namespace {

constexpr std::size_t kMostSets = 4096;
constexpr std::size_t kMostKeysOfSets = 63;

void check_sets(std::size_t count, const Place& place) {
  if (count > kMostSets)
    refuse_at(place, fmt::format("GROUP BY may have at most {} grouping sets", kMostSets));
}

bool asks_for_sets(const ast::GroupBy& clause) {
  using enum ast::Grouping::Kind;
  return clause.given_sets || clause.all.kind != list ||
         std::ranges::any_of(clause.all.parts, [](const auto& part) { return part.kind != key; });
}

// Each of the first sets with each of the second.
std::vector<std::vector<std::size_t>> crossed(const std::vector<std::vector<std::size_t>>& first,
                                              const std::vector<std::vector<std::size_t>>& second,
                                              const Place& place) {
  check_sets(first.size() * second.size(), place);
  std::vector<std::vector<std::size_t>> all;
  for (const auto& a : first) {
    for (const auto& b : second)
      std::ranges::set_union(a, b, std::back_inserter(all.emplace_back()));
  }
  return all;
}

}  // namespace

std::size_t Aggregation::add_key(Value key, const Place& place) {
  check_comparable(key.term.type, "GROUP BY", place);
  const auto [entry, is_new] = positions_.try_emplace(key.id, keys_.size());
  if (!is_new) return entry->second;
  const std::string sql = key_sql(key.term);
  const bool is_column = sql.starts_with('q') && !key.correlated &&
                         sql.find_first_not_of("0123456789", 1) == std::string::npos;
  if (!is_column) {
    key.become(translation_->fresh_name());
    computed_keys_.push_back(sql + " AS " + key.term.sql);
  }
  keys_.push_back(std::move(key.term));
  is_in_no_set_.push_back(false);
  return entry->second;
}

std::vector<Aggregation::Set> Aggregation::sets_of(
    const ast::Grouping& grouping, const Place& place,
    const std::function<Value(const Expr&)>& resolve) {
  using enum ast::Grouping::Kind;
  if (grouping.kind == key) {
    const std::size_t position = add_key(resolve(grouping.key), grouping.key.place);
    if (position >= kMostKeysOfSets)
      refuse_at(place, fmt::format("grouping sets may have at most {} keys", kMostKeysOfSets));
    return {{position}};
  }
  std::vector<Set> all(grouping.kind == sets ? 0 : 1);
  for (const ast::Grouping& part : grouping.parts) {
    std::vector<Set> more = sets_of(part, place, resolve);
    if (grouping.kind == cube) more.emplace_back();
    if (grouping.kind == rollup) more = crossed({all.back()}, more, place);
    if (grouping.kind == cube || grouping.kind == list) {
      all = crossed(all, more, place);
    } else {
      all.insert(all.end(), more.begin(), more.end());
      check_sets(all.size(), place);
    }
  }
  return all;
}

void Aggregation::add_keys(const ast::GroupBy& clause,
                           const std::function<Value(const Expr&)>& resolve) {
  if (!asks_for_sets(clause)) {
    for (const ast::Grouping& part : clause.all.parts) add_key(resolve(part.key), part.key.place);
    return;
  }
  sets_ = sets_of(clause.all, clause.place, resolve);
  if (!clause.given_sets) return;
  const std::size_t listed = keys_.size();
  sets_ = sets_of(*clause.given_sets, clause.place, resolve);
  if (keys_.size() > listed)
    refuse_at(clause.place, "GROUPING SETS has a key that the list before it lacks");
  is_in_no_set_.assign(listed, true);
  for (const Set& set : *sets_) {
    for (const std::size_t position : set) is_in_no_set_[position] = false;
  }
}

void Aggregation::use_key(Value& value) const {
  const auto found = positions_.find(value.id);
  if (found == positions_.end()) return;
  const Term& key = keys_[found->second];
  value.become(key.sql);
  value.term.type = key.type;
  value.ungrouped.reset();
}

std::string Aggregation::column_for(const std::string& sql, const std::string& identity) {
  std::string& name = names_[identity];
  if (name.empty()) {
    name = translation_->fresh_name();
    aggregates_.push_back(sql + " AS " + name);
  }
  return name;
}

void Aggregation::hoist(Value& aggregate) {
  const std::string& sql = aggregate.term.sql;
  aggregate.become(column_for(sql, aggregate.random ? std::to_string(aggregate.id) : sql));
}

Term Aggregation::grouping(const std::string& function, std::span<const Value> keys) {
  const auto refuse_use = [&](std::string_view why) {
    throw Error(ErrorCode::invalid_argument, fmt::format("{} {}", function, why));
  };
  if (!sets_) refuse_use("needs GROUPING SETS, ROLLUP or CUBE");
  Set positions;
  std::vector<std::string> names;
  for (const Value& key : keys) {
    if (!has_key(key.id)) refuse_use("takes only keys of GROUP BY");
    positions.push_back(positions_.at(key.id));
    names.push_back(key.term.name);
  }
  const bool is_one = function == "grouping";
  if (is_one && keys.size() != 1) refuse_use("takes one key");
  if (!is_one) {
    Set all(keys_.size());
    std::iota(all.begin(), all.end(), 0);
    if (!keys.empty() && positions != all) refuse_use("takes no key, or all in their order");
    positions = all;
  }
  std::string sql = "0";
  for (std::size_t i = 0; i < positions.size(); ++i) {
    const std::string bit =
        is_in_no_set_[positions[i]] ? "1" : "GROUPING(" + keys_[positions[i]].sql + ")";
    sql += fmt::format(" + {} * {}", bit, std::uint64_t{1} << (positions.size() - 1 - i));
  }
  const DataType type = is_one ? DataType::Kind::int8 : DataType::Kind::int64;
  sql = fmt::format("CAST({} AS {})", sql, type.text());
  return {column_for(sql, sql), type, fmt::format("{}({})", function, join(names))};
}

std::string Aggregation::group_by() const {
  std::vector<std::string> parts;
  if (!sets_) {
    for (const Term& key : keys_) parts.push_back(key.sql);
    return parts.empty() ? "" : " GROUP BY " + join(parts);
  }
  for (const Set& set : *sets_) {
    std::vector<std::string> members;
    for (const std::size_t position : set) members.push_back(keys_[position].sql);
    parts.push_back("(" + join(members) + ")");
  }
  // Of no rows, Spark makes no row even for the empty set.
  return " GROUP BY GROUPING SETS (" + join(parts) + ") HAVING system.main.count(*) > 0";
}

void Aggregation::apply(Rows& rows) const {
  rows.extend(computed_keys_, *translation_);
  std::vector<std::string> items;
  for (std::size_t i = 0; i < keys_.size(); ++i) {
    const Term& key = keys_[i];
    items.push_back(is_in_no_set_[i]
                        ? fmt::format("CAST(NULL AS {}) AS {}", type_sql(key.type), key.sql)
                        : key.sql);
  }
  items.insert(items.end(), aggregates_.begin(), aggregates_.end());
  if (items.empty()) items.push_back("system.main.count(*) AS " + translation_->fresh_name());
  rows.read(rows.select(join(items)) + group_by(), *translation_);
  rows.columns.clear();
}

}  // namespace faro::sql::dialect::resolve

#include "dialect/value.h"

#include <fmt/core.h>

#include <algorithm>

#include "faro/base/text.h"

namespace faro::sql::dialect::resolve {

void Value::contain(const Value& part) {
  level = std::max(level, part.level);
  if (!ungrouped) ungrouped = part.ungrouped;
  random = random || part.random;
  correlated = correlated || part.correlated;
}

void Value::check_grouped() const {
  if (!ungrouped) return;
  refuse_at(ungrouped->first, quote(ungrouped->second) +
                                  " is neither in GROUP BY nor in an aggregate; add it to GROUP "
                                  "BY, or use any_value");
}

void Value::become(std::string column) {
  term = {std::move(column), std::move(term.type), std::move(term.name)};
  random = false;
}

void Steps::hoist(Value& value, const Place& place) {
  constexpr std::size_t kMostSteps = 64;
  if (value.level >= kMostSteps) {
    refuse_at(place, fmt::format("more than {} aliases or windows here are computed from one "
                                 "another; use a subquery",
                                 kMostSteps));
  }
  // Two random values may have the same SQL.
  std::string& name = names_[value.random ? std::to_string(value.id) : value.term.sql];
  if (name.empty()) {
    name = translation_->fresh_name();
    levels_.resize(std::max(levels_.size(), value.level + 1));
    levels_[value.level].push_back(value.term.sql + " AS " + name);
  }
  value.become(name);
  ++value.level;
}

void Steps::share(Value& value, const Place& place) {
  constexpr std::size_t kLongestCopy = 400;
  if (value.random || value.term.once ||
      (value.term.sql.size() > kLongestCopy && !value.term.literal))
    hoist(value, place);
}

void Steps::apply(Rows& rows) const {
  for (const std::vector<std::string>& items : levels_) rows.extend(items, *translation_);
}

}  // namespace faro::sql::dialect::resolve

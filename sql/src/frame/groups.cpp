#include <fmt/core.h>

#include <array>

#include "faro/base/text.h"
#include "faro/sql/functions.h"
#include "frame/formula.h"
#include "frame/literals.h"
#include "frame/projection.h"
#include "functions/casts.h"
#include "functions/table.h"

namespace faro::sql {
namespace {

constexpr std::size_t kMostPivotValues = 10'000;

// `groups` has a row for each group and value: the keys, the value, and the aggregates.
Frame pivoted(const Frame& groups, std::size_t keys, const std::vector<Operand>& values) {
  const Binder binder(groups);
  std::vector<Term> terms;
  terms.reserve(groups.columns.size());
  for (std::size_t i = 0; i < keys; ++i) terms.push_back(binder.column(i));
  for (const Column& value : values) {
    const Term wanted = binder.bind(value);
    const std::string name = wanted.type.kind == DataType::Kind::null ? "null" : wanted.name;
    const Term test = dialect::call_function("<=>", {binder.column(keys), wanted});
    for (std::size_t i = keys + 1; i < groups.columns.size(); ++i) {
      terms.push_back(dialect::call_function(
          "any_value", {dialect::call_function("when", {test, binder.column(i)}),
                        dialect::boolean_literal(true)}));
      terms.back().name =
          groups.columns.size() == keys + 2 ? name : name + "_" + groups.columns[i].name;
    }
  }
  return aggregated(groups, std::move(terms), keys);
}

}  // namespace

GroupedData::GroupedData(DataFrame rows, std::vector<Column> keys, Kind kind)
    : rows_(std::move(rows)), keys_(std::move(keys)), kind_(kind) {
  Frame frame = frame_of(rows_);
  Binder(frame).bind_all(keys_);
}

DataFrame GroupedData::agg_list(const std::vector<Column>& columns) const {
  Frame frame = frame_of(rows_);
  const Binder binder(frame);
  std::vector<Term> terms = binder.bind_all(keys_);
  const std::size_t keys = terms.size();
  if (pivot_) terms.push_back(binder.bind(*pivot_));
  for (Term& term : binder.bind_all(columns)) terms.push_back(std::move(term));
  if (pivot_)
    return wrap(pivoted(aggregated(frame, std::move(terms), keys + 1), keys, pivot_values_));
  constexpr std::array kGroupings{"", "ROLLUP", "CUBE"};
  return wrap(
      aggregated(frame, std::move(terms), keys, kGroupings.at(static_cast<std::size_t>(kind_))));
}

DataFrame GroupedData::agg_each(const Texts& names, Column (*function)(const ColumnOrName&)) const {
  std::vector<Column> columns;
  for (const std::string& name : names) columns.push_back(function(name));
  return agg_list(columns);
}

DataFrame GroupedData::count() const { return agg(sql::count("*").alias("count")); }
DataFrame GroupedData::sum(const Texts& names) const { return agg_each(names, sql::sum); }
DataFrame GroupedData::avg(const Texts& names) const { return agg_each(names, sql::avg); }
DataFrame GroupedData::min(const Texts& names) const { return agg_each(names, sql::min); }
DataFrame GroupedData::max(const Texts& names) const { return agg_each(names, sql::max); }

GroupedData GroupedData::pivot(const ColumnOrName& column,
                               const std::vector<Operand>& values) const {
  if (pivot_ || kind_ != Kind::plain) refuse_use("a pivot must follow a group_by, and only once");
  const std::string name = rows_.select(column).columns().at(0);
  if (values.size() > kMostPivotValues)
    refuse_use(fmt::format("cannot pivot on more than {} values of {}; list those that matter",
                           kMostPivotValues, quote(name)));
  GroupedData groups = *this;
  groups.pivot_ = column;
  groups.pivot_values_ = values;
  return groups;
}

GroupedData GroupedData::pivot(const ColumnOrName& column) const {
  const DataFrame distinct = rows_.select(column).distinct();
  const Field field = distinct.schema().at(0);
  if (!field.type.children.empty())
    refuse_use(
        fmt::format("cannot pivot on {}, which is {}", quote(field.name), field.type.text()));
  std::vector<Operand> values;
  for (const Row& row : distinct.order_by("*").take(kMostPivotValues + 1))
    values.emplace_back(literal_of(row[0], field.type));
  return pivot(column, values);
}

}  // namespace faro::sql

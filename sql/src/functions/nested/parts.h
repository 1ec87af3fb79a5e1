#pragma once

#include "functions/table.h"

namespace faro::sql::dialect {

// What the functions of arrays, maps and structs share with each other and with the aggregates.

/// An array's element, or a map's key.
inline const DataType& element_type(const Term& term) { return term.type.children.at(0).type; }
/// A map's value.
inline const DataType& value_type(const Term& term) { return term.type.children.at(1).type; }

/// Like `fill`, for a pattern that has terms inside a lambda. Each is still computed once for a
/// row, and may be a subquery.
Term fill_outside(std::string_view pattern, std::span<const Term> terms, const DataType& type);

/// A STRUCT of these values. Throws for names that DuckDB cannot tell apart.
Term make_struct(std::span<const std::string> names, std::span<const Term> values);
/// The field of a STRUCT at this position, from 0.
Term struct_field(const Term& record, std::size_t index);

/// A variable of one of DuckDB's lambdas. While it lives, no other has its name. The name depends
/// only on the nesting, so that equal expressions have equal SQL, as GROUP BY needs.
class LambdaVariable {
 public:
  explicit LambdaVariable(DataType type);
  LambdaVariable(const LambdaVariable&) = delete;
  LambdaVariable& operator=(const LambdaVariable&) = delete;
  ~LambdaVariable();

  const Term& term() const { return term_; }
  const std::string& name() const { return term_.sql; }

 private:
  Term term_;
};

/// The ARRAY of what `change` makes of each element.
Term each_element(const Term& array, const std::function<Term(const Term&)>& change);
/// The ARRAY of what `combine` makes of the elements at each position. Short arrays give nulls.
Term zip_arrays(std::span<const Term> arrays,
                const std::function<Term(std::span<const Term>)>& combine);
/// For each element of `array`, where `other` first has it, from 1, or else 0.
Term places_in(const Term& array, const Term& other);
/// The first of each value, in their order.
Term distinct_elements(const Term& array);
/// Nulls come first or last whatever the direction.
Term sorted_elements(const Term& array, bool descending, bool nulls_first);

/// The type to which Spark brings an array's element and a value, or the elements of two arrays.
/// It makes no number of a string, and with `exact` it widens no decimal.
DataType common_element(const Call& call, const DataType& a, const DataType& b, bool exact);

/// An interval's months or microseconds, as a BIGINT, and the way back.
Term interval_ticks(const Term& interval);
Term interval_of_ticks(const Term& ticks, const DataType& type);

}  // namespace faro::sql::dialect

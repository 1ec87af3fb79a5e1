#pragma once

#include <memory>

#include "duck/table.h"
#include "functions/functions.h"
#include "syntax/tokens.h"

namespace faro::sql::dialect {

/// A query of Spark's, translated.
struct Relation {
  /// One SELECT in DuckDB's dialect. Its columns are the schema's by position, under any names.
  std::string sql;
  Schema schema;
  std::vector<std::shared_ptr<Table>> tables{};  ///< Keeps alive those that the text names.
  /// A table's whole name, such as {"spark_catalog", "default", "t"}, which may qualify its
  /// columns. If it is empty, the name as it was written does.
  std::vector<std::string> name{};
};

/// What a session knows by name. Each throws for what it lacks, and the caller adds the place.
class Names {
 public:
  virtual ~Names() = default;

  /// A table, a view or format.`path`.
  virtual Relation table(std::span<const std::string> name) = 0;
  /// The session's own functions: the program's, and such as current_database(). Nothing for any
  /// other name.
  virtual std::optional<Term> call(const Call& call) = 0;
};

bool starts_a_query(const Tokens& tokens);
/// Takes a query off the tokens.
Relation translate_query(Tokens& tokens, Names& names);

/// Finds a column by its name, perhaps after an alias and before fields.
using FindColumn = std::function<Term(std::span<const std::string> path)>;
/// Takes an expression off the tokens, such as a partition's value. It may have an alias. Its
/// aggregates and windows stay where they are.
Term translate_expression(Tokens& tokens, Names& names, const FindColumn& find);

/// A column that a DataFrame has, with its SQL and the DataFrame's alias.
struct GivenColumn {
  Term term;
  std::string alias;
};
/// One item of a SELECT list, translated.
struct Item {
  std::vector<Term> terms;  ///< Several for a star.
  /// The one term is a generator's array, and these are the names of its columns.
  std::vector<std::string> generated{};
  std::vector<std::shared_ptr<Table>> tables{};  ///< Those of its subqueries.
};
/// Like translate_expression, with stars and subqueries over these columns. `find` is asked for any
/// other name.
Item translate_item(Tokens& tokens, Names& names, std::span<const GivenColumn> columns,
                    const FindColumn& find);

}  // namespace faro::sql::dialect

#pragma once

#include <map>
#include <unordered_map>

#include "dialect/translate.h"
#include "syntax/ast.h"

/// The inside of the translator. Each column in the SQL that it writes has a name that no other has
/// in the statement, so DuckDB resolves nothing by its own rules, and `SELECT *` passes all on.
namespace faro::sql::dialect::resolve {

using ast::Expr;
using ast::Path;

struct Attribute {
  std::string name;
  DataType type;
  /// Its name in DuckDB. Two with the same one are one column that was selected twice.
  std::string sql{};
  Path qualifier{};
  /// A key that USING has merged. Only a qualified name still finds it.
  bool hidden = false;
};
using Attributes = std::vector<Attribute>;

/// A whole query. The columns go by position, and their `sql` only tells which are the same.
struct Output {
  std::string sql;
  Attributes columns;
};

/// What one statement's parts share.
class Translation {
 public:
  explicit Translation(Names& names) : names_(&names) {}

  Names& names() const { return *names_; }
  std::string fresh_name() { return "q" + std::to_string(++last_name_); }
  /// The same number for the same text.
  std::size_t id_of(std::string text);

  std::vector<std::shared_ptr<Table>> tables;

 private:
  Names* names_;
  std::size_t last_name_ = 0;
  std::unordered_map<std::string, std::size_t> ids_;
};

/// The tables of one WITH, by their names in lower case.
struct CommonTables {
  struct Entry {
    /// None while its own query is translated, except in the recursive part.
    std::optional<Output> output{};
    mutable std::size_t uses = 0;
  };

  std::map<std::string, Entry> entries{};
  const CommonTables* enclosing = nullptr;
};

struct Correlation;

/// Where a query stands. What it points to outlives it.
struct Surroundings {
  Translation* translation;
  const CommonTables* common_tables = nullptr;
  Correlation* outer = nullptr;
};

/// A FROM and a WHERE, to which a SELECT is still to be added.
struct Rows {
  std::string from{};  ///< Empty for the one row of a SELECT without FROM.
  std::string where{};
  Attributes columns{};

  /// A query's rows, with no qualifier changed.
  static Rows of(Output output, Translation& translation);

  std::string select(std::string_view items) const;
  /// Makes a query the source, and keeps the columns. The query has them under their names.
  void read(std::string_view query, Translation& translation);
  /// Computes more columns, given as "expression AS name", after the WHERE.
  void extend(std::span<const std::string> items, Translation& translation);
  /// Gives each row once for each of the generator's rows, and with `outer` at least once.
  /// `made` is what columns_of_generator gave.
  void generate(const Term& generator, const Attributes& made, bool outer,
                Translation& translation);
};

Attributes columns_of_generator(const Term& generator, Translation& translation);
Term term_of(const Attribute& column);
/// Gives the columns these names, unless there are none.
void rename(Attributes& columns, const Path& names, const Place& place);
/// Refuses a type that has a map in it, which the clause would have to compare.
void check_comparable(const DataType& type, std::string_view clause, const Place& place);
/// The type of a column of VALUES or UNPIVOT, where a string goes with no other type.
DataType common_type(const DataType& a, const DataType& b);
/// The SQL of a key that DISTINCT or GROUP BY will show. Spark shows -0.0 as 0.0 there.
std::string key_sql(const Term& term);
/// Refuses SQL that has grown past all use.
void check_size(const std::string& sql, const Place& place);

/// Call it in a catch block. It gives the place to an error in the statement that has none.
[[noreturn]] void rethrow_at(const Place& place);

template <class Work>
auto at(const Place& place, const Work& work) {
  try {
    return work();
  } catch (const Error&) {
    rethrow_at(place);
  }
}

}  // namespace faro::sql::dialect::resolve

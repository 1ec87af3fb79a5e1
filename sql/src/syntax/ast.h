#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "syntax/tokens.h"

/// A query of Spark's as it is written, with no name resolved.
namespace faro::sql::dialect::ast {

using Path = std::vector<std::string>;

struct Clauses;
struct Query;

struct Expr {
  enum class Kind : std::uint8_t {
    null,
    boolean,     ///< `text` is "true" or "false".
    number,      ///< `text` has its sign and suffix.
    string,      ///< `text` is its value.
    typed,       ///< `text` is such as DATE, and `path` has the string after it.
    interval,    ///< `path` has the values and the units.
    column,      ///< `path` may have a table before the column, and fields after it.
    input,       ///< The column at `index` of the rows that are read, which a star stood for.
    star,        ///< `path` is what comes before it, and the operands are the columns of EXCEPT.
    field,       ///< The field `text` of the operand.
    operation,   ///< `text` names it as Call does.
    call,        ///< `text` is the function's name in lower case. It has `clauses`.
    cast,        ///< To `type`. `text` is "cast" or "try_cast".
    choice,      ///< CASE x WHEN. The operands are x, pairs of values, and perhaps that of ELSE.
    like_many,   ///< `text` is such as "not like any". The operands after the first are patterns.
    record,      ///< `text` is "struct", or "named_struct" for (a, b).
    alias,       ///< `path` has a name for the operand, or several for a generator's columns.
    lambda,      ///< `path` has its variables, and the operand is its body.
    subquery,    ///< This and the next two have a `query`.
    exists,      ///< Whether the query has a row.
    in_subquery  ///< Whether the query has the operand.
  };

  Kind kind = Kind::null;
  std::uint32_t height = 1;  ///< The levels of the tree from here down, also through subqueries.
  std::size_t index = 0;
  Place place{};
  std::string text{};
  Path path{};
  std::vector<Expr> operands{};
  std::shared_ptr<const DataType> type{};
  std::shared_ptr<const Clauses> clauses{};
  std::shared_ptr<const Query> query{};
};

struct Order {
  Expr key;
  bool descending = false;
  bool nulls_first = true;
};

struct Bound {
  enum class Side : std::uint8_t { preceding, current, following };

  Side side = Side::current;
  std::optional<Expr> offset{};  ///< None for UNBOUNDED.
};

struct Frame {
  bool rows = false;  ///< Or else RANGE.
  Bound start{Bound::Side::preceding};
  Bound end{};
};

struct Window {
  Place place{};
  std::optional<std::string> reference{};  ///< If it is only the name of another.
  std::vector<Expr> partition{};
  std::vector<Order> order{};
  std::optional<Frame> frame{};
};

/// What a call may have beside its arguments.
struct Clauses {
  bool distinct = false;
  std::optional<bool> ignore_nulls{};
  std::optional<Expr> filter{};
  std::vector<Order> within_group{};
  std::optional<Window> over{};
};

struct Alias {
  std::string table{};  ///< Empty if there is none.
  Path columns{};
};

struct Sample {
  Expr size;
  bool rows = false;
  double whole = 100;  ///< Unless it counts rows, `size` is a part of this.
  std::optional<std::string> seed{};
};

struct From;

/// One of the things that FROM reads.
struct Source {
  struct Values {
    std::vector<Expr> rows;
  };

  Place place{};
  /// An Expr is the call of a table function, and a From is a join in parentheses.
  std::variant<Path, Values, Expr, std::shared_ptr<const Query>, std::shared_ptr<const From>>
      what{};
  bool lateral = false;
  std::optional<Sample> sample{};
  Alias alias{};
};

struct Join {
  enum class Type : std::uint8_t { inner, left, right, full, semi, anti };

  Place place{};
  Type type = Type::inner;
  bool natural = false;
  Source right{};
  std::optional<Expr> on{};
  Path using_columns{};
};

struct LateralView {
  Expr call;
  bool outer = false;
  Alias alias{};
};

struct Pivot {
  Place place{};
  std::vector<Expr> aggregates{};
  std::vector<Expr> columns{};
  std::vector<Expr> values{};
};

struct Unpivot {
  /// The columns that make one row of the result.
  struct Set {
    std::vector<Expr> columns{};
    std::optional<std::string> label{};
  };

  Place place{};
  bool keeps_nulls = false;
  Path value_names{};
  std::string label_name{};
  std::vector<Set> sets{};
  std::string alias{};
};

/// Each step applies to all that is before it. As in Spark, that goes for a comma too.
struct From {
  Source first;
  std::vector<std::variant<Join, LateralView, Pivot, Unpivot>> steps{};
};

/// A part of GROUP BY. The parts of a `list` are keys that go together.
struct Grouping {
  enum class Kind : std::uint8_t { key, list, rollup, cube, sets };

  Kind kind = Kind::list;
  Expr key{};
  std::vector<Grouping> parts{};
};

struct GroupBy {
  Place place{};
  Grouping all{};                        ///< A list.
  std::optional<Grouping> given_sets{};  ///< Hive's GROUP BY a, b GROUPING SETS (...).
};

struct Select {
  bool distinct = false;
  std::vector<Expr> items{};
  std::optional<From> from{};
  std::optional<Expr> where{};
  std::optional<GroupBy> group_by{};
  std::optional<Expr> having{};
  std::vector<std::pair<std::string, Window>> windows{};
};

struct SetOperation {
  std::string keyword;  ///< UNION, INTERSECT or EXCEPT.
  bool all = false;
  std::vector<Query> inputs;  ///< Only a UNION has more than two.
};

struct With {
  Place place{};
  Alias name{};
  std::optional<int> most_levels{};
  std::shared_ptr<const Query> query{};
};

struct Query {
  Place place{};
  std::uint32_t height = 0;
  bool recursive = false;
  std::vector<With> with{};
  std::variant<std::shared_ptr<const Select>, SetOperation, std::shared_ptr<const Query>> body{};
  std::vector<Order> order{};
  std::vector<Expr> distribute{};
  std::shared_ptr<const Expr> limit{};
  std::shared_ptr<const Expr> offset{};

  /// Whether it is nothing but its body.
  bool is_bare() const {
    return with.empty() && order.empty() && distribute.empty() && !limit && !offset;
  }
};

/// These take what they parse off the tokens.
Query parse_query(Tokens& tokens);
/// It may have an alias.
Expr parse_expression(Tokens& tokens);

}  // namespace faro::sql::dialect::ast

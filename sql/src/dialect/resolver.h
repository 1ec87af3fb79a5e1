#pragma once

#include "dialect/aggregation.h"
#include "dialect/scope.h"

namespace faro::sql::dialect::resolve {

/// Translates the expressions of one clause.
class Resolver {
 public:
  /// Gives an expression's value, or leaves it to others.
  using Lookup = std::function<std::optional<Value>(const Expr&)>;

  /// What a clause allows, and what it sees beside its input.
  struct Clause {
    std::string_view name;  ///< For messages.
    /// With it, the clause comes after the groups, and may have aggregates.
    Aggregation* aggregation = nullptr;
    Steps* steps = nullptr;  ///< With them, it may have windows.
    std::span<const std::pair<std::string, ast::Window>> windows{};
    /// Outside aggregates, it is asked first about each expression.
    Lookup before{};
    /// It is asked about each name that the input lacks. After GROUP BY, not inside aggregates.
    Lookup after{};
    /// The rows that each aggregate takes, in a PIVOT.
    std::optional<Term> only_where{};
    bool skips_nulls = false;  ///< It makes first and last ignore NULLs, as some PIVOTs do.
    /// Aggregates and windows stay where they are.
    bool in_place = false;
  };

  /// The input outlives it.
  Resolver(const Surroundings& around, const Scope& input, Clause clause)
      : around_(around), input_(&input), clause_(std::move(clause)) {}

  Value value(const Expr& expr) { return evaluate(expr, {}); }
  Value condition(const Expr& expr);
  /// The array of a generator's rows.
  Value generator(const Expr& call);
  /// As DuckDB's SQL, with its direction.
  static std::string sort_sql(const Term& key, const ast::Order& order);

  /// The positions of the input's columns that were named so far.
  const std::vector<std::size_t>& columns_read() const { return columns_read_; }

 private:
  /// What becomes of a condition's value, which decides what IN (SELECT ...) makes of NULLs.
  struct Use {
    bool filters;  ///< Only AND, OR and NOT stand between it and the top of a condition.
    bool negated;
  };
  struct Variable {
    std::string name;
    Term term;
  };
  /// The operands of a call, and what they tell about the whole.
  struct Operands {
    std::vector<Term> terms{};
    std::vector<std::size_t> ids{};
    Value whole{};

    void add(Value part);
  };

  // resolver.cpp
  Value evaluate(const Expr& expr, Use use);
  Value compute(const Expr& expr, Use use);
  Value finish(Operands operands, std::string_view operation, Term term) const;
  Value literal(const Expr& expr) const;
  Value column(const Expr& name);
  std::optional<Value> local_column(const Expr& name);
  Value input_column(std::size_t index, const Place& place);
  Value with_fields(Value whole, const Path& path, std::size_t first) const;
  Value field(Value whole, const std::string& name) const;
  void use_key(Value& value) const;

  // operations.cpp
  Value operation(const Expr& expr, Use use);
  Value choice(const Expr& expr);
  Value like_many(const Expr& expr);
  Value record(const Expr& expr);

  // invocations.cpp
  Value call(const Expr& expr);
  Value invoke(const Expr& expr, std::string over, Operands more);
  Term lambda(const Expr& expr, Value& result);
  Value aggregate(const Expr& expr);

  // windows.cpp
  const ast::Window& definition_of(const ast::Window& window) const;
  Value windowed(const Expr& expr);
  std::pair<std::string, std::string> bound(const ast::Bound& bound, const DataType* range_of);
  std::pair<std::string, std::string> frame(const ast::Window& window,
                                            std::span<const DataType> order);

  // subqueries.cpp
  Value subquery(const Expr& expr, Use use);
  Term in_subquery(const Expr& expr, Output list, Use use, Value& whole);

  Translation& translation() const { return *around_.translation; }

  Surroundings around_;
  const Scope* input_;
  Clause clause_;
  std::vector<Variable> variables_;
  bool in_aggregate_ = false;
  std::vector<std::size_t> columns_read_;
};

/// The clause that a subquery stands in, and the values that the subquery takes from it.
struct Correlation {
  Resolver* resolver;
  std::vector<Value> references{};
};

bool is_generator(const Expr& expr);
/// Not counting those of subqueries.
bool has_aggregate(const Expr& expr);
bool has_aggregate(const ast::Window& window);
/// What Spark calls the column that a SELECT makes of an expression.
std::string column_name(const Expr& expr, const Term& term);
/// The values of (a, b) or struct(a, b) without their aliases, or else the expression alone.
std::vector<const Expr*> members_of(const Expr& expr);
const Expr& without_alias(const Expr& expr);
/// One of Spark's operators.
Term operate(std::string name, Term left, Term right);
/// AND or OR of at least one term, nested only as deeply as is needed.
Term connect(const std::string& name, std::span<Term> terms);

}  // namespace faro::sql::dialect::resolve

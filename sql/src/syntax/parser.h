#pragma once

#include <span>

#include "syntax/ast.h"

namespace faro::sql::dialect::ast {

/// The most levels of a tree. It bounds each recursion, ours and DuckDB's.
inline constexpr std::uint32_t kMostLevels = 256;
/// What a query counts as.
inline constexpr std::uint32_t kLevelsOfQuery = 4;

/// Descends Spark's grammar, and never goes back. A method takes what it is named after.
class Parser {
 public:
  explicit Parser(Tokens& tokens) : tokens_(tokens) {}

  Query query();
  Expr named_expression();

 private:
  using Kind = Expr::Kind;

  /// Counts a level of recursion while it lives.
  class Descent {
   public:
    explicit Descent(Parser& parser);
    Descent(const Descent&) = delete;
    Descent& operator=(const Descent&) = delete;
    ~Descent() { --*depth_; }

   private:
    std::uint32_t* depth_;
  };

  template <class Part>
  std::vector<Part> list(Part (Parser::*part)()) {
    std::vector<Part> parts;
    do {
      parts.push_back((this->*part)());
    } while (tokens_.accept(","));
    return parts;
  }
  template <class Part>
  std::vector<Part> list_in_parentheses(Part (Parser::*part)()) {
    tokens_.expect("(");
    std::vector<Part> parts = list(part);
    tokens_.expect(")");
    return parts;
  }
  // An initializer list would copy the trees.
  template <class... Parts>
  static std::vector<Expr> operands(Parts... parts) {
    std::vector<Expr> all;
    all.reserve(sizeof...(parts));
    (all.push_back(std::move(parts)), ...);
    return all;
  }

  // operators.cpp
  std::uint32_t checked_height(std::uint32_t height, const Place& place);
  Expr node(Kind kind, const Token& first, std::string text, std::vector<Expr> parts = {});
  Expr query_node(Kind kind, const Token& first, Query inner, std::vector<Expr> parts = {});
  Expr negated(const Token& first, Expr operand);
  Expr with_alias(const Token& first, Expr inner);
  Expr expression();
  Expr chain(std::string_view keyword, Expr (Parser::*operand)());
  Expr balanced(std::string_view keyword, std::span<Expr> parts);
  Expr conjunction();
  Expr negation();
  Expr predicate();
  Expr is_predicate(const Token& first, Expr left);
  Expr in_predicate(const Token& first, Expr left);
  Expr like_predicate(const Token& first, Expr left, bool is_negated);
  Expr value();
  Expr binary(int weakest);
  Expr unary();

  // primaries.cpp
  std::string name() { return tokens_.name(); }
  Expr postfix();
  Expr primary();
  Expr word();
  Expr column();
  Expr column_name();
  Expr star(const Token& first, Path qualifier);
  Expr parenthesized();
  bool lambda_follows() const;
  Expr lambda();
  Expr case_expression();
  bool interval_follows() const;
  Expr interval();

  // calls.cpp
  Expr call();
  Expr cast_of(const Token& first, std::string function, Expr operand);
  std::vector<Expr> arguments(std::string& function, Clauses& clauses);
  std::vector<Expr> trim_arguments(std::string& function);
  void keyword_arguments(std::string& function, std::vector<Expr>& found, Clauses& clauses);
  Expr argument();
  void call_clauses(Clauses& clauses);
  Order order();
  Window window();
  Bound bound();

  // queries.cpp
  bool query_follows() const;
  bool query_goes_on() const;
  Query rest_of_query(const Token& first, Query start);
  With with();
  Query set_operations(const Token& first, Query left);
  Query intersections(const Token& first, Query left);
  Query combined(const Token& first, std::string keyword, bool all, Query left, Query right);
  Query query_primary();
  void select(Select& into);
  Expr select_item();
  std::pair<std::string, Window> named_window();
  GroupBy group_by();
  Grouping grouping();
  Grouping grouping_set();
  Grouping grouping_key();

  // sources.cpp
  From from();
  bool take_step(From& into);
  std::optional<Join> join();
  Source source();
  void parenthesized_source(Source& into);
  Sample sample();
  bool table_alias_follows() const;
  Alias alias();
  LateralView lateral_view();
  Pivot pivot();
  Unpivot unpivot();
  Unpivot::Set unpivot_set();

  Tokens& tokens_;
  std::uint32_t depth_ = 0;
  /// The height of the tallest tree so far in the query that is being taken.
  std::uint32_t tallest_ = 0;
};

/// Words that Spark would take as an alias only if nothing else fitted.
inline constexpr std::string_view kClauseWords =
    "FROM WHERE GROUP HAVING WINDOW ORDER SORT CLUSTER DISTRIBUTE LIMIT OFFSET UNION INTERSECT "
    "EXCEPT MINUS LATERAL SELECT INSERT QUALIFY";

}  // namespace faro::sql::dialect::ast

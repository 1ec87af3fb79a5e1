#include "frame/duckdb_expression.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "duck/sql_text.h"
#include "faro/base/text.h"
#include "functions/pattern.h"

namespace faro::sql {
namespace {

class ParsedExpression {
 public:
  ParsedExpression(const Binder& binder, const std::string& text)
      : binder_(binder), text_(faro::trim(text)) {}

  std::vector<Term> bind() {
    Tree tree = Tree::parse(ask("json_serialize_sql", "SELECT " + text_));
    Tree& item = only_item(tree);
    const std::string alias = item.value("alias", "");
    item["alias"] = "";
    if (item["class"] == "STAR") return star(item);

    const bool is_column = item["class"] == "COLUMN_REF";
    // A bare constant would mean a position, or adapt its type, where it is copied to.
    once_ = item["class"] == "CONSTANT";
    visit(item, {});
    Term term = is_column && !terms_.empty() ? terms_[0] : put_together(tree);
    if (!alias.empty()) {
      term.name = alias;
      if (!generator_) term.field = alias;
    }
    return {term};
  }

 private:
  using Tree = nlohmann::json;

  std::string ask(std::string_view function, const std::string& argument) const {
    const auto locked = binder_.session().lock();
    return binder_.session()
        .connection()
        .texts(fmt::format("SELECT {}({})::VARCHAR", function, quote_text(argument)))
        .at(0)
        .at(0);
  }

  Tree& only_item(Tree& tree) const {
    if (tree.value("error", false))
      refuse_use(fmt::format("cannot parse {}: {}", quote(text_),
                             join(split_list(tree.value("error_message", ""), '\n'), " ")));
    Tree& node = tree["statements"][0]["node"];
    const auto lacks = [&](const char* clause) {
      return !node.contains(clause) || node[clause].empty();
    };
    if (tree["statements"].size() != 1 || node["type"] != "SELECT_NODE" ||
        node["select_list"].size() != 1 || node["from_table"]["type"] != "EMPTY" ||
        !std::ranges::all_of(
            std::array{"modifiers", "where_clause", "group_sets", "having", "qualify", "sample"},
            lacks))
      refuse_use(quote(text_) + " is more than one expression");
    return node["select_list"][0];
  }

  std::vector<Term> star(Tree& item) const {
    if (!text_.ends_with('*'))
      refuse_use(quote(text_) + " is more than a plain star; use drop or with_column");
    const std::string relation = item.value("relation_name", "");
    return binder_.star(std::span(&relation, relation.empty() ? 0 : 1));
  }

  static void add_variables(const Tree& node, std::vector<std::string>& variables) {
    if (node.is_object() && node.contains("column_names"))
      variables.push_back(to_lower(node["column_names"][0].get<std::string>()));
    if (!node.is_structured()) return;
    for (const Tree& child : node) add_variables(child, variables);
  }

  // `variables` are those of the lambdas around the node.
  void visit(Tree& node, std::vector<std::string> variables) {
    if (!node.is_structured()) return;
    const std::string kind = node.is_object() ? node.value("class", "") : "";
    if (kind == "COLUMN_REF") return visit_column(node, variables);
    if (kind == "STAR") refuse_use(quote(text_) + " has a star inside; name the columns");
    if (kind == "LAMBDA" && node.value("syntax_type", "") == "LAMBDA_KEYWORD")
      add_variables(node["lhs"], variables);
    // Any function may be a macro that hides a window or a random number.
    once_ = once_ || kind == "WINDOW" || kind == "SUBQUERY" ||
            (kind == "FUNCTION" && !node.value("is_operator", false));
    generator_ = generator_ || (kind == "FUNCTION" && node["function_name"] == "unnest");
    for (const auto& child : node.items()) {
      // A subquery has its own columns.
      if (kind != "SUBQUERY" || child.key() != "subquery") visit(child.value(), variables);
    }
  }

  void visit_column(Tree& node, const std::vector<std::string>& variables) {
    constexpr auto kKeywords = std::to_array<std::string_view>(
        {"current_date", "current_time", "current_timestamp", "localtime", "localtimestamp"});
    const auto path = node["column_names"].get<std::vector<std::string>>();
    const std::string head = to_lower(path.at(0));
    if (std::ranges::count(variables, head) > 0 ||
        (std::ranges::count(kKeywords, head) > 0 && binder_.matches(head).empty()))
      return;
    node["column_names"] = Tree::array({fmt::format("{}_{}_", mark_, terms_.size())});
    terms_.push_back(binder_.at_path(path));
  }

  Term put_together(const Tree& tree) const {
    std::string pattern = dialect::escaped(
        ask("json_deserialize_sql", tree.dump()).substr(std::string_view("SELECT ").size()));
    for (std::size_t i = 0; i < terms_.size(); ++i) {
      const std::string mark = fmt::format("{}_{}_", mark_, i);
      for (std::size_t at = 0; (at = pattern.find(mark, at)) != std::string::npos;)
        pattern.replace(at, mark.size(), fmt::format("(${})", i));
    }
    Term term = dialect::fill("(" + pattern + ")", terms_, {});
    term.type = binder_.type_of(term.sql);
    term.name = text_;
    term.constant = false;
    term.once = once_;
    return generator_ ? as_generator(std::move(term)) : term;
  }

  std::string unused_mark() const {
    std::string mark = fresh_name();
    while (text_.find(mark) != std::string::npos) mark = fresh_name();
    return mark;
  }

  const Binder& binder_;
  std::string text_;
  std::string mark_ = unused_mark();
  std::vector<Term> terms_;
  bool once_ = false;
  bool generator_ = false;
};

}  // namespace

std::vector<Term> bind_duckdb_expression(const Binder& binder, const std::string& text) {
  return ParsedExpression(binder, text).bind();
}

}  // namespace faro::sql

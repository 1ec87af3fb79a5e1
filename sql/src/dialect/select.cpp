#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "dialect/query.h"
#include "dialect/resolver.h"
#include "faro/base/text.h"

namespace faro::sql::dialect::resolve {
namespace {

// The position that GROUP BY 2 or ORDER BY 2 means, from 0.
std::optional<std::size_t> ordinal_of(const Expr& key, std::size_t items) {
  int number = 0;
  const char* const last = key.text.data() + key.text.size();
  const auto [end, error] = std::from_chars(key.text.data(), last, number);
  if (key.kind != Expr::Kind::number || error != std::errc() || end != last) return std::nullopt;
  if (number < 1 || std::cmp_greater(number, items))
    refuse_at(key.place, fmt::format("the SELECT list has the positions 1 to {}", items));
  return number - 1;
}

bool is_all(const Expr& key) {
  return key.kind == Expr::Kind::column && equal_ignoring_case(key.place.spelling(), "ALL");
}

// The fields that follow an alias in a name.
Value with_path(Value value, const Expr& name, std::size_t first, Translation& translation) {
  for (const std::string& field : std::span(name.path).subspan(first)) {
    value.term = field_of(value.term, field);
    value.id = translation.id_of(fmt::format("field {} {}", value.id, field));
  }
  return value;
}

void add_conjuncts(const Expr& expr, std::vector<const Expr*>& conjuncts) {
  if (expr.kind != Expr::Kind::operation || expr.text != "and") return conjuncts.push_back(&expr);
  for (const Expr& operand : expr.operands) add_conjuncts(operand, conjuncts);
}

bool is_time_window(const Expr& expr) {
  return expr.kind == Expr::Kind::call && expr.text == "window";
}

// Puts the generator's column in the place of each call that is spelled like this one.
void use_window_column(Expr& expr, const Expr& call) {
  if (is_time_window(expr) && equal_ignoring_case(expr.place.spelling(), call.place.spelling()))
    expr = {.kind = Expr::Kind::column, .place = expr.place, .path = {"window"}};
  for (Expr& operand : expr.operands) use_window_column(operand, call);
}

/// One SELECT. Its rows pass WHERE, the groups, HAVING, the generators and the steps, in this
/// order.
class Selection {
 public:
  Selection(const ast::Select& select, Rows rows, const Surroundings& around)
      : select_(&select),
        around_(around),
        rows_(std::move(rows)),
        input_(rows_.columns),
        steps_(translation()) {}

  Output translate(const ast::Query& whole) {
    if (select_->where) where(*select_->where);
    for (const Expr& item : select_->items) {
      if (item.kind != Expr::Kind::star) {
        exprs_.push_back(item);
      } else {
        std::ranges::move(input_.expand(item), std::back_inserter(exprs_));
      }
    }
    if (exprs_.empty()) refuse_at(select_->items[0].place, "faro needs a column that is left");
    if (is_aggregated()) aggregation_.emplace(translation());
    if (select_->group_by) group_by(*select_->group_by);
    for (const Expr& item : exprs_) add_item(item);
    const Value having = select_->having ? this->having(*select_->having) : Value();
    const std::string order = order_by(whole);

    if (aggregation_) {
      aggregation_->apply(rows_);
      rows_.where = having.random ? as_column(having.term.sql) : having.term.sql;
    }
    for (const auto& [generator, columns] : generators_)
      rows_.generate(generator, columns, false, translation());
    steps_.apply(rows_);
    return {rows_.select(list()) + order, output_.columns()};
  }

 private:
  Translation& translation() const { return *around_.translation; }
  Resolver resolver(Resolver::Clause clause) const { return {around_, input_, std::move(clause)}; }
  Aggregation* groups() { return aggregation_ ? &*aggregation_ : nullptr; }

  // DuckDB would move a random filter that reads no column to above a join, where it draws again
  // for each match. It leaves a column where it is.
  std::string as_column(const std::string& sql) {
    std::string name = translation().fresh_name();
    rows_.extend({{sql + " AS " + name}}, translation());
    return name;
  }

  void where(const Expr& condition) {
    Resolver plain = resolver({"WHERE"});
    std::vector<const Expr*> conjuncts;
    add_conjuncts(condition, conjuncts);
    std::vector<Term> fixed;
    std::vector<Term> random;
    for (const Expr* conjunct : conjuncts) {
      Value test = plain.condition(*conjunct);
      (test.random ? random : fixed).push_back(std::move(test.term));
    }
    if (!fixed.empty()) rows_.where = connect("and", fixed).sql;
    if (!random.empty()) rows_.where = as_column(connect("and", random).sql);
  }

  bool is_aggregated() const {
    const auto has_one = [](const auto& part) { return has_aggregate(part); };
    return select_->group_by || select_->having || std::ranges::any_of(exprs_, has_one) ||
           std::ranges::any_of(select_->windows, has_one,
                               [](const auto& named) -> const auto& { return named.second; });
  }

  // A name is a column of the input before it is an alias.
  void group_by(const ast::GroupBy& clause) {
    Resolver plain = resolver({"GROUP BY"});
    const auto value_of = [&](const Expr& item) {
      key_exprs_.push_back(&without_alias(item));
      return plain.value(without_alias(item));
    };
    const Expr& first = clause.all.parts[0].key;
    if (clause.all.parts.size() == 1 && is_all(first) && !input_.search(first.path)) {
      for (const Expr& item : exprs_) {
        if (!has_aggregate(item)) aggregation_->add_key(value_of(item), item.place);
      }
      return;
    }
    Scope aliases;
    for (const Expr& item : exprs_)
      aliases.add({item.kind == Expr::Kind::alias ? item.path[0] : ""});
    const auto find_alias = [&](const Expr& name) -> std::optional<Value> {
      const std::optional<Scope::Match> match = aliases.search(name.path);
      if (!match || name.path.size() > 1) return std::nullopt;
      return value_of(exprs_[match->index]);
    };
    Resolver keys = resolver({.name = "GROUP BY", .after = find_alias});
    aggregation_->add_keys(clause, [&](const Expr& key) {
      if (const auto position = ordinal_of(key, exprs_.size())) return value_of(exprs_[*position]);
      key_exprs_.push_back(&key);
      return keys.value(key);
    });
  }

  void add_output(Attribute column, Value value, bool is_alias) {
    // The same column is not ambiguous for being selected twice, but two aliases are.
    column.sql = is_alias ? translation().fresh_name() : std::to_string(value.id);
    if (is_alias) {
      aliases_.add(column);
      aliased_.push_back(values_.size());
    }
    output_.add(std::move(column));
    values_.push_back(std::move(value));
  }

  Value use_again(std::size_t position, const Expr& name, std::size_t parts) {
    steps_.share(values_[position], name.place);
    return with_path(values_[position], name, parts, translation());
  }

  std::optional<Value> lateral_alias(const Expr& name) {
    const std::optional<Scope::Match> match = aliases_.find(name);
    if (!match) return std::nullopt;
    Value value = use_again(aliased_[match->index], name, match->parts);
    value.term.name = join(name.path, ".");
    if (!generated_.contains(aliased_[match->index]))
      value.term.name = "lateralAliasReference(" + value.term.name + ")";
    return value;
  }

  void add_generator(const Expr& item) {
    Value rows = resolver({"a generator", groups()}).generator(without_alias(item));
    rows.check_grouped();
    Attributes columns = columns_of_generator(rows.term, translation());
    if (item.kind == Expr::Kind::alias) rename(columns, item.path, item.place);
    for (const Attribute& column : columns) {
      generated_.insert(values_.size());
      add_output(column, {term_of(column), translation().id_of(column.sql), 1}, true);
    }
    generators_.emplace_back(std::move(rows.term), std::move(columns));
  }

  void add_item(const Expr& item) {
    const Expr& expr = without_alias(item);
    if (is_generator(expr)) return add_generator(item);
    if (item.kind == Expr::Kind::alias && item.path.size() > 1)
      refuse_at(item.place, "only a generator, such as explode, takes several names");
    Value value = resolver({.name = "SELECT",
                            .aggregation = groups(),
                            .steps = &steps_,
                            .windows = select_->windows,
                            .after = [&](const Expr& name) { return lateral_alias(name); }})
                      .value(expr);
    // A key that is a constant is NULL in the grouping sets that lack it.
    if (aggregation_ && aggregation_->has_sets()) aggregation_->use_key(value);
    value.check_grouped();
    Attribute column{column_name(item, value.term), value.term.type};
    if (item.kind == Expr::Kind::input) column.qualifier = input_.columns()[item.index].qualifier;
    if (item.kind == Expr::Kind::column) {
      const std::optional<Scope::Match> match = input_.search(item.path);
      if (match && match->parts == item.path.size())
        column.qualifier = input_.columns()[match->index].qualifier;
    }
    add_output(std::move(column), std::move(value), item.kind == Expr::Kind::alias);
  }

  // The key that an expression is, when its names are taken as the input's.
  std::optional<Value> as_key(const Expr& expr) {
    const auto is_alike = [&](const Expr* key) {
      return key->kind == expr.kind && key->text == expr.text && key->height == expr.height;
    };
    if (expr.kind == Expr::Kind::column ? !input_.search(expr.path)
                                        : expr.query || !std::ranges::any_of(key_exprs_, is_alike))
      return std::nullopt;
    try {
      Value value = resolver({"HAVING", groups()}).value(expr);
      if (aggregation_->has_key(value.id)) return value;
    } catch (const PlacedError&) {
      // It has an alias in it, or a fault that is found again.
    }
    return std::nullopt;
  }

  // A name is a key before it is a column of the SELECT list.
  Value having(const Expr& condition) {
    const auto find = [&](const Expr& expr) -> std::optional<Value> {
      if (std::optional<Value> key = as_key(expr)) return key;
      if (expr.kind != Expr::Kind::column) return std::nullopt;
      const std::optional<Scope::Match> match = output_.find(expr);
      if (!match) return std::nullopt;
      const Value& item = values_[match->index];
      if (item.level > 0 || item.random)
        refuse_at(expr.place, "this is computed after HAVING; filter a subquery with WHERE");
      return with_path(item, expr, match->parts, translation());
    };
    Value result =
        resolver({.name = "HAVING", .aggregation = groups(), .before = find}).condition(condition);
    result.check_grouped();
    return result;
  }

  // A name is a column of the SELECT list before it is one of the input.
  std::string order_by(const ast::Query& whole) {
    const auto find = [&](const Expr& name) -> std::optional<Value> {
      if (name.kind != Expr::Kind::column) return std::nullopt;
      const std::optional<Scope::Match> match =
          input_.search(name.path) ? output_.search(name.path) : output_.find(name);
      if (!match || match->ambiguous) return std::nullopt;
      return use_again(match->index, name, match->parts);
    };
    Resolver keys = resolver({.name = "ORDER BY", .aggregation = groups(), .before = find});
    for (const Expr& key : whole.distribute) keys.value(key).check_grouped();
    std::vector<std::string> parts;
    const auto add = [&](const Value& key, const ast::Order& order) {
      key.check_grouped();
      std::string sql = Resolver::sort_sql(key.term, order);
      // DuckDB would take a number as a position.
      if (!key.term.constant) parts.push_back(std::move(sql));
    };
    const auto add_item = [&](std::size_t position, const ast::Order& order) {
      steps_.share(values_[position], order.key.place);
      add(values_[position], order);
    };
    for (const ast::Order& order : whole.order) {
      if (whole.order.size() == 1 && is_all(order.key) && !output_.search(order.key.path)) {
        for (std::size_t i = 0; i < values_.size(); ++i) add_item(i, order);
      } else if (const auto position = ordinal_of(order.key, values_.size())) {
        add_item(*position, order);
      } else {
        add(keys.value(order.key), order);
      }
    }
    return parts.empty() ? "" : " ORDER BY " + join(parts);
  }

  std::string list() {
    std::vector<std::string> items;
    for (const Value& value : values_) {
      if (select_->distinct) check_comparable(value.term.type, "DISTINCT", exprs_[0].place);
      items.push_back(fmt::format("{} AS {}",
                                  select_->distinct ? key_sql(value.term) : value.term.sql,
                                  translation().fresh_name()));
    }
    return (select_->distinct ? "DISTINCT " : "") + join(items);
  }

  const ast::Select* select_;
  Surroundings around_;
  Rows rows_;
  Scope input_;
  std::vector<Expr> exprs_;  ///< The SELECT list without stars.
  std::optional<Aggregation> aggregation_;
  std::vector<const Expr*> key_exprs_;
  std::vector<std::pair<Term, Attributes>> generators_;
  std::set<std::size_t> generated_;  ///< The positions of their columns in the output.
  Steps steps_;
  Scope output_;
  std::vector<Value> values_;  ///< One for each column of the output.
  Scope aliases_;
  std::vector<std::size_t> aliased_;  ///< The position in the output of each of the aliases.
};

}  // namespace

Output translate_select(const ast::Select& select, Rows rows, const ast::Query& whole,
                        const Surroundings& around) {
  if (select.group_by) {
    // A key such as window(t, '1 hour') gives each row once for each window that it is in.
    const std::vector<ast::Grouping>& keys = select.group_by->all.parts;
    if (const auto key = std::ranges::find_if(keys, is_time_window, &ast::Grouping::key);
        key != keys.end()) {
      ast::Select plain = select;
      for (Expr& item : plain.items) use_window_column(item, key->key);
      for (ast::Grouping& part : plain.group_by->all.parts) use_window_column(part.key, key->key);
      return Selection(plain, with_generator(std::move(rows), {key->key}, around), around)
          .translate(whole);
    }
  }
  return Selection(select, std::move(rows), around).translate(whole);
}

}  // namespace faro::sql::dialect::resolve

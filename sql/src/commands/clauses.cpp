#include "commands/clauses.h"

#include <fmt/core.h>

#include <algorithm>

#include "faro/base/text.h"
#include "functions/casts.h"

namespace faro::sql {
namespace {

using TokenKind = dialect::Token::Kind;

// A string, a number or a boolean, as text.
std::string take_constant(dialect::Tokens& tokens) {
  if (tokens.peek().kind == TokenKind::string) return tokens.string();
  if (tokens.peek().is_one_of("TRUE FALSE")) return to_lower(tokens.take().value());
  const std::string sign = tokens.accept("-") ? "-" : "";
  if (tokens.peek().kind != TokenKind::number) tokens.refuse("a string, a number, true or false");
  std::string digits = tokens.take().value();
  digits.erase(digits.find_last_of("0123456789.") + 1);
  return sign + digits;
}

Properties take_pairs(dialect::Tokens& tokens, bool in_lower_case) {
  Properties pairs;
  tokens.expect("(");
  do {
    const dialect::Token& first = tokens.peek();
    const std::string key = take_property_key(tokens);
    tokens.accept("=");
    if (!pairs.emplace(in_lower_case ? to_lower(key) : key, take_constant(tokens)).second)
      dialect::refuse_at(tokens.since(first), quote(key) + " is given twice");
  } while (tokens.accept(","));
  tokens.expect(")");
  return pairs;
}

// It is translated only when it is used.
std::string take_default(dialect::Tokens& tokens) {
  const dialect::Token& first = tokens.peek();
  for (int depth = 0; tokens.peek().kind != TokenKind::end; tokens.take()) {
    const dialect::Token& next = tokens.peek();
    const bool is_clause = next.is("COMMENT") || (next.is("NOT") && tokens.peek(1).is("NULL"));
    if (depth == 0 && (is_clause || next.is_one_of(", ) ;"))) break;
    depth += static_cast<int>(next.is("(")) - static_cast<int>(next.is(")"));
  }
  if (&first == &tokens.peek()) tokens.refuse("a default value");
  return std::string(tokens.since(first).spelling());
}

}  // namespace

std::string take_property_key(dialect::Tokens& tokens) {
  if (tokens.peek().kind == TokenKind::string) return tokens.take().value();
  return join(tokens.qualified_name(), ".");
}

Properties take_properties(dialect::Tokens& tokens) { return take_pairs(tokens, false); }
Options take_options(dialect::Tokens& tokens) { return take_pairs(tokens, true); }

std::vector<std::string> take_names(dialect::Tokens& tokens) {
  tokens.expect("(");
  std::vector<std::string> names{tokens.name()};
  while (tokens.accept(",")) names.push_back(tokens.name());
  tokens.expect(")");
  return names;
}

ColumnEntry take_column(dialect::Tokens& tokens) {
  ColumnEntry column{tokens.name(), DataType::Kind::string};
  if (tokens.peek().is_one_of("CHAR CHARACTER"))
    dialect::refuse_at(tokens.peek().place, "faro does not pad a CHAR; write VARCHAR or STRING");
  if (tokens.accept("VARCHAR (")) {
    if (tokens.peek().place.spelling() == "0") tokens.refuse("a length above 0");
    column.max_length = tokens.whole_number();
    tokens.expect(")");
  } else {
    column.type = tokens.type();
  }
  while (true) {
    if (tokens.accept("COMMENT")) {
      column.comment = tokens.string();
    } else if (tokens.accept("DEFAULT")) {
      column.default_text = take_default(tokens);
    } else if (!tokens.accept("NOT NULL")) {  // Spark too forgets it in a table of files.
      return column;
    }
  }
}

std::vector<ColumnEntry> take_columns(dialect::Tokens& tokens) {
  tokens.expect("(");
  std::vector<ColumnEntry> columns{take_column(tokens)};
  while (tokens.accept(",")) columns.push_back(take_column(tokens));
  tokens.expect(")");
  return columns;
}

void check_distinct(const std::vector<ColumnEntry>& columns) {
  std::set<std::string> seen;
  for (const ColumnEntry& column : columns) {
    if (!seen.insert(to_lower(column.name)).second)
      refuse_statement(fmt::format("two columns are called {}; rename one", quote(column.name)));
  }
}

std::size_t find_column(std::span<const ColumnEntry> columns, const std::string& name) {
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (equal_ignoring_case(columns[i].name, name)) return i;
  }
  std::vector<std::string> names;
  for (const ColumnEntry& column : columns) names.push_back(column.name);
  refuse_statement(fmt::format("there is no column {} among {}", quote(name), quote(join(names))));
}

PartitionSpec take_partition(dialect::Tokens& tokens) {
  PartitionSpec spec;
  if (!tokens.accept("PARTITION (")) return spec;
  do {
    PartitionItem& item = spec.emplace_back(PartitionItem{tokens.name()});
    item.has_value = tokens.accept("=");
    if (!item.has_value || tokens.accept("NULL")) continue;
    if (tokens.peek().is_one_of("DATE TIMESTAMP TIMESTAMP_NTZ TIMESTAMP_LTZ")) tokens.take();
    item.value = take_constant(tokens);
  } while (tokens.accept(","));
  tokens.expect(")");
  return spec;
}

PartitionFilter partition_filter(SessionState& session, const TableEntry& table,
                                 const PartitionSpec& spec, bool needs_values) {
  if (!spec.empty() && table.partition_columns == 0)
    refuse_statement(table.name.text() + " has no partitions");
  PartitionFilter filter;
  std::set<std::size_t> seen;
  for (const PartitionItem& item : spec) {
    const std::size_t index = find_column(table.partitioning(), item.column);
    const ColumnEntry& column = table.partitioning()[index];
    if (!seen.insert(index).second) refuse_statement(quote(item.column) + " is given twice");
    if (item.has_value ? item.value == "" : needs_values)
      refuse_statement(fmt::format("the partition column {} needs a value", quote(item.column)));
    if (!item.has_value) continue;
    filter[index] = std::nullopt;
    if (!item.value) continue;
    const dialect::Term value = dialect::cast(dialect::string_literal(*item.value), column.type);
    filter[index] = session.connection()
                        .texts("SELECT " + partition_text({column.name, column.type}, value.sql))
                        .at(0)
                        .at(0);
  }
  return filter;
}

std::string_view remaining_text(const dialect::Tokens& tokens) {
  const dialect::Place& first = tokens.peek().place;
  std::size_t end = first.start;
  for (std::size_t i = 0; tokens.peek(i).kind != TokenKind::end; ++i) {
    if (!tokens.peek(i).is(";")) end = tokens.peek(i).place.end;
  }
  return first.text.substr(first.start, end - first.start);
}

}  // namespace faro::sql

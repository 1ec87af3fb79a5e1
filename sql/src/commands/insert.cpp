// INSERT and TRUNCATE.

#include <fmt/core.h>

#include <algorithm>

#include "commands/commands.h"
#include "commands/tables.h"
#include "duck/sql_text.h"
#include "faro/base/text.h"
#include "faro/core/detail/table_settings.h"
#include "functions/casts.h"

namespace faro::sql {
namespace {

// As in Spark, spaces beyond the length are dropped, and anything else there is an error.
std::string within_length(const std::string& value, const ColumnEntry& column) {
  if (column.max_length == 0) return value;
  const std::string message = fmt::format("a value is too long for {}, which is VARCHAR({})",
                                          quote(column.name), column.max_length);
  return fmt::format(
      "CASE WHEN length(rtrim({0}, ' ')) > {1} THEN error({2}) ELSE left({0}, {1}) END", value,
      column.max_length, quote_text(message));
}

void check_partition_order(const TableEntry& table, const PartitionSpec& spec,
                           const PartitionFilter& fixed) {
  if (fixed.empty()) return;
  if (spec.size() < table.partition_columns)
    refuse_statement(fmt::format("PARTITION must name all {} partition columns of {}",
                                 table.partition_columns, table.name.text()));
  if (fixed.rbegin()->first >= fixed.size())
    refuse_statement("the partition columns that get a value must come before those that do not");
}

std::vector<std::size_t> target_columns(const TableEntry& table, const Insertion& insertion,
                                        const PartitionFilter& fixed) {
  const std::size_t data_columns = table.columns.size() - table.partition_columns;
  std::vector<bool> given(table.columns.size());
  for (const auto& [index, value] : fixed) given[data_columns + index] = true;
  std::vector<std::size_t> places;
  for (const std::string& name : insertion.columns) {
    const std::size_t place = places.emplace_back(find_column(table.columns, name));
    if (given[place]) refuse_statement(fmt::format("the column {} is given twice", quote(name)));
    given[place] = true;
  }
  for (std::size_t i = 0; insertion.columns.empty() && i < given.size(); ++i) {
    if (!given[i]) places.push_back(i);
  }
  return places;
}

bool replaces_only_written(const TableEntry& table, const Insertion& insertion) {
  const auto fixed = std::ranges::count(insertion.partition, true, &PartitionItem::has_value);
  return insertion.dynamic && static_cast<std::size_t>(fixed) < table.partition_columns;
}

// The statement's VALUES with each column's default in the place of the word. Empty if it has none.
std::string with_defaults(const dialect::Tokens& tokens, const TableEntry& table,
                          const std::vector<std::size_t>& places) {
  if (!tokens.peek().is("VALUES")) return "";
  const std::string_view whole = tokens.peek().place.text;
  std::string text;
  std::size_t copied = tokens.peek().place.start;
  std::size_t cell = 0;
  int depth = 0;
  for (std::size_t at = 1; tokens.peek(at).kind != dialect::Token::Kind::end; ++at) {
    const dialect::Token& token = tokens.peek(at);
    depth += token.is("(") ? 1 : token.is(")") ? -1 : 0;
    if (depth == 0) cell = 0;
    if (depth == 1 && token.is(",")) ++cell;
    if (depth != 1 || !token.is("DEFAULT") || cell >= places.size() ||
        !tokens.peek(at - 1).is_one_of("( ,") || !tokens.peek(at + 1).is_one_of(", )"))
      continue;
    const ColumnEntry& column = table.columns[places[cell]];
    text += whole.substr(copied, token.place.start - copied);
    text += column.default_text.empty()
                ? "NULL"
                : fmt::format("CAST({} AS {})", column.default_text, column.type.text());
    copied = token.place.end;
  }
  return text.empty() ? text : text.append(whole.substr(copied));
}

Query rows_to_insert(Catalog& catalog, dialect::Tokens& tokens, const TableEntry& table,
                     const Insertion& insertion) {
  const PartitionFilter fixed =
      partition_filter(catalog.session(), table, insertion.partition, false);
  const std::string text = with_defaults(tokens, table, target_columns(table, insertion, fixed));
  if (text.empty()) return catalog.query(tokens);
  dialect::Tokens filled(text);
  return catalog.query(filled);
}

Action parse_directory(dialect::Tokens& tokens) {
  WriteRequest request{.mode = "overwrite"};
  if (tokens.peek().kind == dialect::Token::Kind::string) request.path = tokens.string();
  if (!tokens.accept("USING")) tokens.refuse("USING and a format, since faro has no Hive formats,");
  request.format = to_lower(join(tokens.qualified_name(), "."));
  if (tokens.accept("OPTIONS")) request.options = take_options(tokens);
  const auto option = request.options.extract("path");
  if (option.empty() == request.path.empty())
    refuse_statement("give the folder either after DIRECTORY or as the option path");
  if (option) request.path = option.mapped();
  return [=, &tokens](Catalog& catalog) {
    save_files(catalog.session(), catalog.query(tokens), request);
    return Answer();
  };
}

}  // namespace

dialect::Term default_value(Catalog& catalog, const ColumnEntry& column) {
  if (column.default_text.empty()) return dialect::cast(dialect::null_literal(), column.type);
  try {
    dialect::Tokens tokens(column.default_text);
    dialect::Term value = dialect::translate_expression(
        tokens, catalog, [](std::span<const std::string>) -> dialect::Term {
          refuse_statement("a default cannot use a column");
        });
    tokens.expect_end();
    const bool is_text = value.type.kind == DataType::Kind::string && value.literal;
    return is_text ? dialect::cast(std::move(value), column.type)
                   : dialect::assign(std::move(value), column.type);
  } catch (const Error& error) {
    throw Error(error.within("the default of " + quote(column.name)));
  }
}

Query fit_to_table(Catalog& catalog, const TableEntry& table, const Query& rows,
                   const std::vector<std::size_t>& places, const PartitionFilter& fixed) {
  if (places.size() != rows.schema.size())
    refuse_statement(fmt::format("{} takes {} columns here, and the rows have {}",
                                 table.name.text(), places.size(), rows.schema.size()));
  std::vector<std::string> items(table.columns.size());
  for (std::size_t i = 0; i < places.size(); ++i) {
    const ColumnEntry& column = table.columns[places[i]];
    try {
      items[places[i]] =
          dialect::assign({fmt::format("t.c{}", i), rows.schema[i].type, rows.schema[i].name},
                          column.type)
              .sql;
    } catch (const Error& error) {
      throw error.within(fmt::format("the column {} of {}", quote(column.name), table.name.text()));
    }
  }
  for (const auto& [index, value] : fixed) {
    items[items.size() - table.partition_columns + index] = value ? quote_text(*value) : "NULL";
  }
  for (std::size_t i = 0; i < items.size(); ++i) {
    const ColumnEntry& column = table.columns[i];
    if (items[i].empty()) items[i] = default_value(catalog, column).sql;
    items[i] = fmt::format("CAST({} AS {}) AS {}", within_length(items[i], column),
                           type_sql(column.type), quote_name(column.name));
  }
  return {fmt::format("SELECT {} FROM {}", join(items), numbered_columns(rows.text, places.size())),
          rows.tables, table.schema()};
}

bool overwrites_dynamically(const SessionState& session, const Options& options) {
  Conf conf = session.conf();
  if (const auto given = options.find("partitionoverwritemode"); given != options.end())
    conf.set(kPartitionOverwrite.key, given->second, "an option");
  return conf.text(kPartitionOverwrite) == "dynamic";
}

void insert_rows(Catalog& catalog, LockedTable& table, const Query& rows,
                 const Insertion& insertion) {
  const TableEntry& entry = table.entry;
  Replacing replacing{.filter =
                          partition_filter(catalog.session(), entry, insertion.partition, false)};
  check_partition_order(entry, insertion.partition, replacing.filter);
  const Query fitted = fit_to_table(
      catalog, entry, rows, target_columns(entry, insertion, replacing.filter), replacing.filter);
  if (insertion.overwrite)
    replacing.kind = replaces_only_written(entry, insertion) ? Replacing::Kind::written
                                                             : Replacing::Kind::matching;
  const Name key{entry.name.database, entry.name.name};
  if (replacing.kind == Replacing::Kind::matching && std::ranges::count(catalog.sources(), key) > 0)
    refuse_statement(
        fmt::format("as in Spark, {} cannot be overwritten by a query that reads it; "
                    "write the rows to another table first",
                    entry.name.text()));
  write_table(catalog.warehouse(), table, &fitted, replacing);
}

Action parse_insert(dialect::Tokens& tokens, bool overwrite) {
  if (overwrite && (tokens.accept("DIRECTORY") || tokens.accept("LOCAL DIRECTORY")))
    return parse_directory(tokens);
  tokens.accept("TABLE");
  const Name name = tokens.qualified_name();
  Insertion insertion{.overwrite = overwrite, .partition = take_partition(tokens)};
  const bool keeps_existing = overwrite && tokens.accept("IF NOT EXISTS");
  const bool by_name = tokens.accept("BY NAME");
  if (!by_name && tokens.peek().is("(") && tokens.peek(1).is_name() &&
      tokens.peek(2).is_one_of(", )"))
    insertion.columns = take_names(tokens);
  if (!dialect::starts_a_query(tokens)) tokens.refuse("VALUES or a query");

  return [=, &tokens](Catalog& catalog) mutable {
    // The turn comes first, so that a query of the same table sees each earlier write.
    LockedTable table = locked_table(catalog, name);
    const Query rows = rows_to_insert(catalog, tokens, table.entry, insertion);
    for (const Field& field : by_name ? rows.schema : Schema())
      insertion.columns.push_back(field.name);
    insertion.dynamic = overwrites_dynamically(catalog.session(), table.entry.options);
    if (keeps_existing) {
      const PartitionFilter filter =
          partition_filter(catalog.session(), table.entry, insertion.partition);
      if (filter.empty()) refuse_statement("IF NOT EXISTS needs a PARTITION");
      const auto all = catalog.metastore().partitions(table.entry.name);
      if (!matching_partitions(catalog.session(), table.entry, all, filter).empty())
        return Answer();
    }
    insert_rows(catalog, table, rows, insertion);
    return Answer();
  };
}

Action parse_truncate(dialect::Tokens& tokens) {
  const Name name = tokens.qualified_name();
  const PartitionSpec spec = take_partition(tokens);
  return without_rows(tokens, [=](Catalog& catalog) {
    LockedTable table = locked_table(catalog, name);
    const TableEntry& entry = table.entry;
    if (entry.kind != TableEntry::Kind::managed)
      refuse_statement(entry.name.text() + " is unmanaged, so it cannot be truncated");
    const PartitionFilter filter = partition_filter(catalog.session(), entry, spec);
    const std::optional<std::string> only = only_partition(entry, filter);
    if (only && matching_partitions(catalog.session(), entry,
                                    catalog.metastore().partitions(entry.name), filter)
                    .empty())
      refuse_statement(fmt::format("{} has no partition {}", entry.name.text(), quote(*only)));
    write_table(catalog.warehouse(), table, nullptr, {Replacing::Kind::matching, filter});
  });
}

}  // namespace faro::sql

#include "commands/frame_writes.h"

#include <fmt/core.h>

#include <algorithm>

#include "commands/commands.h"
#include "commands/tables.h"
#include "faro/base/text.h"

namespace faro::sql {
namespace {

Name parse_table_name(const std::string& text) {
  dialect::Tokens tokens(text);
  Name name = tokens.qualified_name();
  tokens.expect_end();
  return name;
}

// What the writer leaves unsaid is as the table has it.
void check_same_layout(const TableEntry& table, const WriteRequest& request) {
  const auto check = [&](const char* what, const Name& given, const Name& kept) {
    if (!given.empty() && !std::ranges::equal(given, kept, equal_ignoring_case))
      refuse_statement(fmt::format("{} has the {} ({}), and not ({})", table.name.text(), what,
                                   join(kept), join(given)));
  };
  Name partitions;
  for (const ColumnEntry& column : table.partitioning()) partitions.push_back(column.name);
  if (!request.format.empty()) check("format", {request.format}, {table.format});
  check("partition columns", request.partition_by, partitions);
  check("bucket columns", request.buckets.columns, table.buckets.columns);
  check("sort columns", request.sort_by, table.sort_by);
  if (request.buckets.count > 0)
    check("number of buckets", {std::to_string(request.buckets.count)},
          {std::to_string(table.buckets.count)});
}

void append_by_name(Catalog& catalog, const TableName& name, const Query& rows,
                    const WriteRequest& request) {
  LockedTable table = locked_table(catalog, {name.database, name.name});
  check_same_layout(table.entry, request);
  if (rows.schema.size() != table.entry.columns.size())
    refuse_statement(fmt::format("{} has {} columns, and the rows have {}", name.text(),
                                 table.entry.columns.size(), rows.schema.size()));
  Insertion insertion;
  for (const Field& field : rows.schema) insertion.columns.push_back(field.name);
  insert_rows(catalog, table, rows, insertion);
}

}  // namespace

void save_as_table(SessionState& session, const Query& rows, const std::string& name,
                   const WriteRequest& request) {
  const SaveMode mode = save_mode(request.mode);
  const auto locked = session.lock();
  Catalog catalog(session);
  NewTable table{parse_table_name(name), {}, request.partition_by};
  const TableName whole = catalog.table_name(table.name);
  table.entry.format = request.format;
  table.entry.options = request.options;
  table.entry.buckets = request.buckets;
  table.entry.sort_by = request.sort_by;
  if (mode == SaveMode::overwrite) return make_table(catalog, std::move(table), &rows, true);
  if (make_table_unless_there(catalog, std::move(table), &rows)) return;
  if (mode == SaveMode::error) refuse_existing(whole);
  if (mode == SaveMode::append) append_by_name(catalog, whole, rows, request);
}

void insert_into_table(SessionState& session, const Query& rows, const std::string& name,
                       const WriteRequest& request) {
  if (!request.partition_by.empty() || !request.sort_by.empty() || request.buckets.count > 0)
    refuse_statement("insert_into keeps the table's layout; leave out partition_by and bucket_by");
  const bool overwrite = save_mode(request.mode) == SaveMode::overwrite;
  const auto locked = session.lock();
  Catalog catalog(session);
  LockedTable table = locked_table(catalog, parse_table_name(name));
  Options options = request.options;
  options.insert(table.entry.options.begin(), table.entry.options.end());
  insert_rows(catalog, table, rows, {overwrite, overwrites_dynamically(session, options)});
}

Query whole_table(SessionState& session, const std::string& name) {
  const auto locked = session.lock();
  Catalog catalog(session);
  const bool is_exact = session.views().find(to_lower(name)) != nullptr;
  return catalog.query(catalog.table(is_exact ? Name{name} : parse_table_name(name)));
}

}  // namespace faro::sql

#include "commands/answers.h"

#include <fmt/core.h>

#include "duck/sql_text.h"
#include "faro/base/text.h"

namespace faro::sql {

Query answer_of(std::string_view schema, const std::vector<AnswerRow>& rows) {
  const Schema fields = parse_schema(schema);
  if (rows.empty()) return {empty_query(fields), {}, fields};
  std::vector<std::string> items;
  for (const Field& field : fields)
    items.push_back(
        fmt::format("col{}::{} AS {}", items.size(), type_sql(field.type), quote_name(field.name)));
  std::vector<std::string> tuples;
  tuples.reserve(rows.size());
  for (const AnswerRow& row : rows) {
    std::vector<std::string> cells;
    cells.reserve(row.size());
    for (const auto& cell : row) cells.push_back(cell ? quote_text(*cell) : "NULL");
    tuples.push_back("(" + join(cells) + ")");
  }
  return {fmt::format("SELECT {} FROM (VALUES {})", join(items), join(tuples)), {}, fields};
}

Query plan_lines(const std::string& plan) {
  std::vector<AnswerRow> rows;
  for (std::string_view rest = plan; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rows.push_back({std::string(line)});
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
  }
  return answer_of("plan STRING", rows);
}

}  // namespace faro::sql

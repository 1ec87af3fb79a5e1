#include "faro/sql/detail/shell.h"

#include <fmt/core.h>

#include "duck/sql_text.h"
#include "faro/base/text.h"
#include "run/run.h"
#include "commands/statement.h"
#include "session/script.h"
#include "shell/row_printer.h"

namespace faro::sql::detail {
namespace {

class OneChunk final : public ChunkSource {
 public:
  explicit OneChunk(const Chunk& chunk) : chunk_(&chunk) {}
  const Chunk* next() override { return std::exchange(chunk_, nullptr); }

 private:
  const Chunk* chunk_;
};

// A query of its own spells each chunk, so that the user's is planned just as it was written.
void print_query(SessionState& session, const Query& query, ResultFormat format,
                 const Print& print) {
  Columns columns = session.describe(query);
  const Schema schema = schema_of(columns);
  const std::unique_ptr<RowPrinter> printer = RowPrinter::create(format, columns.names, print);
  std::vector<std::string> casts;
  for (std::size_t i = 0; i < schema.size(); ++i) {
    columns.names[i] = fmt::format("c{}", i);
    casts.push_back(fmt::format("c{}::{}", i, type_sql(spelled_type(schema[i].type))));
  }
  const TableId id = -1;
  const std::string spell = fmt::format("SELECT {} FROM {}", join(casts), table_sql(id));
  Connection connection(session.runtime().database());
  run_query(session, query, [&](const Chunk& chunk) {
    OneChunk source(chunk);
    connection.bind_table(id, table_of(source, columns));
    const std::unique_ptr<Result> result = connection.query(spell);
    while (const Chunk* spelled = result->next()) {
      std::vector<SpelledVector> vectors;
      vectors.reserve(schema.size());
      for (const Field& field : schema)
        vectors.emplace_back(spelled->vector(vectors.size()), field.type);
      printer->add(vectors, spelled->size());
    }
  });
  printer->finish();
}

}  // namespace

void run_script(const Session& session, std::string_view& script, bool to_the_end,
                ResultFormat format, const Print& print) {
  SessionState& state = *shared_state(session);
  while (!script.empty()) {
    std::optional<std::string_view> statement = take_statement(script, state.dialect());
    if (!statement && !to_the_end) return;
    if (!statement) statement = std::exchange(script, "");
    if (const std::optional<Query> query = run_statement(state, *statement))
      print_query(state, *query, format, print);
  }
}

}  // namespace faro::sql::detail

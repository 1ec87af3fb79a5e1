#include "run/run.h"

#include <fmt/core.h>

#include "faro/base/text.h"
#include "run/stored_table.h"

namespace faro::sql {
namespace {

void write_stored_tables(SessionState& session, const Query& query) {
  for (const auto& [id, table] : session.connection().tables_of(query.text)) {
    if (auto* const stored = dynamic_cast<StoredTable*>(table.get())) stored->write();
  }
}

}  // namespace

void run_query(SessionState& session, const Query& query,
               const std::function<void(const Chunk&)>& take) {
  const auto locked = session.lock();
  write_stored_tables(session, query);
  const std::unique_ptr<Result> result = session.connection().query(query.text);
  while (const Chunk* chunk = result->next()) take(*chunk);
}

std::shared_ptr<RddNode> chunk_node(SessionState& session, const Query& query) {
  const auto locked = session.lock();
  write_stored_tables(session, query);
  const std::unique_ptr<Result> result = session.connection().query(query.text);
  return driver_chunks(session, *result, result->columns());
}

Query store(SessionState& session, const std::shared_ptr<RddNode>& chunks, Columns columns) {
  return session.add_table(std::make_shared<StoredTable>(
      session, std::move(columns), [chunks] { return chunks; }, Route::stay,
      std::max(chunks->partitions, 1U)));
}

Query repartition(SessionState& session, const Query& query, std::uint32_t partitions,
                  const std::vector<std::string>& keys) {
  if (partitions == 0 || partitions > kMaxShufflePartitions) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("a table can have 1 to {} partitions, and not {}",
                            kMaxShufflePartitions, partitions));
  }
  Query routed = query;
  if (!keys.empty()) {
    routed.text = fmt::format("SELECT *, (hash(hash({})) % {})::UINTEGER FROM (\n{}\n)", join(keys),
                              partitions, query.text);
    session.describe(routed);
  }
  return session.add_table(std::make_shared<StoredTable>(
      session, session.describe(query), [&session, routed] { return chunk_node(session, routed); },
      keys.empty() ? Route::evenly : Route::by_column, partitions));
}

std::string explain(SessionState& session, const Query& query) {
  session.describe(query);
  return "The query runs in the driver.\n";
}

}  // namespace faro::sql

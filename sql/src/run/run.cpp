#include "run/run.h"

#include <fmt/core.h>

#include <algorithm>

#include "faro/base/text.h"
#include "faro/core/detail/table_settings.h"
#include "run/large_result.h"
#include "run/stages.h"
#include "run/stored_table.h"
#include "run/whole.h"

namespace faro::sql {
namespace {

/// What must be done about a query's tables before it runs.
struct TableNeeds {
  std::vector<std::shared_ptr<StoredTable>> stored;
  bool has_folders = false;  ///< Whether filters may rule out some files.

  TableNeeds(SessionState& session, const Query& query) {
    // Asking which tables the query names takes as long as planning it.
    for (const auto& table : session.connection().database().tables()) add(table);
    if (stored.empty() && !has_folders) return;
    stored.clear();
    has_folders = false;
    for (const auto& [id, table] : session.connection().tables_of(query.text)) add(table);
  }

  /// It comes before planning, so that DuckDB orders its joins by the true sizes.
  void write_stored() const {
    for (const auto& table : stored) table->write();
  }

 private:
  void add(const std::shared_ptr<Table>& table) {
    if (auto rows = std::dynamic_pointer_cast<StoredTable>(table))
      stored.push_back(std::move(rows));
    if (const auto* files = dynamic_cast<FileTable*>(table.get()))
      has_folders = has_folders || files->spec().partition_columns > 0;
  }
};

/// While it lives, the session's connection reads only the folders that the query needs.
class PrunedTables {
 public:
  PrunedTables(SessionState& session, const Query& query, const TableNeeds& needs)
      : connection_(&session.connection()) {
    if (needs.has_folders) tables_ = pruned_tables(session, query.text);
    for (const auto& [id, table] : tables_) connection_->bind_table(id, table);
  }
  PrunedTables(const PrunedTables&) = delete;
  PrunedTables& operator=(const PrunedTables&) = delete;
  ~PrunedTables() {
    for (const auto& [id, table] : tables_) connection_->bind_table(id, nullptr);
  }

 private:
  Connection* connection_;
  std::map<TableId, std::shared_ptr<Table>> tables_;
};

std::string spread_of(const SessionState& session) {
  return to_lower(session.conf().text(kSqlSpread));
}

// Whether a task can use the driver's database. It cannot read a stored table there, since that
// takes a job.
bool can_run_as_task(const SessionState& session, const TableNeeds& needs) {
  return needs.stored.empty() && !Master::parse(session.context().conf()).in_processes();
}

bool runs_whole(const SessionState& session, const TableNeeds& needs) {
  return spread_of(session) != "always" && can_run_as_task(session, needs);
}

void run_in_driver(SessionState& session, const Query& query, const TableNeeds& needs,
                   const std::function<void(Result&)>& read) {
  const PrunedTables pruned(session, query, needs);
  if (can_run_as_task(session, needs)) return run_as_task(session, query.text, read);
  read(*session.connection().query(query.text));
}

// Throws DriverOnly.
Fragment last_fragment(SessionState& session, const Query& query, Stages& stages) {
  const Columns wanted = session.describe(query);
  Fragment last = plan_query(session, query.text, stages, spread_of(session) != "never");
  if (ShippedColumns::of(session, last.columns).query != ShippedColumns::of(session, wanted).query)
    throw DriverOnly("DuckDB's export of its plan has other types");
  return last;
}

void give_rows(SessionState& session, const Query& query, bool stream,
               const std::function<void(const Chunk&)>& take) {
  const auto read = [&](ChunkSource& rows) {
    while (const Chunk* chunk = rows.next()) take(*chunk);
  };
  const auto locked = session.lock();
  const TableNeeds needs(session, query);
  if (runs_whole(session, needs)) return run_in_driver(session, query, needs, read);
  needs.write_stored();
  EngineStages stages(session, EngineStages::Mode::run);
  std::unique_ptr<ChunkSource> rows;
  try {
    rows = stages.collect(last_fragment(session, query, stages), stream);
  } catch (const DriverOnly&) {
    return run_in_driver(session, query, needs, read);
  }
  read(*rows);
}

}  // namespace

void run_query(SessionState& session, const Query& query,
               const std::function<void(const Chunk&)>& take) {
  give_rows(session, query, false, take);
}

void stream_query(SessionState& session, const Query& query,
                  const std::function<void(const Chunk&)>& take) {
  give_rows(session, query, true, take);
}

std::shared_ptr<RddNode> chunk_node(SessionState& session, const Query& query) {
  const auto locked = session.lock();
  const TableNeeds needs(session, query);
  needs.write_stored();
  EngineStages stages(session, EngineStages::Mode::run);
  try {
    return stages.node(last_fragment(session, query, stages));
  } catch (const DriverOnly&) {
    std::shared_ptr<RddNode> node;
    run_in_driver(session, query, needs,
                  [&](Result& rows) { node = driver_chunks(session, rows, rows.columns()); });
    return node;
  }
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
  const auto locked = session.lock();
  const TableNeeds needs(session, query);
  std::string text = "The query runs whole, on all threads of the driver.\n";
  try {
    if (!runs_whole(session, needs)) {
      EngineStages stages(session, EngineStages::Mode::explain);
      return stages.explanation(last_fragment(session, query, stages));
    }
  } catch (const DriverOnly& reason) {
    text = fmt::format("The whole query runs in the driver, since {}.\n", reason.what());
  }
  session.describe(query);  // Its errors show the query as the user wrote it.
  const PrunedTables pruned(session, query, needs);
  for (const auto& row : session.connection().texts("EXPLAIN " + query.text)) text += row.at(1);
  return text;
}

}  // namespace faro::sql

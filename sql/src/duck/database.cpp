#include "duck/database.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <condition_variable>

#include "duck/sql_text.h"
#include "duck/table_scan.h"
#include "faro/base/error.h"
#include "faro/base/text.h"

namespace faro::sql {
namespace {

// The C API gives the kind of an error only for some calls, but each message can end in JSON.
Error error_of(const char* text) {
  const std::string message = text != nullptr ? text : "DuckDB has failed";
  const auto error = nlohmann::json::parse(
      message.substr(std::min(message.find('{'), message.size())), nullptr, false);
  if (!error.is_object()) return {ErrorCode::failed, message};
  static const std::map<std::string, ErrorCode> kCodes{
      {"Parser", ErrorCode::invalid_argument},     {"Syntax", ErrorCode::invalid_argument},
      {"Binder", ErrorCode::invalid_argument},     {"Catalog", ErrorCode::invalid_argument},
      {"Conversion", ErrorCode::bad_data},         {"Invalid Input", ErrorCode::bad_data},
      {"Out of Range", ErrorCode::bad_data},       {"IO", ErrorCode::io},
      {"Out of Memory", ErrorCode::out_of_memory}, {"Not implemented", ErrorCode::unsupported},
      {"INTERRUPT", ErrorCode::cancelled}};
  const auto known = kCodes.find(error.value("exception_type", ""));
  const ErrorCode code = known != kCodes.end() ? known->second : ErrorCode::failed;
  std::vector<std::string> lines = split_list(error.value("exception_message", ""), '\n');
  // The other lines advise settings of DuckDB's, which faro sets.
  if (code == ErrorCode::out_of_memory && !lines.empty())
    lines = {lines[0] + "; raise spark.executor.memory"};
  return {code, join(lines, " ")};
}

std::vector<std::vector<std::string>> texts_of(Result& result) {
  std::vector<std::vector<std::string>> rows;
  for (const LogicalType& type : result.columns().types) {
    if (type.id() != DUCKDB_TYPE_VARCHAR)
      throw Error(ErrorCode::failed, "a query of faro's own gave more than texts");
  }
  while (const Chunk* chunk = result.next()) {
    const std::size_t first = rows.size();
    rows.resize(first + chunk->size());
    for (std::size_t column = 0; column < chunk->columns(); ++column) {
      const auto* values =
          static_cast<const duckdb_string_t*>(duckdb_vector_get_data(chunk->vector(column)));
      const std::uint64_t* validity = duckdb_vector_get_validity(chunk->vector(column));
      for (std::size_t row = 0; row < chunk->size(); ++row)
        rows[first + row].emplace_back(is_valid(validity, row) ? string_of(values[row]) : "");
    }
  }
  return rows;
}

}  // namespace

Database::Database(const Options& options) {
  Owned<duckdb_config, duckdb_destroy_config> config;
  if (duckdb_create_config(config.place()) != DuckDBSuccess) throw std::bad_alloc();
  const std::vector<std::pair<const char*, std::string>> settings{
      {"threads", std::to_string(options.threads)},
      {"async_threads", "0"},
      {"memory_limit", fmt::format("{}B", options.memory)},
      {"temp_directory", options.spill_folder},
      {"autoinstall_known_extensions", "false"},
      {"autoload_known_extensions", "false"},
      {"allow_community_extensions", "false"}};
  for (const auto& [key, value] : settings) {
    if (duckdb_set_config(config.get(), key, value.c_str()) != DuckDBSuccess)
      throw Error(ErrorCode::unsupported,
                  fmt::format("DuckDB {} refuses the setting {}; faro needs 2.0",
                              duckdb_library_version(), key));
  }
  char* error = nullptr;
  if (duckdb_open_ext(nullptr, database_.place(), config.get(), &error) != DuckDBSuccess)
    throw Error(ErrorCode::failed, "cannot start DuckDB: " + take_text(error));
  Connection connection(*this);
  TableScan::add_to(connection);
  connection.run("SET GLOBAL errors_as_json = true; SET GLOBAL parquet_metadata_cache = true");
  if (options.keeps_join_order) connection.run("SET GLOBAL disabled_optimizers = 'join_order'");
  // With no second thread, a recursive CTE would wait for ever for the prefetched bytes.
  if (options.threads == 1) connection.run("SET GLOBAL disable_parquet_prefetching = true");
  if (!options.time_zone.empty())
    connection.run("SET GLOBAL TimeZone = " + quote_text(options.time_zone));
  watchdog_ = std::jthread([this](const std::stop_token& stop) { interrupt_cancelled(stop); });
}

Database::~Database() = default;

// A CancelFlag can only be polled, and a running query polls nothing of faro's.
void Database::interrupt_cancelled(const std::stop_token& stop) {
  std::condition_variable_any wake;
  std::unique_lock lock(mutex_);
  while (!wake.wait_for(lock, stop, std::chrono::milliseconds(50),
                        [&] { return stop.stop_requested(); })) {
    for (const auto& [id, connection] : connections_) {
      if (connection->scope_ != nullptr && connection->scope_->cancel.cancelled())
        duckdb_interrupt(connection->get());
    }
  }
}

TableId Database::add_table(const std::shared_ptr<Table>& table) {
  const std::lock_guard lock(mutex_);
  std::erase_if(tables_, [](const auto& entry) { return entry.second.expired(); });
  tables_[++last_table_] = table;
  return last_table_;
}

std::shared_ptr<Table> Database::table(TableId id) const {
  const std::lock_guard lock(mutex_);
  const auto found = tables_.find(id);
  if (auto table = found != tables_.end() ? found->second.lock() : nullptr) return table;
  throw Error(ErrorCode::invalid_argument, table_sql(id) + " is gone");
}

std::vector<std::shared_ptr<Table>> Database::tables() const {
  std::vector<std::shared_ptr<Table>> tables;
  const std::lock_guard lock(mutex_);
  for (const auto& [id, weak] : tables_) {
    if (auto table = weak.lock()) tables.push_back(std::move(table));
  }
  return tables;
}

Connection::Connection(Database& database) : database_(&database) {
  if (duckdb_connect(database.database_.get(), connection_.place()) != DuckDBSuccess)
    throw std::bad_alloc();
  Owned<duckdb_client_context, duckdb_destroy_client_context> context;
  duckdb_connection_get_client_context(get(), context.place());
  id_ = duckdb_client_context_get_connection_id(context.get());
  const std::lock_guard lock(database.mutex_);
  database.connections_[id_] = this;
}

Connection::~Connection() {
  const std::lock_guard lock(database_->mutex_);
  database_->connections_.erase(id_);
}

void Connection::set_scope(const ScanScope* scope) {
  const std::lock_guard lock(database_->mutex_);
  scope_ = scope;
}

void Connection::bind_table(TableId id, std::shared_ptr<Table> table) {
  const std::lock_guard lock(database_->mutex_);
  tables_[id].swap(table);
  if (!tables_[id]) tables_.erase(id);
}

std::string Connection::keep_failure() {
  const std::lock_guard lock(database_->mutex_);
  if (!failure_) failure_ = std::current_exception();
  return "faro has failed";
}

void Connection::fail(const char* message) {
  std::unique_lock lock(database_->mutex_);
  const std::exception_ptr failure = std::exchange(failure_, nullptr);
  lock.unlock();
  if (failure) std::rethrow_exception(failure);
  throw error_of(message);
}

void Connection::run(const std::string& sql) {
  duckdb_result result{};
  const std::unique_ptr<duckdb_result, void (*)(duckdb_result*)> owned(&result,
                                                                       duckdb_destroy_result);
  if (duckdb_query(get(), sql.c_str(), &result) != DuckDBSuccess)
    fail(duckdb_result_error(&result));
}

Connection::Prepared Connection::prepare(const std::string& sql) {
  Prepared prepared;
  if (duckdb_prepare(get(), sql.c_str(), prepared.place()) != DuckDBSuccess)
    fail(duckdb_prepare_error(prepared.get()));
  return prepared;
}

std::unique_ptr<Result> Connection::query(const std::string& sql) {
  return std::unique_ptr<Result>(new Result(*this, prepare(sql).get()));
}

std::vector<std::vector<std::string>> Connection::texts(const std::string& sql) {
  return texts_of(*query(sql));
}

std::string Connection::apply(const std::string& expression, std::string_view text) {
  if (!expressions_.contains(expression))
    expressions_.emplace(expression, prepare("SELECT " + expression));
  duckdb_prepared_statement statement = expressions_.at(expression).get();
  if (duckdb_bind_varchar_length(statement, 1, text.data(), text.size()) != DuckDBSuccess)
    throw Error(ErrorCode::invalid_argument, quote(text) + " is not UTF-8");
  Result result(*this, statement);
  return std::move(texts_of(result).at(0).at(0));
}

duckdb_statement_type Connection::statement_type(const std::string& sql) {
  Owned<duckdb_extracted_statements, duckdb_destroy_extracted> parts;
  if (duckdb_extract_statements(get(), sql.c_str(), parts.place()) > 1)
    return DUCKDB_STATEMENT_TYPE_MULTI;
  return duckdb_prepared_statement_type(prepare(sql).get());
}

Columns Connection::describe(const std::string& sql) {
  const Prepared prepared = prepare(sql);
  Columns columns;
  for (idx_t i = 0; i < duckdb_prepared_statement_column_count(prepared.get()); ++i) {
    columns.names.push_back(take_text(duckdb_prepared_statement_column_name(prepared.get(), i)));
    columns.types.emplace_back(duckdb_prepared_statement_column_logical_type(prepared.get(), i));
  }
  return columns;
}

std::map<TableId, std::shared_ptr<Table>> Connection::tables_of(const std::string& sql) {
  named_tables_.emplace();
  try {
    prepare(sql);
  } catch (...) {
    named_tables_.reset();
    throw;
  }
  return std::exchange(named_tables_, std::nullopt).value();
}

Result::Result(Connection& connection, duckdb_prepared_statement statement)
    : connection_(&connection) {
  std::unique_ptr<duckdb_result, void (*)(duckdb_result*)> unless_started(&result_,
                                                                          duckdb_destroy_result);
  if (duckdb_execute_prepared_streaming(statement, &result_) != DuckDBSuccess)
    connection.fail(duckdb_result_error(&result_));
  for (idx_t i = 0; i < duckdb_column_count(&result_); ++i) {
    columns_.names.emplace_back(duckdb_column_name(&result_, i));
    columns_.types.emplace_back(duckdb_column_logical_type(&result_, i));
  }
  static_cast<void>(unless_started.release());
}

// DuckDB's threads go on with a query that was not read to its end, until the next statement
// starts. By then the tables' scope would be gone.
Result::~Result() {
  const bool unfinished = !ended_;
  chunk_.reset();
  duckdb_destroy_result(&result_);
  if (unfinished) duckdb_query(connection_->get(), "SELECT 1", nullptr);
}

const Chunk* Result::next() {
  while (!ended_) {
    chunk_.emplace(duckdb_fetch_chunk(result_));
    ended_ = chunk_->get() == nullptr;
    if (!ended_ && chunk_->size() > 0) return &*chunk_;
  }
  // A failure in mid-stream looks like the end.
  if (const char* error = duckdb_result_error(&result_)) connection_->fail(error);
  return nullptr;
}

}  // namespace faro::sql

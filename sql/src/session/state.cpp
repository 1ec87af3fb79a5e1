#include "session/state.h"

#include <fmt/core.h>

#include "duck/sql_text.h"
#include "faro/base/detail/hex.h"
#include "faro/base/text.h"
#include "faro/cluster/master.h"
#include "faro/core/detail/table_settings.h"
#include "functions/native.h"
#include "session/settings.h"

namespace faro::sql {
namespace {

constexpr std::size_t kMostRuntimes = 256;

// On a cluster, the driver's database only plans.
std::size_t driver_threads(const Conf& conf) {
  const Master master = Master::parse(conf);
  return master.in_processes() ? 1 : master.cores;
}

}  // namespace

struct SessionState::Shared {
  explicit Shared(Context& of)
      : context(&of),
        first(runtime_for(of.conf())),
        database({.threads = driver_threads(of.conf()),
                  .memory = database_memory(of.conf()),
                  .spill_folder = first->scratch_folder() + "/driver",
                  .time_zone = first->key().time_zone}) {
    dialect::add_natives(database);
  }

  // A runtime follows two of a session's settings. It stays, since tables refer to it.
  Runtime* runtime_for(const Conf& conf) {
    check_session_settings(conf);
    const std::pair key(conf.text(kTimeZone), conf.number(kMaxPartitionBytes));
    const std::lock_guard lock(mutex);
    if (!runtimes.contains(key)) {
      if (runtimes.size() == kMostRuntimes)
        throw Error(ErrorCode::invalid_argument,
                    fmt::format("a process can use at most {} time zones and sizes of splits",
                                kMostRuntimes));
      Conf followed = context->conf();
      followed.set(kTimeZone.key, duckdb_time_zone(key.first));
      followed.set(kMaxPartitionBytes.key, std::to_string(key.second));
      runtimes.emplace(key,
                       Runtime::create(followed, context->registry(), context->file_systems()));
    }
    return runtimes.at(key).get();
  }

  Context* context;
  std::mutex mutex;  // For the runtimes and the functions.
  std::map<std::pair<std::string, std::int64_t>, std::shared_ptr<Runtime>> runtimes;
  std::vector<Udf> udfs;
  Runtime* first;
  Database database;
  TempViews global_views;
  ByName<CachedRows> cached_tables;
};

SessionState::SessionState(Context& context) : SessionState(std::make_shared<Shared>(context)) {}

SessionState::SessionState(std::shared_ptr<Shared> shared)
    : shared_(std::move(shared)),
      conf_(shared_->context->conf()),
      runtime_(shared_->first),
      connection_(shared_->database) {}

std::shared_ptr<SessionState> SessionState::new_session() const {
  return std::shared_ptr<SessionState>(new SessionState(shared_));
}

Context& SessionState::context() const { return *shared_->context; }
TempViews& SessionState::global_views() const { return shared_->global_views; }
ByName<CachedRows>& SessionState::cached_tables() const { return shared_->cached_tables; }

void SessionState::configure(Conf conf) {
  const auto locked = lock();
  Runtime* const runtime = shared_->runtime_for(conf);
  if (runtime != runtime_)
    connection_.run("SET SESSION TimeZone = " + quote_text(runtime->key().time_zone));
  runtime_ = runtime;
  conf_ = std::move(conf);
}

Dialect SessionState::dialect() const {
  return conf_.text(kSqlDialect) == "duckdb" ? Dialect::duckdb : Dialect::spark;
}

Query SessionState::add_table(std::shared_ptr<Table> table) {
  return {"SELECT * FROM " + table_sql(shared_->database.add_table(table)), {std::move(table)}};
}

void SessionState::set_view(const std::string& name, Query query) {
  const auto locked = lock();
  if (query.schema.empty()) query.schema = schema_of(describe(query));
  std::vector<std::string> columns;
  columns.reserve(query.schema.size());
  for (const Field& field : query.schema) columns.push_back(quote_name(field.name));
  connection_.run(fmt::format("CREATE OR REPLACE TEMP VIEW {} ({}) AS {}", quote_name(name),
                              join(columns), query.text));
  query.lease = nullptr;
  views_.set(to_lower(name),
             std::make_shared<TempView>(TempView{name, random_hex(12), std::move(query)}));
}

Columns SessionState::describe(const Query& query) {
  const auto locked = lock();
  return connection_.describe(query.text);
}

void SessionState::add_udf(Udf udf) {
  const auto locked = lock();
  udf.signature =
      detail::function_at<AddUdf>(udf.code.function)(connection_, udf, context().plans());
  const std::lock_guard lock(shared_->mutex);
  shared_->udfs.push_back(std::move(udf));
}

std::vector<Udf> SessionState::udfs() const {
  const std::lock_guard lock(shared_->mutex);
  return shared_->udfs;
}

}  // namespace faro::sql

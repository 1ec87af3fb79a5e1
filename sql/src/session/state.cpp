#include "session/state.h"

#include <fmt/core.h>

#include "duck/sql_text.h"
#include "faro/base/text.h"
#include "faro/cluster/master.h"
#include "faro/core/detail/table_settings.h"

namespace faro::sql {
namespace {

// On a cluster, the driver's database only plans.
std::size_t driver_threads(const Conf& conf) {
  const Master master = Master::parse(conf);
  return master.in_processes() ? 1 : master.cores;
}

Context& checked(Context& context) {
  for (const Setting& setting :
       {kSqlDialect, kSqlSpread, kSqlPartitions, kBroadcastThreshold, kMaxPartitionBytes})
    context.conf().check(setting);
  return context;
}

}  // namespace

SessionState::SessionState(Context& context)
    : context_(&checked(context)),
      runtime_(Runtime::create(context.conf(), context.registry(), context.file_systems())),
      database_({.threads = driver_threads(context.conf()),
                 .memory = database_memory(context.conf()),
                 .spill_folder = runtime_->scratch_folder() + "/driver",
                 .time_zone = runtime_->key().time_zone}),
      connection_(database_) {}

Query SessionState::add_table(std::shared_ptr<Table> table) {
  return {"SELECT * FROM " + table_sql(database_.add_table(table)), {std::move(table)}};
}

void SessionState::set_view(const std::string& name, const Query& query) {
  const auto locked = lock();
  connection_.run(
      fmt::format("CREATE OR REPLACE TEMP VIEW {} AS {}", quote_name(name), query.text));
  views_[to_lower(name)] = query;
}

Columns SessionState::describe(const Query& query) {
  const auto locked = lock();
  return connection_.describe(query.text);
}

void SessionState::add_udf(Udf udf) {
  const auto locked = lock();
  detail::function_at<AddUdf>(udf.code.function)(connection_, udf, context_->plans());
  udfs_.push_back(std::move(udf));
}

}  // namespace faro::sql

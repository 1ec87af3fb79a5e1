#include "faro/core/detail/settings.h"

#include <algorithm>
#include <array>
#include <functional>
#include <map>

#include "driver/grouping.h"
#include "driver/heartbeats.h"
#include "driver/limits.h"
#include "driver/parallelism.h"
#include "executor/executor.h"
#include "faro/base/log.h"
#include "faro/base/text.h"
#include "faro/cluster/master.h"
#include "faro/cluster/request.h"
#include "faro/core/context.h"
#include "faro/core/detail/sql_server_settings.h"
#include "faro/core/detail/table_settings.h"
#include "faro/core/rdd.h"
#include "faro/io/encoding.h"
#include "faro/io/file_systems.h"
#include "faro/io/hadoop_settings.h"
#include "faro/net/node.h"
#include "report/reports.h"

namespace faro {
namespace {

// Java's patterns are not C's, and a near miss would leak a secret.
constexpr Setting kRedaction{
    .key = "spark.redaction.regex",
    .doc = "While it is set, the values of all keys that faro does not read count as secrets."};

// The adapter's Java reads it. A cluster's file may hold it, and must serve the faro command too.
constexpr Setting kAdapterMemory{
    .key = "spark.faro.writer.maxMemory",
    .kind = SettingKind::size,
    .fallback = "64m",
    .doc = "Only for the Spark adapter: a map task spills rather than take more.",
    .min = kMiB};

}  // namespace

std::vector<Setting> all_settings(const Registry& registry) {
  std::vector<Setting> all{
      kCodec,          kDefaultParallelism, kExecutorMemory, kGroupMapTasks, kInputEncoding,
      kLocalDir,       kLogLevel,           kMaster,         kMaxFailures,   kMaxStageAttempts,
      kMemoryFraction, kMetricsFile,        kPlugins,        kSerializer,    kShuffleCompress,
      kShuffleManager, kSpillCompress,
  };
  all.insert(all.end(), {kAdapterMemory, kCheckpointCompress, kKeepScratch, kOutputSync});
  all.insert(all.end(), {kAppName, kEventLog, kEventLogDir, kRedaction, kShowProgress});
  all.insert(all.end(),
             {kHeartbeatInterval, kHeartbeatTimeout, kLocalityWait, kRddCompress, kSpeculation,
              kSpeculationInterval, kSpeculationMinimum, kSpeculationMultiplier,
              kSpeculationQuantile, kStorageFraction, kTaskCpus, kExclusionTimeout});
  all.insert(all.end(), {kClusterTimeout, kCoresMax, kExecutorCores, kExecutorInstances,
                         kMemoryOverhead, kSlurmOptions});
  all.insert(all.end(), kTableSettings.begin(), kTableSettings.end());
  const std::vector<Setting> hadoop = hadoop_settings();
  all.insert(all.end(), hadoop.begin(), hadoop.end());
  all.insert(all.end(), kSqlServerSettings.begin(), kSqlServerSettings.end());
  all.insert(all.end(), net_settings().begin(), net_settings().end());
  for (const Registry::Entry& component : registry.components()) {
    all.insert(all.end(), component->settings.begin(), component->settings.end());
  }
  std::map<std::string_view, Setting> by_key;
  for (const Setting& setting : all) by_key.emplace(setting.key, setting);
  all.clear();
  for (const auto& [key, setting] : by_key) all.push_back(setting);
  return all;
}

bool is_secret(const Conf::Entry& entry, const Conf& conf, const std::vector<Setting>& settings) {
  const auto setting = std::ranges::find_if(
      settings, [&](const Setting& one) { return equal_ignoring_case(one.key, entry.key); });
  if (setting != settings.end() ? setting->secret : conf.find(kRedaction.key) != nullptr)
    return true;
  const std::string text = to_lower(entry.key + "=" + entry.value);
  const auto has = [&](const char* word) { return text.find(word) != std::string::npos; };
  constexpr std::array kWords{"secret",     "password",  "token",
                              "access.key", "accesskey", "account.key"};
  return std::ranges::any_of(kWords, has) || (has("://") && has("@"));
}

void check_keys(const Conf& conf, const Registry& registry) {
  conf.check_own_keys(all_settings(registry));
}

std::vector<std::string> setting_problems(const Conf& conf, const Registry& registry) {
  std::vector<std::string> problems;
  const auto attempt = [&](const std::function<void()>& check) {
    try {
      check();
    } catch (const Error& error) {
      if (std::ranges::find(problems, error.what()) == problems.end())
        problems.emplace_back(error.what());
    }
  };
  for (const Setting& setting : all_settings(registry)) attempt([&] { conf.check(setting); });
  attempt([&] { check_keys(conf, registry); });
  attempt([&] { registry.find(ComponentKind::codec, conf, kCodec); });
  attempt([&] { registry.find(ComponentKind::shuffle, conf, kShuffleManager); });
  attempt([&] { Plan(Serializer::transient(registry, conf), type_of<std::int64_t>()); });
  attempt([&] { Limits::parse(conf, Master::parse(conf)); });
  attempt([&] { Encoding{conf}; });
  attempt([&] { InputRules::parse(conf); });
  attempt([&] { record_delimiter(conf); });
  attempt([&] { output_compression(conf, Compression::none); });
  attempt([&] { event_log_folder(conf, FileSystems(conf)); });
  attempt([&] { application_secret(conf); });
  return problems;
}

}  // namespace faro

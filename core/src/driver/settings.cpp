#include "faro/core/detail/settings.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <mutex>
#include <set>

#include "driver/grouping.h"
#include "driver/heartbeats.h"
#include "driver/limits.h"
#include "driver/parallelism.h"
#include "executor/executor.h"
#include "faro/base/detail/spelling.h"
#include "faro/base/log.h"
#include "faro/base/text.h"
#include "faro/cluster/deployment.h"
#include "faro/cluster/master.h"
#include "faro/cluster/request.h"
#include "faro/core/context.h"
#include "faro/core/detail/file_system_settings.h"
#include "faro/core/detail/sql_server_settings.h"
#include "faro/core/detail/table_settings.h"
#include "faro/core/rdd.h"
#include "faro/io/encoding.h"
#include "faro/io/file_systems.h"
#include "faro/io/hadoop_settings.h"
#include "faro/net/node.h"
#include "faro/registry/file_system_plugins.h"
#include "report/reports.h"

namespace faro {
namespace {

// Java's patterns are not C's, and a near miss would leak a secret.
constexpr Setting kRedaction{
    .key = "spark.redaction.regex",
    .doc = "While it is set, the values of all keys that faro does not read count as secrets."};

// The adapter's Java reads these. A cluster's file may hold them, and must serve the faro command
// too.
constexpr std::array kAdapterSettings{
    Setting{.key = "spark.faro.writer.maxMemory",
            .kind = SettingKind::size,
            .fallback = "64m",
            .doc = "Only for the Spark adapter: a map task spills rather than take more.",
            .min = kMiB},
    Setting{
        .key = "spark.faro.writer.maxTotalMemory",
        .doc = "Only for the Spark adapter: an executor's map tasks spill rather than take more."},
    Setting{.key = "spark.faro.reader.enabled",
            .kind = SettingKind::flag,
            .fallback = "true",
            .doc = "Only for the Spark adapter: with false, Spark reads and serves all blocks."},
    Setting{.key = "spark.faro.required",
            .kind = SettingKind::flag,
            .fallback = "false",
            .doc = "Only for the Spark adapter: fails rather than fall back to Spark's writer."}};

// A process may check its settings several times, and warns of each key once.
void warn_of_near_misses(const Conf& conf, const std::vector<Setting>& known) {
  static std::mutex mutex;
  static std::set<std::string> warned;
  for (const Conf::Entry& entry : conf.entries()) {
    const Setting* meant = meant_setting(entry.key, known);
    if (meant == nullptr) continue;
    const std::lock_guard lock(mutex);
    if (!warned.insert(entry.key).second) continue;
    stderr_logger(conf, "faro")(
        LogLevel::warn, fmt::format("{} (from {}) is no setting, and is ignored; did you mean {}?",
                                    entry.key, entry.source, meant->key));
  }
}

}  // namespace

std::vector<Setting> all_settings(const Registry& registry) {
  std::vector<Setting> all{
      kCodec,          kDefaultParallelism, kExecutorMemory, kGroupMapTasks, kInputEncoding,
      kLocalDir,       kLogLevel,           kMaster,         kMaxFailures,   kMaxStageAttempts,
      kMemoryFraction, kMetricsFile,        kPlugins,        kSerializer,    kShuffleCompress,
      kShuffleManager, kSpillCompress,
  };
  all.insert(all.end(), {kAutoCodec, kCheckpointCompress, kKeepScratch, kOutputSync});
  all.insert(all.end(), kAdapterSettings.begin(), kAdapterSettings.end());
  all.insert(all.end(), {kAppName, kEventLog, kEventLogDir, kRedaction, kShowProgress});
  all.insert(all.end(),
             {kHeartbeatInterval, kHeartbeatTimeout, kLocalityWait, kRddCompress, kSpeculation,
              kSpeculationInterval, kSpeculationMinimum, kSpeculationMultiplier,
              kSpeculationQuantile, kStorageFraction, kTaskCpus, kExclusionTimeout});
  all.insert(all.end(), {kClusterTimeout, kCoresMax, kDeployMode, kExecutorCores,
                         kExecutorInstances, kMemoryOverhead, kSlurmOptions});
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

std::vector<Setting> file_system_settings(const Conf& conf) {
  std::map<std::string, Setting> by_key;
  for (const FileSystemPlugin& plugin : load_file_systems(conf)) {
    for (const Setting& setting : plugin.settings) by_key[to_lower(setting.key)] = setting;
    if (plugin.table.key_prefix == nullptr) continue;
    for (const Conf::Entry& entry : conf.entries()) {
      if (to_lower(entry.key).starts_with(to_lower(plugin.table.key_prefix)))
        by_key.emplace(to_lower(entry.key), Setting{.key = conf.find(entry.key)->key});
    }
  }
  std::vector<Setting> all;
  for (auto& [key, setting] : by_key) {
    // A plugin cannot declare a secret, so the words in the key and the value decide.
    const Conf::Entry* entry = conf.find(key);
    setting.secret = entry != nullptr && is_secret(*entry, conf, {});
    all.push_back(setting);
  }
  return all;
}

bool is_secret(const Conf::Entry& entry, const Conf& conf, const std::vector<Setting>& settings) {
  const auto setting = std::ranges::find_if(
      settings, [&](const Setting& one) { return equal_ignoring_case(one.key, entry.key); });
  if (setting != settings.end() ? setting->secret : conf.find(kRedaction.key) != nullptr)
    return true;
  const std::string text = to_lower(entry.key + "=" + entry.value);
  const auto has = [&](const char* word) { return text.find(word) != std::string::npos; };
  constexpr std::array kWords{"secret",    "password",    "token",         "access.key",
                              "accesskey", "account.key", "encryption.key"};
  return std::ranges::any_of(kWords, has) || (has("://") && has("@"));
}

void check_keys(const Conf& conf, const Registry& registry) {
  std::vector<Setting> known = all_settings(registry);
  try {
    conf.check_own_keys(known);
  } catch (const Error&) {
    // File systems are loaded only now, since most programs need none.
    std::ranges::copy(file_system_settings(conf), std::back_inserter(known));
    conf.check_own_keys(known);
  }
  warn_of_near_misses(conf, known);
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
  for (const Setting& setting : file_system_settings(conf)) {
    if (setting.kind != SettingKind::text) attempt([&] { conf.check(setting); });
  }
  attempt([&] { check_keys(conf, registry); });
  attempt([&] { registry.find(ComponentKind::codec, conf, kCodec); });
  attempt([&] {
    const ShufflePlugin manager(registry.find(ComponentKind::shuffle, conf, kShuffleManager), conf,
                                {.role = Membership::Role::driver});
  });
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

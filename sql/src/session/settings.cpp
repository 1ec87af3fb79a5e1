#include "session/settings.h"

#include <fmt/core.h>

#include <array>
#include <cstdlib>

#include "faro/base/error.h"
#include "faro/base/text.h"
#include "faro/core/detail/table_settings.h"
#include "formats/text/times.h"

namespace faro::sql {
namespace {

constexpr std::string_view kSqlKeys = "spark.sql.";

struct FixedSetting {
  std::string_view key;  // After "spark.sql.".
  std::string_view value;
};

// Those that change what a statement means. The others only tune Spark's own engine.
constexpr auto kFixedSettings = std::to_array<FixedSetting>({
    {"ansi.doubleQuotedIdentifiers", "false"},
    {"ansi.enabled", "true"},
    {"ansi.enforceReservedKeywords", "false"},
    {"ansi.relationPrecedence", "false"},
    {"binaryOutputStyle", ""},
    {"caseSensitive", "false"},
    {"catalog.spark_catalog", "builtin"},
    {"catalog.spark_catalog.defaultDatabase", "default"},
    {"charAsVarchar", "false"},
    {"chunkBase64String.enabled", "true"},
    {"columnNameOfCorruptRecord", "_corrupt_record"},
    {"crossJoin.enabled", "true"},
    {"decimalOperations.allowPrecisionLoss", "true"},
    {"defaultCatalog", "spark_catalog"},
    {"defaultColumn.enabled", "true"},
    {"defaultColumn.useNullsForMissingDefaultValues", "true"},
    {"files.ignoreCorruptFiles", "false"},
    {"files.ignoreMissingFiles", "false"},
    {"function.concatBinaryAsString", "false"},
    {"function.eltOutputAsString", "false"},
    {"globalTempDatabase", "global_temp"},
    {"groupByAliases", "true"},
    {"groupByOrdinal", "true"},
    {"hive.manageFilesourcePartitions", "true"},
    {"icu.caseMappings.enabled", "true"},
    {"jsonGenerator.ignoreNullFields", "true"},
    {"lateralColumnAlias.enableImplicitResolution", "true"},
    {"legacy.ctePrecedencePolicy", "CORRECTED"},
    {"legacy.sizeOfNull", "true"},
    {"legacy.timeParserPolicy", "CORRECTED"},
    {"mapKeyDedupPolicy", "EXCEPTION"},
    {"orc.mergeSchema", "false"},
    {"orderByOrdinal", "true"},
    {"parquet.binaryAsString", "false"},
    {"parquet.datetimeRebaseModeInWrite", "CORRECTED"},
    {"parquet.fieldId.read.enabled", "false"},
    {"parquet.inferTimestampNTZ.enabled", "true"},
    {"parquet.int96AsTimestamp", "true"},
    {"parquet.int96TimestampConversion", "false"},
    {"parquet.mergeSchema", "false"},
    {"parser.escapedStringLiterals", "false"},
    {"parser.quotedRegexColumnNames", "false"},
    {"preserveCharVarcharTypeInfo", "false"},
    {"retainGroupColumns", "true"},
    {"sources.partitionColumnTypeInference.enabled", "true"},
    {"stableDerivedColumnAlias.enabled", "false"},
    {"storeAssignmentPolicy", "ANSI"},
    {"timestampType", "TIMESTAMP_LTZ"},
});

}  // namespace

std::optional<std::string_view> fixed_setting(std::string_view key) {
  if (!equal_ignoring_case(key.substr(0, kSqlKeys.size()), kSqlKeys)) return std::nullopt;
  key.remove_prefix(kSqlKeys.size());
  for (const FixedSetting& setting : kFixedSettings) {
    if (equal_ignoring_case(setting.key, key)) return setting.value;
  }
  if (to_lower(key).starts_with("legacy.")) return "false";
  return std::nullopt;
}

void check_session_settings(const Conf& conf) {
  for (const Setting& setting : kTableSettings) conf.check(setting);
  for (const Conf::Entry& entry : conf.entries()) {
    const std::optional<std::string_view> fixed = fixed_setting(entry.key);
    if (!fixed || equal_ignoring_case(trim(entry.value), *fixed)) continue;
    throw Error(
        ErrorCode::invalid_argument,
        fmt::format("{}={} (from {}) would change answers, and faro does not follow it; "
                    "leave it unset",
                    quote_if_needed(entry.key), quote_if_needed(entry.value), entry.source));
  }
}

// DuckDB would drop the minutes of "UTC+05:30" in silence.
std::string duckdb_time_zone(const std::string& zone) {
  const std::optional<int> offset = zone.empty() ? std::nullopt : parse_offset(zone);
  if (!offset) return zone == "Etc/UTC" ? "UTC" : zone;
  if (*offset == 0) return "UTC";
  if (*offset % 60 != 0)
    throw Error(ErrorCode::invalid_argument, "a time zone's offset must be whole minutes");
  const int minutes = std::abs(*offset) / 60;
  return fmt::format("GMT{}{:02}:{:02}", *offset < 0 ? '-' : '+', minutes / 60, minutes % 60);
}

}  // namespace faro::sql

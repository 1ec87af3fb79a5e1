#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "faro/base/conf.h"

namespace faro::sql {

/// Throws for a bad value, and for a setting of Spark's that would change answers and that faro
/// does not follow.
void check_session_settings(const Conf& conf);

/// Spark's default, if it is one of the settings that faro holds at their defaults.
std::optional<std::string_view> fixed_setting(std::string_view key);

/// DuckDB's name for a zone of Spark's, which may be an offset such as +05:30.
std::string duckdb_time_zone(const std::string& zone);

}  // namespace faro::sql

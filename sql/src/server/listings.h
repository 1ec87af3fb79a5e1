#pragma once

#include <string_view>

#include "server/spool.h"

namespace faro::sql {

/// Whether one of JDBC's patterns matches all of the name, in any letter case. `%` and `*` stand
/// for any text and `_` for one character, unless a backslash is before them.
bool matches_search_pattern(std::string_view pattern, std::string_view name);

/// The answer to a call for metadata, with JDBC's columns and Spark's values. It is not finished.
std::unique_ptr<Spool> spool_listing(SessionState& session, const detail::Listing& listing,
                                     std::shared_ptr<SpoolSpace> space);

}  // namespace faro::sql

#pragma once

#include <cstdint>
#include <string>

#include "session/state.h"

namespace faro::sql {

/// Makes the tables that random queries read: files in the folder, a table of the driver's and a
/// stored one. They have nulls, NaNs and one frequent key, and one is empty.
void make_random_tables(SessionState& session, const std::string& folder);

struct RandomQuery {
  std::string text;  ///< SQL gives it only one answer, but for the order of its rows.
  bool ordered = false;
};

RandomQuery random_query(std::uint64_t seed);

}  // namespace faro::sql

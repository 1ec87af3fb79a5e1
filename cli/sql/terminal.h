#pragma once

#include "faro/sql/detail/shell.h"

namespace faro::cli {

/// What is drawn while a statement runs.
enum class ProgressStyle : std::uint8_t {
  none,
  notice,  ///< A line that does not change, over which the engine draws its bar once a job runs.
  live,
};

/// Runs what the user types, until Ctrl-D, `exit` or `quit`. An error or Ctrl-C ends only the
/// statements that were entered together.
void run_terminal(const sql::Session& session, sql::detail::ResultFormat format,
                  const sql::detail::Print& print, ProgressStyle style);

}  // namespace faro::cli

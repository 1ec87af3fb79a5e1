#pragma once

#include "command.h"
#include "deploy_mode.h"

namespace faro::cli {

/// `faro sql` is a program of its own, so that no other command has to load DuckDB. Both programs
/// declare the command.
inline Command sql_command(void (*run)(const Call& call)) {
  return {.name = "sql",
          .summary = "Run SQL statements, or with neither -e nor -f those from stdin",
          .options = {{.name = "-e",
                       .help = "The statements, with semicolons between",
                       .value = "TEXT"},
                      {.name = "-f", .help = "Read the statements from a file", .value = "FILE"},
                      {.name = "--format",
                       .help = "Print rows as table (the default), csv or json",
                       .value = "FORMAT"},
                      kMasterOption,
                      kDeployModeOption},
          .run = run};
}

}  // namespace faro::cli

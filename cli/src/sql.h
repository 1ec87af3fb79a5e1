#pragma once

#include "command.h"
#include "deploy_mode.h"

namespace faro::cli {

// These commands are programs of their own, so that no other has to load DuckDB. Each is declared
// both there and in `faro`.

inline Command sql_command(void (*run)(const Call& call)) {
  return {.name = "sql",
          .summary = "Run SQL statements, or with neither -e nor -f a shell",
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

inline Command sql_server_command(void (*run)(const Call& call)) {
  return {.name = "sql-server",
          .summary = "Serve SQL to beeline, JDBC and PyHive, as Spark's Thrift server does",
          .options = {{.name = "--port",
                       .help = "The port, by default 10000. With 0, any free one",
                       .value = "N"},
                      {.name = "--host",
                       .help = "The address to listen on, by default 127.0.0.1. Others need TLS",
                       .value = "HOST"},
                      kMasterOption},
          .run = run};
}

}  // namespace faro::cli

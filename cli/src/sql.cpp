#include "sql.h"

#include <unistd.h>

#include <filesystem>

#include "commands.h"
#include "faro/base/error.h"

namespace faro::cli {
namespace {

void become_program(const char* name, const Call& call) {
  const std::string path = std::filesystem::read_symlink("/proc/self/exe").replace_filename(name);
  if (!std::filesystem::exists(path)) {
    throw Error(ErrorCode::unsupported,
                "this faro was built without DuckDB; run scripts/faro sql, which gets it, or "
                "build with FARO_DUCKDB");
  }
  execv(path.c_str(), call.argv);
  throw_errno("run", path);
}

}  // namespace

Command sql_command() {
  Command command = sql_command([](const Call& call) { become_program("faro-sql", call); });
  command.warns_of_keys = false;
  return command;
}

Command sql_server_command() {
  Command command =
      sql_server_command([](const Call& call) { become_program("faro-sql-server", call); });
  command.warns_of_keys = false;
  return command;
}

}  // namespace faro::cli

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <fstream>
#include <iostream>

#include "faro/base/error.h"
#include "faro/base/text.h"
#include "faro/core/detail/deployment.h"
#include "faro/core/detail/settings.h"
#include "faro/core/run.h"
#include "faro/sql/detail/shell.h"
#include "program.h"
#include "sql.h"

namespace faro::cli {
namespace {

using sql::detail::ResultFormat;

ResultFormat result_format(const Call& call) {
  const std::string name = to_lower(call.value("--format"));
  if (name == "json") return ResultFormat::json;
  if (name == "csv") return ResultFormat::csv;
  if (name == "table" || !call.has("--format")) return ResultFormat::table;
  wrong_call(fmt::format("{} is no format; choose one of table, csv, json", quote(name)));
}

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0)
    throw_errno("write", "to stdout");
}

// Runs each statement as soon as it is whole. At a terminal, an error ends only its own line.
void run_lines(const sql::Session& session, std::istream& input, ResultFormat format,
               bool at_terminal) {
  std::string pending;
  for (bool more = true; more;) {
    if (at_terminal) std::fputs(trim(pending).empty() ? "faro> " : "    > ", stderr);
    std::string line;
    more = static_cast<bool>(std::getline(input, line));
    if (input.bad()) throw_errno("read", "the statements");
    pending += line + "\n";
    if (more && line.find(';') == std::string::npos) continue;
    std::string_view rest = pending;
    if (constexpr std::string_view kBom = "\xef\xbb\xbf"; rest.starts_with(kBom))
      rest.remove_prefix(kBom.size());
    try {
      sql::detail::run_script(session, rest, !more, format, print);
    } catch (const Error& error) {
      if (!at_terminal || error.code() == ErrorCode::cancelled) throw;
      std::fprintf(stderr, "faro: %s\n", error.what());
      rest = {};
    }
    pending = std::string(rest);
  }
}

void run_sql(const Call& call) {
  const auto times = [&](std::string_view option) {
    return call.has(option) ? call.given.find(option)->second.size() : 0;
  };
  if (times("-e") + times("-f") > 1) wrong_call("give -e or -f, and only once");
  const ResultFormat format = result_format(call);
  std::ifstream file;
  if (call.has("-f")) file.open(call.value("-f"));
  if (!file) throw_errno("open", call.value("-f"));
  Conf conf = call.conf;
  if (call.has("--master")) conf.set(kMaster.key, call.value("--master"), "--master");
  if (must_deploy(conf) && !call.has("-e")) {
    if (!call.has("-f") && isatty(STDIN_FILENO) != 0)
      wrong_call("a driver on the cluster has no terminal; give -e or -f");
    deploy_if_asked(conf, call.registry, call.has("-f") ? call.value("-f") : "/dev/stdin");
  }
  run_driver(conf, {.registry = call.registry}, [&](Context& context) {
    const sql::Session session(context);
    const std::string text = call.value("-e");
    try {
      if (std::string_view script = text; call.has("-e")) {
        sql::detail::run_script(session, script, true, format, print);
      } else if (call.has("-f")) {
        run_lines(session, file, format, false);
      } else {
        run_lines(session, std::cin, format, isatty(STDIN_FILENO) != 0);
      }
    } catch (const Error& error) {
      // Exit status 2 is for a wrong call, and a statement is input.
      if (error.code() != ErrorCode::invalid_argument) throw;
      throw Error(ErrorCode::bad_data, error.what());
    }
  });
}

}  // namespace
}  // namespace faro::cli

int main(int argc, char** argv) {
  const std::array commands{faro::cli::sql_command(faro::cli::run_sql)};
  return faro::cli::run_program(argc, argv, commands);
}

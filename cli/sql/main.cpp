#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <clocale>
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
#include "terminal.h"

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

// Runs the statements that end in a semicolon, and returns what is left.
std::string_view run_whole_statements(const sql::Session& session, std::string_view script,
                                      ResultFormat format) {
  while (const auto statement = sql::detail::next_statement(session, script))
    sql::detail::run_and_print(session, *statement, format, print);
  return script;
}

// Runs each statement as soon as it is whole.
void run_lines(const sql::Session& session, std::istream& input, ResultFormat format) {
  constexpr std::string_view kBom = "\xef\xbb\xbf";
  std::string pending;
  for (std::string line; std::getline(input, line);) {
    if (pending.empty() && line.starts_with(kBom)) line.erase(0, kBom.size());
    (pending += line) += '\n';
    if (line.find(';') == std::string::npos) continue;
    pending.erase(0, pending.size() - run_whole_statements(session, pending, format).size());
  }
  if (input.bad()) throw_errno("read", "the statements");
  sql::detail::run_and_print(session, pending, format, print);
}

// On threads a query is one task, of which the engine's bar shows nothing. So it is turned off.
ProgressStyle settle_progress(Conf& conf) {
  if (!conf.flag(kShowProgress) || isatty(STDERR_FILENO) == 0) return ProgressStyle::none;
  if (Master::parse(conf).in_processes()) return ProgressStyle::notice;
  conf.set(kShowProgress.key, "false");
  return ProgressStyle::live;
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
  const bool at_terminal = times("-e") + times("-f") == 0 && isatty(STDIN_FILENO) != 0;
  const ProgressStyle progress = at_terminal ? settle_progress(conf) : ProgressStyle::none;
  // Statements are UTF-8 in any locale, and this call must come before there are threads.
  if (at_terminal) std::setlocale(LC_CTYPE, "C.UTF-8");
  run_driver(conf, {.registry = call.registry}, [&](Context& context) {
    const sql::Session session(context);
    try {
      if (at_terminal) {
        run_terminal(session, format, print, progress);
      } else if (const std::string text = call.value("-e"); call.has("-e")) {
        sql::detail::run_and_print(session, run_whole_statements(session, text, format), format,
                                   print);
      } else {
        run_lines(session, call.has("-f") ? file : std::cin, format);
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

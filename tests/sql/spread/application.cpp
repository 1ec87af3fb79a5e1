#include "application.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "faro/base/detail/byte_cursor.h"
#include "faro/cluster/master.h"
#include "faro/core/run.h"
#include "run/run.h"

namespace faro::sql {
namespace {

Conf conf_of(const std::string& master, const std::vector<std::string>& settings,
             const std::string& scratch) {
  Conf conf;
  conf.set("spark.master", master)
      .set("spark.faro.sql.spread", "always")
      .set("spark.faro.sql.dialect", "duckdb")
      .set("spark.local.dir", scratch)
      .set("spark.log.level", "error");
  for (const std::string& setting : settings) conf.assign(setting, "code");
  return conf;
}

std::string as_lines_sql(const std::string& query) {
  return "SELECT whole_row::VARCHAR FROM (" + query + ") AS whole_row";
}

// -0.0 and 0.0 are equal, as are all NaNs, so either may stand for a group.
std::string without_idle_signs(std::string_view row) {
  std::string line(row);
  for (const char* value : {"-0.0,", "-0.0}", "-nan"}) {
    for (std::size_t at = 0; (at = line.find(value)) != std::string::npos;) line.erase(at, 1);
  }
  return line;
}

void count_rows(const Compute& task, Sink&) {
  std::uint64_t rows = 0;
  SinkOf in([&](const Batch& batch) { rows += batch.as<Chunk>()[0].size(); });
  task.read(in);
  task.result().append_le(rows);
}

void call_tripwire(duckdb_function_info info, duckdb_data_chunk in, duckdb_vector out) {
  ByteCursor trap(*static_cast<Bytes*>(duckdb_scalar_function_get_extra_info(info)), "cut short");
  const test::Fault fault{static_cast<test::Fault::Kind>(trap.le<std::uint8_t>()),
                          trap.le<std::uint64_t>()};
  // On a cluster, a query that cannot leave the driver would strike the test itself.
  const bool is_spared = trap.le<pid_t>() == getpid();
  const int note =
      is_spared ? -1 : open(std::string(trap.sized()).c_str(), O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (note >= 0 && close(note) == 0) fault.strike(std::string(trap.sized()));
  std::fill_n(static_cast<bool*>(duckdb_vector_get_data(out)), duckdb_data_chunk_get_size(in),
              true);
}

Schema register_tripwire(Connection& connection, const Udf& udf, Plans&) {
  const Owned<duckdb_scalar_function, duckdb_destroy_scalar_function> function(
      duckdb_create_scalar_function());
  duckdb_scalar_function_set_name(function.get(), udf.name.c_str());
  duckdb_scalar_function_add_parameter(
      function.get(), LogicalType(duckdb_create_logical_type(DUCKDB_TYPE_VARCHAR)).get());
  duckdb_scalar_function_set_return_type(
      function.get(), LogicalType(duckdb_create_logical_type(DUCKDB_TYPE_BOOLEAN)).get());
  duckdb_scalar_function_set_special_handling(function.get());
  duckdb_scalar_function_set_volatile(function.get());
  duckdb_scalar_function_set_extra_info(function.get(), new Bytes(udf.code.arguments.at(0)),
                                        [](void* trap) { delete static_cast<Bytes*>(trap); });
  duckdb_scalar_function_set_function(function.get(), call_tripwire);
  if (duckdb_register_scalar_function(connection.get(), function.get()) != DuckDBSuccess)
    throw Error(ErrorCode::failed, "cannot register " + udf.name);
  return parse_schema("result BOOLEAN, text STRING");
}

}  // namespace

Application::Application(const std::string& master, const std::vector<std::string>& settings)
    : context(conf_of(master, settings, scratch.path()), {.disk = &test::filling_disk()}) {}

Lines Application::run(const std::string& query) {
  Lines lines;
  run_query(session, {as_lines_sql(query), {}}, [&](const Chunk& chunk) {
    const auto* values = static_cast<duckdb_string_t*>(duckdb_vector_get_data(chunk.vector(0)));
    for (std::size_t row = 0; row < chunk.size(); ++row)
      lines.push_back(without_idle_signs(string_of(values[row])));
  });
  return lines;
}

Lines Application::run_in_duckdb(const std::string& query) {
  Lines lines;
  for (const auto& row : session.connection().texts(as_lines_sql(query)))
    lines.push_back(without_idle_signs(row[0]));
  return lines;
}

testing::AssertionResult Application::agrees(const std::string& query, bool ordered) {
  Lines spread = run(query);
  Lines whole = run_in_duckdb(query);
  if (!ordered) {
    std::ranges::sort(spread);
    std::ranges::sort(whole);
  }
  if (spread == whole) return testing::AssertionSuccess();
  const auto [own, other] = std::ranges::mismatch(spread, whole);
  return testing::AssertionFailure()
         << query << "\nhas " << spread.size() << " rows for DuckDB's " << whole.size() << ", and "
         << (own != spread.end() ? *own : "none") << " for "
         << (other != whole.end() ? *other : "none");
}

std::string Application::explain(const std::string& query) {
  return sql::explain(session, {query, {}});
}

std::vector<std::uint64_t> Application::partition_rows(const Query& query) {
  std::vector<std::uint64_t> rows;
  for (const Bytes& count : context.run_job(
           context.new_child(chunk_node(session, query), "count", {function_id<count_rows>()})))
    rows.push_back(load_le<std::uint64_t>(count.data()));
  return rows;
}

void Application::add_tripwire(const std::string& name, test::Fault fault) {
  Buffer trap;
  trap.append_le(static_cast<std::uint8_t>(fault.kind));
  trap.append_le(fault.seed);
  trap.append_le<pid_t>(Master::parse(context.conf()).in_processes() ? getpid() : 0);
  append_sized(trap, folder.path() + "/" + name);
  append_sized(trap, scratch.path());
  session.add_udf({name, {function_id<register_tripwire>(), {to_bytes(trap.view())}}});
}

}  // namespace faro::sql

int main(int argc, char** argv) {
  faro::serve_if_executor(argc, argv);
  testing::InitGoogleTest(&argc, argv);
  if (argc > 1) faro::sql::asked_rounds = std::stoull(argv[1]);
  if (argc > 2) faro::sql::first_seed = std::stoull(argv[2]);
  return RUN_ALL_TESTS();
}

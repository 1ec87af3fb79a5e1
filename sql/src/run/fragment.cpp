#include "run/fragment.h"

#include <fmt/core.h>

#include <array>
#include <filesystem>

#include "duck/sql_text.h"
#include "faro/base/detail/byte_cursor.h"
#include "faro/base/text.h"
#include "files/locations.h"
#include "run/stored_table.h"

namespace faro::sql {
namespace {

constexpr const char* kCutShort = "a fragment of a query is cut short";

// Those that can change the rows of an exported plan. Only the first depends on the session.
constexpr std::array kShippedSettings{"TimeZone",
                                      "Calendar",
                                      "binary_as_string",
                                      "default_null_order",
                                      "default_order",
                                      "dialect_compatibility_mode",
                                      "disable_timestamptz_casts",
                                      "enable_geoparquet_conversion",
                                      "error_on_division_by_zero",
                                      "file_search_path",
                                      "home_directory",
                                      "ieee_floating_point_ops",
                                      "ignore_unknown_crs",
                                      "integer_division",
                                      "json_geometry_format",
                                      "legacy_disable_null_type",
                                      "max_expression_depth",
                                      "regex_match_operator_semantics",
                                      "scalar_subquery_error_on_multiple_rows"};

enum class InputKind : std::uint8_t { view, files, stored };

thread_local bool has_database_share = false;

std::vector<std::string> setting_values(Connection& connection) {
  std::vector<std::string> items;
  items.reserve(kShippedSettings.size());
  for (const char* name : kShippedSettings)
    items.push_back(fmt::format("system.main.current_setting('{}')::VARCHAR", name));
  return connection.texts("SELECT " + join(items)).at(0);
}

std::string create_view_sql(const Input& input, std::size_t task, std::size_t tasks) {
  return fmt::format(
      "CREATE TEMP VIEW {} AS {}", input.view_name(),
      input.whole ? input.source.share_sql(0, 1) : input.source.share_sql(task, tasks));
}

std::vector<Udf> udfs_in(const SessionState& session, const Fragment& fragment) {
  std::vector<Udf> named = session.udfs();
  const std::string sql = named.empty() ? "" : to_lower(fragment.sql);
  std::erase_if(named, [&](const Udf& udf) {
    // A name stands in quotes if it has any.
    return sql.find(to_lower(udf.name.substr(0, udf.name.find('"')))) == std::string::npos;
  });
  return named;
}

void add_udf_once(Runtime& runtime, Connection& connection, const Udf& udf, Plans& plans) {
  runtime.once_for(udf.name,
                   [&] { detail::function_at<AddUdf>(udf.code.function)(connection, udf, plans); });
}

Bytes encode_udf(const Udf& udf) {
  Buffer out;
  append_sized(out, udf.name);
  out.append_le(udf.code.function.value);
  for (const Bytes& argument : udf.code.arguments) append_sized(out, as_text(argument));
  return to_bytes(out.view());
}

Udf decode_udf(ByteView bytes) {
  ByteCursor in(bytes, kCutShort);
  Udf udf{std::string(in.sized()), {FunctionId(in.le<decltype(FunctionId::value)>())}};
  while (!in.empty()) udf.code.arguments.push_back(to_bytes(as_bytes(in.sized())));
  return udf;
}

// What one task is to read of an input.
void encode_share(const Input& input, std::size_t task, std::size_t tasks, const RddNode& node,
                  Buffer& out) {
  const std::size_t index = input.whole ? 0 : task;
  const std::size_t count = input.whole ? 1 : tasks;
  const auto start = [&](InputKind kind) {
    out.append_le(static_cast<std::uint8_t>(kind));
    out.append_le(input.number);
  };
  if (!input.source.table) {
    start(InputKind::view);
    append_sized(out, create_view_sql(input, task, tasks));
  } else if (const auto* files = dynamic_cast<const FileTable*>(input.source.table.get())) {
    start(InputKind::files);
    append_sized(out, as_text(files->encode(files->share(index, count))));
  } else {
    const auto& stored = dynamic_cast<const StoredTable&>(*input.source.table);
    const auto first = static_cast<std::uint32_t>(stored.splits() * index / count);
    const auto end = static_cast<std::uint32_t>(stored.splits() * (index + 1) / count);
    start(InputKind::stored);
    append_sized(out, stored.shipped_columns().query);
    out.append_le<std::uint64_t>(std::ranges::find(node.shuffles, stored.shuffle()) -
                                 node.shuffles.begin());
    out.append_le(first);
    out.append_le(end - first);
    out.append_le<std::uint64_t>(stored.estimated_rows() / count + 1);
  }
}

void bind_shares(const Compute& task, Runtime& runtime, Connection& connection) {
  const Bytes shares = task.partition_argument();
  for (ByteCursor in(shares, kCutShort); !in.empty();) {
    const auto kind = static_cast<InputKind>(in.le<std::uint8_t>());
    const auto number = in.le<TableId>();
    const std::string_view text = in.sized();
    if (kind == InputKind::view) {
      connection.run(std::string(text));
    } else if (kind == InputKind::files) {
      connection.bind_table(number, FileTable::decode(as_bytes(text), runtime.environment()));
    } else {
      const auto shuffle = in.le<std::uint64_t>();
      const ShuffleRange range{in.le<std::uint32_t>(), in.le<std::uint32_t>()};
      const auto rows = in.le<std::uint64_t>();
      connection.bind_table(
          number, shuffled_table(task, shuffle, range, runtime.describe(std::string(text)), rows));
    }
  }
}

void prefer_machines_with_files(const Fragment& fragment, const Context& context, RddNode& node) {
  if (!Master::parse(context.conf()).remote()) return;
  for (const Input& input : fragment.inputs) {
    const auto* files = dynamic_cast<const FileTable*>(input.source.table.get());
    if (files == nullptr || input.whole) continue;
    node.preferred_locations = [all = share_locations(*files, fragment.tasks,
                                                      context.file_systems())](std::uint32_t task) {
      return all[task];
    };
    return;
  }
}

// Its arguments are a RuntimeKey, the fragment, and the functions that it needs.
void run_fragment(const Compute& task, Sink& out) {
  const auto runtime = Runtime::of(task, RuntimeKey::decode(task.arguments()[0]));
  ByteCursor in(task.arguments()[1], kCutShort);
  const DatabaseShare share(task, in.le<std::uint32_t>());
  const std::string_view ordered_sql = in.sized();
  const std::string settings(in.sized());
  const ScanScope scope{task.scope().memory, task.scope().cancel};
  Connection connection(runtime->database());
  connection.set_scope(&scope);
  for (const Bytes& udf : task.arguments().subspan(2))
    add_udf_once(*runtime, connection, decode_udf(udf), task.plans());
  if (!settings.empty()) connection.run(settings);
  bind_shares(task, *runtime, connection);
  const bool sorts = !ordered_sql.empty() && detail::is_ordered(task);
  push_chunks(*connection.query(std::string(sorts ? ordered_sql : as_text(in.rest()))), task, out);
}

}  // namespace

// A third of the database's memory stays unreserved. It comes out of the part beyond
// spark.memory.fraction, since the shuffle's writer needs room below that line.
DatabaseShare::DatabaseShare(const Compute& task, std::uint32_t tasks)
    : memory_(task.scope().memory) {
  if (has_database_share) return;  // One fragment of the task feeds another.
  memory_.require(database_memory(task.conf()) / 3 * 2 / tasks + 1, "a query's database");
  has_database_share = true;
}

DatabaseShare::~DatabaseShare() {
  if (memory_.size() > 0) has_database_share = false;
}

FragmentNodes::FragmentNodes(SessionState& session) : session_(&session) {
  static const std::vector<std::string> defaults = [&] {
    Connection fresh(session.runtime().database());
    return setting_values(fresh);
  }();
  std::vector<std::string> usual = defaults;
  usual[0] = session.runtime().key().time_zone;
  std::vector<std::string> own = setting_values(session.connection());
  for (std::size_t i = 0; i < own.size(); ++i) {
    // On a cluster, the executors start in other folders than the driver.
    if (kShippedSettings[i] == std::string_view("file_search_path") &&
        Master::parse(session.context().conf()).remote())
      own[i] = std::filesystem::current_path().string() + (own[i].empty() ? "" : "," + own[i]);
    if (own[i] != usual[i])
      settings_ += fmt::format("SET SESSION {} = {};", kShippedSettings[i], quote_text(own[i]));
  }
}

Columns FragmentNodes::describe(const Fragment& fragment) const {
  Runtime& runtime = session_->runtime();
  Connection connection(runtime.database());
  try {
    for (const Udf& udf : udfs_in(*session_, fragment))
      add_udf_once(runtime, connection, udf, session_->context().plans());
    if (!settings_.empty()) connection.run(settings_);
    for (const Input& input : fragment.inputs) {
      if (input.source.table) {
        connection.bind_table(input.number, input.source.table);
      } else {
        connection.run(create_view_sql(input, 0, fragment.tasks));
      }
    }
    return connection.describe(fragment.sql);
  } catch (const Error& error) {
    throw DriverOnly(fmt::format("a task's database refuses a part of it: {}", error.what()));
  }
}

std::shared_ptr<RddNode> FragmentNodes::node(const Fragment& fragment) const {
  Context& context = session_->context();
  Buffer head;
  head.append_le(tasks_per_executor(context));
  append_sized(head, fragment.ordered_sql);
  append_sized(head, settings_);
  head.append(as_bytes(fragment.sql));
  Code code{function_id<run_fragment>(),
            {session_->runtime().key().encode(), to_bytes(head.view())}};
  for (const Udf& udf : udfs_in(*session_, fragment)) code.arguments.push_back(encode_udf(udf));
  const auto node = context.new_node("sql", fragment.tasks, std::move(code));
  node->reorders = !fragment.ordered_sql.empty();
  for (const Input& input : fragment.inputs) {
    if (!input.whole) node->input_bytes += input.source.bytes;
    const auto* stored = dynamic_cast<const StoredTable*>(input.source.table.get());
    if (stored != nullptr && std::ranges::count(node->shuffles, stored->shuffle()) == 0)
      node->shuffles.push_back(stored->shuffle());
  }
  prefer_machines_with_files(fragment, context, *node);
  std::vector<Bytes> shares;
  for (std::size_t task = 0; task < fragment.tasks; ++task) {
    Buffer share;
    for (const Input& input : fragment.inputs)
      encode_share(input, task, fragment.tasks, *node, share);
    shares.push_back(to_bytes(share.view()));
  }
  node->compute.partition_arguments = by_partition(std::move(shares));
  return node;
}

}  // namespace faro::sql

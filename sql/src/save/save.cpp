#include "save/save.h"

#include <fmt/core.h>

#include <algorithm>

#include "duck/sql_text.h"
#include "faro/base/text.h"
#include "faro/core/detail/batch_puller.h"
#include "faro/core/detail/saving.h"
#include "files/shipping.h"
#include "functions/casts.h"
#include "functions/functions.h"
#include "run/run.h"
#include "save/partition_runs.h"

namespace faro::sql {
namespace {

/// What each task of a save is told.
struct PartWriter {
  std::string format;
  Options options;
  std::string name_end;     ///< Such as ".snappy.parquet".
  std::string input;        ///< An empty query with the rows' columns.
  std::string data;         ///< The same with the files' columns.
  std::string arrangement;  ///< Sorts faro_table(0), and moves the partition values to its end. It
                            ///< may be empty.
  std::vector<std::string> partition_names;
  bool has_buckets = false;  ///< Whether the arrangement gives the bucket after those values.

  Bytes encode() const {
    Buffer out;
    append_options(out, options);
    out.append_le(has_buckets);
    for (const std::string* text : {&format, &name_end, &input, &data, &arrangement})
      append_sized(out, *text);
    for (const std::string& name : partition_names) append_sized(out, name);
    return to_bytes(out.view());
  }

  static PartWriter decode(ByteView bytes) {
    ByteCursor in(bytes, "a save's description is cut short");
    PartWriter writer{.options = take_options(in), .has_buckets = in.le<bool>()};
    for (std::string* text :
         {&writer.format, &writer.name_end, &writer.input, &writer.data, &writer.arrangement})
      *text = in.sized();
    while (!in.empty()) writer.partition_names.emplace_back(in.sized());
    return writer;
  }
};

class ParentChunks final : public ChunkSource {
 public:
  explicit ParentChunks(const Compute& task) : puller_(task, 0) {}

  const Chunk* next() override {
    while (true) {
      const Batch batch = puller_.next();
      if (batch.count == 0) return nullptr;
      if (batch.as<Chunk>()[0].size() > 0) return batch.as<Chunk>().data();
    }
  }

 private:
  BatchPuller puller_;
};

void write_parts(const Compute& task, Sink&) {
  const PartWriter writer = PartWriter::decode(task.arguments()[1]);
  const std::shared_ptr<Runtime> runtime =
      Runtime::of(task, RuntimeKey::decode(task.arguments()[0]));
  const ScanScope scope{task.scope().memory, task.scope().cancel};
  ParentChunks parent(task);
  Connection connection(runtime->database());
  connection.set_scope(&scope);
  const Columns data = connection.describe(writer.data);
  std::unique_ptr<Result> arranged;
  if (!writer.arrangement.empty()) {
    connection.bind_table(0, table_of(parent, connection.describe(writer.input)));
    arranged = connection.query(writer.arrangement);
  }

  PartitionRuns runs(arranged ? static_cast<ChunkSource&>(*arranged) : parent, data,
                     writer.partition_names, writer.has_buckets);
  // The first task leaves a file even without rows, so that the folder has a schema.
  for (bool first = task.partition() == 0 && writer.partition_names.empty();
       runs.next_run() || first; first = false) {
    const std::string bucket = writer.has_buckets ? fmt::format("_{}.c000", runs.bucket()) : "";
    // The job's name sets a file apart from those of other saves, also while it is staged on S3.
    detail::write_output_file(
        task,
        fmt::format("{}part-{:05}-{}{}{}", runs.folder(), task.partition(),
                    as_text(task.arguments().back()), bucket, writer.name_end),
        [&](WritableFile& file) {
          format_named(writer.format)
              .write(runs, data, writer.options, file, runtime->environment().with(scope));
        });
  }
  task.scope().metrics.output_records += runs.rows_given();
}

[[noreturn]] void refuse_save(const std::string& message) {
  throw Error(ErrorCode::invalid_argument, message);
}

void check_storable(const std::string& column, const DataType& type) {
  if (type.kind == DataType::Kind::other || type.kind == DataType::Kind::null)
    refuse_save(fmt::format("the column {} has the type {}, which Spark's files lack; cast it",
                            quote(column), type.text()));
  for (const Field& child : type.children) check_storable(column, child.type);
}

const Field& column_named(const Schema& schema, const std::string& name) {
  const auto is_it = [&](const Field& field) { return equal_ignoring_case(field.name, name); };
  const auto count = std::ranges::count_if(schema, is_it);
  if (count == 0)
    refuse_save(fmt::format("there is no column {} among {}", quote(name), schema_text(schema)));
  if (count > 1)
    refuse_save(fmt::format("two columns are called {}; rename one to save them", quote(name)));
  return *std::ranges::find_if(schema, is_it);
}

// The bucket's number, as Spark puts it into a file's name.
std::string bucket_text(const Schema& data, const Buckets& buckets) {
  constexpr int kMostBuckets = 100'000;
  if (buckets.count < 1 || buckets.count > kMostBuckets)
    refuse_save(fmt::format("a table can have 1 to {} buckets", kMostBuckets));
  dialect::Call hash{"hash", {}};
  for (const std::string& name : buckets.columns) {
    const Field& column = column_named(data, name);
    hash.arguments.push_back({"t." + quote_name(column.name), column.type});
  }
  return fmt::format("printf('%05d', ({0}::BIGINT % {1} + {1}) % {1})",
                     dialect::translate_call(std::move(hash)).sql, buckets.count);
}

PartWriter describe_save(const Schema& schema, const WriteRequest& request) {
  const Format& format = format_named(request.format);
  PartWriter writer{request.format,
                    checked_options(request.options, request.format, format.write_options())};
  for (const Field& field : schema)
    check_storable(field.name, column_named(schema, field.name).type);
  Schema data = schema;
  std::vector<std::string> values;
  for (const std::string& name : request.partition_by) {
    const Field column = column_named(data, name);
    values.push_back(partition_text(column, "t." + quote_name(column.name)));
    writer.partition_names.push_back(column.name);
    std::erase(data, column);
  }
  if (data.empty()) refuse_save("the files would have no column, since all are partition columns");
  writer.has_buckets = !request.buckets.columns.empty();
  if (writer.has_buckets) values.push_back(bucket_text(data, request.buckets));
  writer.name_end = format.prepare_write(data, writer.options);
  writer.input = empty_query(schema);
  writer.data = empty_query(data);

  std::vector<std::string> order = values;
  for (const std::string& name : request.sort_by)
    order.push_back("t." + quote_name(column_named(schema, name).name) + " NULLS FIRST");
  if (order.empty()) return writer;
  std::vector<std::string> items;
  for (const Field& field : data) items.push_back("t." + quote_name(field.name));
  items.insert(items.end(), values.begin(), values.end());
  writer.arrangement = fmt::format("SELECT {} FROM {} t ORDER BY {}, row_number() OVER ()",
                                   join(items), table_sql(0), join(order));
  return writer;
}

}  // namespace

SaveMode save_mode(const std::string& name) {
  static const std::map<std::string, SaveMode> kModes{{"error", SaveMode::error},
                                                      {"errorifexists", SaveMode::error},
                                                      {"ignore", SaveMode::ignore},
                                                      {"append", SaveMode::append},
                                                      {"overwrite", SaveMode::overwrite}};
  const auto found = kModes.find(to_lower(name));
  if (found != kModes.end()) return found->second;
  refuse_save(
      fmt::format("{} is no mode; choose append, overwrite, ignore or errorifexists", quote(name)));
}

// A null and an empty text share a folder, so they must sort alike.
std::string partition_text(const Field& column, const std::string& value) {
  if (!column.type.children.empty() || column.type.kind == DataType::Kind::binary)
    refuse_save(fmt::format("the column {} is {}, which cannot name a folder", quote(column.name),
                            column.type.text()));
  if (column.type.kind == DataType::Kind::float32 || column.type.kind == DataType::Kind::float64)
    return dialect::cast({value, column.type}, DataType::Kind::string).sql;
  return fmt::format("nullif({}{}::VARCHAR, '')", value,
                     column.type.kind == DataType::Kind::timestamp ? "::TIMESTAMP" : "");
}

void check_save(const Schema& schema, const WriteRequest& request) {
  describe_save(schema, request);
}

void save_files(SessionState& session, const Query& query, const WriteRequest& request) {
  const SaveMode mode = save_mode(request.mode);
  Schema schema = schema_of(session.describe(query));
  for (std::size_t i = 0; i < query.schema.size(); ++i) schema.at(i).name = query.schema[i].name;
  const PartWriter writer = describe_save(schema, request);
  Context& context = session.context();
  if (mode == SaveMode::ignore && context.file_systems().exists(request.path)) return;
  IfExists if_exists = mode == SaveMode::append ? IfExists::add : IfExists::refuse;
  if (mode == SaveMode::overwrite) if_exists = IfExists::replace;
  const auto last_node = [&] {
    return context.new_child(
        chunk_node(session, query), "save " + to_lower(request.format),
        {function_id<write_parts>(), {session.runtime().key().encode(), writer.encode()}});
  };
  detail::save_output(context, request.path, if_exists, last_node, request.job);
}

}  // namespace faro::sql

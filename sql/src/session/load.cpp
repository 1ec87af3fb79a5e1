#include "session/load.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "duck/sql_text.h"
#include "faro/base/text.h"
#include "faro/cluster/request.h"
#include "faro/io/listing.h"
#include "faro/io/stores.h"
#include "files/partitions.h"
#include "formats/parquet_file.h"

namespace faro::sql {
namespace {

/// The files of a table, and the partition columns that their folders give.
struct Listing {
  std::vector<std::string> partition_names;
  std::vector<TableSplit> files;
};

// Only the folders below this give columns: those below the path itself, or below a glob's fixed
// start.
std::string base_folder(const FileSystems& systems, const std::string& text) {
  std::string path = systems.resolve(text);
  if (!systems.exists(text)) {
    const std::size_t slash = path.rfind('/', path.find_first_of("*?[{"));
    path = slash == std::string::npos ? "./" : path.substr(0, slash + 1);
  }
  path = systems.of(path).absolute(path);
  if (path.ends_with("/./")) path.resize(path.size() - 2);
  return path.ends_with('/') ? path : path + "/";
}

void add_file(Listing& listing, const FileSystems& systems, const std::string& path,
              const std::string& base) {
  TableSplit split{{path, version_of(systems.of(path), path)}};
  split.range.end = split.file.version.size;
  std::vector<std::string> names;
  if (path.starts_with(base)) {
    for (auto& [name, value] : partitions_in(std::string_view(path).substr(base.size()))) {
      names.push_back(std::move(name));
      split.partition_values.push_back(std::move(value));
    }
  }
  if (listing.files.empty()) listing.partition_names = names;
  if (!std::ranges::equal(names, listing.partition_names, equal_ignoring_case)) {
    throw Error(
        ErrorCode::bad_data,
        fmt::format(
            "the folders of {} give the columns ({}), and those of {} give ({}); read them apart",
            quote_if_needed(path), join(names), quote_if_needed(listing.files.front().file.path),
            join(listing.partition_names)));
  }
  listing.files.push_back(std::move(split));
}

Listing list_table(const Context& context, const std::vector<std::string>& paths,
                   const std::string& given_base, bool listed) {
  const FileSystems& systems = context.file_systems();
  InputRules rules = InputRules::parse(context.conf());
  rules.recursive = true;
  const ListingScope scope;
  Listing listing;
  if (listed) {
    for (const std::string& path : paths) add_file(listing, systems, path, given_base + "/");
    return listing;
  }
  for (const std::string& path : paths) {
    const std::vector<InputFile> files = list_input_files(systems, {path}, rules);
    const std::string base = base_folder(systems, given_base.empty() ? path : given_base);
    for (const InputFile& file : files) {
      if (!given_base.empty() && !file.path.starts_with(base))
        throw Error(ErrorCode::invalid_argument,
                    fmt::format("{} is not inside the basePath {}", quote_if_needed(file.path),
                                quote_if_needed(base)));
      add_file(listing, systems, file.path, base);
    }
  }
  return listing;
}

auto is_named(const std::string& name) {
  return [&name](const Field& field) { return equal_ignoring_case(field.name, name); };
}

// A value that does not fit a given type is found now, and not by the query that happens to read
// it.
void check_values(Connection& connection, const Field& column,
                  const std::vector<PartitionValue>& values) {
  std::vector<std::string> texts;
  for (const PartitionValue& value : std::set(values.begin(), values.end())) {
    if (value) texts.push_back(quote_text(*value));
  }
  // DuckDB would round a fraction to fit an integer.
  const bool is_integer =
      column.type.kind >= DataType::Kind::int8 && column.type.kind <= DataType::Kind::int64;
  const auto bad = connection.texts(
      fmt::format("SELECT v FROM unnest([{}]::VARCHAR[]) t(v) WHERE TRY_CAST(v AS {}) IS NULL OR "
                  "({} AND NOT regexp_full_match(v, '[+-]?[0-9]+')) LIMIT 1",
                  join(texts), type_sql(column.type), is_integer));
  if (bad.empty()) return;
  throw Error(ErrorCode::bad_data,
              fmt::format("the folder {} has no {}",
                          quote(partition_folder(column.name, bad[0][0])), column.type.text()));
}

// Takes the partition columns out of a given schema, and infers the types of the others.
Schema partition_schema(const Listing& listing, Schema& given, Database& database) {
  Schema columns;
  for (const std::string& name : listing.partition_names) {
    if (std::ranges::any_of(columns, is_named(name)))
      throw Error(ErrorCode::bad_data,
                  fmt::format("the folders of {} give the column {} twice",
                              quote_if_needed(listing.files[0].file.path), quote(name)));
    std::vector<PartitionValue> values;
    values.reserve(listing.files.size());
    for (const TableSplit& file : listing.files)
      values.push_back(file.partition_values[columns.size()]);
    const auto known = std::ranges::find_if(given, is_named(name));
    columns.push_back(known != given.end() ? *known : Field{name, partition_type(values)});
    if (known == given.end()) continue;
    Connection connection(database);
    check_values(connection, *known, values);
    given.erase(known);
    if (given.empty())
      throw Error(ErrorCode::invalid_argument,
                  "the schema has only partition columns, and needs one of the files' too");
  }
  return columns;
}

std::string take_option(Options& options, const std::string& key) {
  const auto entry = options.extract(key);
  return entry ? entry.mapped() : "";
}

}  // namespace

Query load_files(SessionState& session, ReadRequest request) {
  const Format& format = format_named(request.format);
  std::vector<std::string_view> known = format.read_options();
  known.insert(known.end(), {"path", "basePath"});
  FileTable::Spec spec{to_lower(request.format),
                       checked_options(request.options, request.format, std::move(known))};
  if (spec.options.contains("path")) request.paths.push_back(take_option(spec.options, "path"));
  if (request.paths.empty()) throw Error(ErrorCode::invalid_argument, "there is no path to read");
  Listing listing = list_table(session.context(), request.paths,
                               take_option(spec.options, "basepath"), request.listed);
  if (listing.files.empty() && request.schema.empty())
    throw Error(ErrorCode::bad_data, fmt::format("{} has no files to infer a schema from; give one",
                                                 quote_if_needed(join(request.paths))));
  if (listing.files.empty()) return {empty_query(request.schema)};

  const FileEnvironment& environment = session.runtime().environment();
  const auto memory = static_cast<std::size_t>(environment.conf.number(kExecutorMemory));
  FixedBudget budget(memory, memory);
  const CancelFlag cancel;
  const ScanScope scope{budget, cancel};
  std::vector<DataFile> files(listing.files.size());
  std::ranges::transform(listing.files, files.begin(), &TableSplit::file);
  const Schema partitions = partition_schema(listing, request.schema, environment.database);
  spec.schema = format.prepare(files, request.schema, spec.options, environment.with(scope));
  if (spec.format == "parquet" && partitions.empty()) {
    if (const auto reader =
            native_parquet_reader(files, spec.schema, spec.options, environment.with(scope)))
      return {"SELECT * FROM " + *reader};
  }

  // A column that the files hold too is read from them.
  for (const Field& column : partitions) {
    if (std::ranges::none_of(spec.schema, is_named(column.name))) {
      spec.schema.push_back(column);
      ++spec.partition_columns;
      continue;
    }
    for (TableSplit& file : listing.files)
      file.partition_values.erase(file.partition_values.begin() +
                                  static_cast<std::ptrdiff_t>(spec.partition_columns));
  }
  spec.splits = std::move(listing.files);
  return session.add_table(std::make_shared<FileTable>(std::move(spec), environment));
}

}  // namespace faro::sql

#include "faro/sql/files.h"

#include <fmt/core.h>

#include "commands/frame_writes.h"
#include "faro/base/text.h"
#include "faro/core/detail/table_settings.h"
#include "frame/frame.h"
#include "frame/internals.h"
#include "save/save.h"
#include "session/load.h"

namespace faro::sql {
namespace {

template <class Builder, class Member, class Value>
Builder changed(Builder builder, Member Builder::* member, Value value) {
  builder.*member = std::move(value);
  return builder;
}

Options with_option(Options options, std::string_view key, OptionValue value) {
  options[to_lower(key)] = std::move(value.text);
  return options;
}

Query typed_query(const DataFrame& rows) {
  Query query = detail::query_of(rows);
  query.schema = rows.schema();
  return query;
}

}  // namespace

OptionValue::OptionValue(double value) : text(fmt::format("{}", value)) {}

DataFrameReader DataFrameReader::format(std::string name) const {
  return changed(*this, &DataFrameReader::format_, std::move(name));
}

DataFrameReader DataFrameReader::option(std::string_view key, OptionValue value) const {
  return changed(*this, &DataFrameReader::options_, with_option(options_, key, std::move(value)));
}

DataFrameReader DataFrameReader::schema(Schema fields) const {
  return changed(*this, &DataFrameReader::schema_, std::move(fields));
}

DataFrame DataFrameReader::load(const Texts& paths) const {
  return detail::data_frame_of(
      session_, load_files(detail::state_of(session_), {format_, options_, schema_, paths}));
}

DataFrameWriter DataFrame::write() const { return DataFrameWriter(*this); }

DataFrameWriter DataFrameWriter::format(std::string name) const {
  return changed(*this, &DataFrameWriter::format_, std::move(name));
}

DataFrameWriter DataFrameWriter::option(std::string_view key, OptionValue value) const {
  return changed(*this, &DataFrameWriter::options_, with_option(options_, key, std::move(value)));
}

DataFrameWriter DataFrameWriter::mode(std::string name) const {
  return changed(*this, &DataFrameWriter::mode_, std::move(name));
}

DataFrameWriter DataFrameWriter::partition_by(Texts columns) const {
  return changed(*this, &DataFrameWriter::partition_by_, std::move(columns));
}

DataFrameWriter DataFrameWriter::sort_by(Texts columns) const {
  return changed(*this, &DataFrameWriter::sort_by_, std::move(columns));
}

DataFrameWriter DataFrameWriter::bucket_by(int buckets, Texts columns) const {
  DataFrameWriter writer = changed(*this, &DataFrameWriter::bucket_by_, std::move(columns));
  if (writer.bucket_by_.empty())
    throw Error(ErrorCode::invalid_argument, "bucket_by needs a column");
  writer.buckets_ = buckets;
  return writer;
}

WriteRequest DataFrameWriter::request() const {
  return {format_, options_, mode_, partition_by_, sort_by_, "", {buckets_, bucket_by_}};
}

void DataFrameWriter::save(const std::string& folder) const {
  if (!bucket_by_.empty())
    throw Error(ErrorCode::invalid_argument, "only a table has buckets; call save_as_table");
  SessionState& session = *rows_.slot().frame.session;
  WriteRequest files = request();
  files.path = folder;
  if (const auto locked = session.lock(); format_.empty())
    files.format = session.conf().text(kDefaultFormat);
  save_files(session, detail::query_of(rows_), files);
}

void DataFrameWriter::save_as_table(const std::string& name) const {
  sql::save_as_table(*rows_.slot().frame.session, typed_query(rows_), name, request());
}

void DataFrameWriter::insert_into(const std::string& name) const {
  insert_into_table(*rows_.slot().frame.session, typed_query(rows_), name, request());
}

}  // namespace faro::sql

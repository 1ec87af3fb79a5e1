#include "records/udf.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "duck/sql_text.h"
#include "faro/base/text.h"
#include "records/member_reader.h"
#include "records/member_writer.h"

namespace faro::sql {
namespace {

// One thread's copy of a function, for arguments of certain types.
class UdfCaller {
 public:
  UdfCaller(const detail::UdfBody& body, Schema columns)
      : body_(body),
        columns_(std::move(columns)),
        arguments_(*body.parameters, batch_capacity(body.parameters->size + body.result->size)),
        results_(*body.result, arguments_.size()),
        writer_(MemberWriter::make(*body.result, "result", bytes_)) {
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      const faro_type& type = *body.parameters->fields[i]->type;
      if (type.kind != FARO_KIND_OPTIONAL && columns_[i].type.kind == DataType::Kind::null) {
        always_null_ = true;
        return;
      }
      readers_.push_back(MemberReader::make(type, columns_[i], bytes_));
      if (type.kind != FARO_KIND_OPTIONAL) required_.push_back(readers_.back().get());
    }
  }

  const Schema& columns() const { return columns_; }

  void call(duckdb_data_chunk input, duckdb_vector output) {
    for (std::size_t i = 0; i < readers_.size(); ++i)
      readers_[i]->bind(duckdb_data_chunk_get_vector(input, i));
    writer_->bind(output);
    const auto is_skipped = [&](std::size_t row) {
      return always_null_ || std::ranges::any_of(required_, [row](const MemberReader* reader) {
               return reader->is_null(row);
             });
    };
    for (std::size_t first = 0, rows = duckdb_data_chunk_get_size(input); first < rows;) {
      std::size_t count = 0;
      while (count < arguments_.size() && first + count < rows && !is_skipped(first + count))
        ++count;
      if (count == 0) {
        writer_->write_null(first++);
        continue;
      }
      for (std::size_t i = 0; i < readers_.size(); ++i)
        readers_[i]->read(
            first, count,
            static_cast<char*>(arguments_.data()) + body_.parameters->fields[i]->offset,
            body_.parameters->size);
      body_.apply(arguments_.data(), count, results_.data());
      writer_->write(first, count, static_cast<const char*>(results_.data()), body_.result->size);
      first += count;
    }
  }

 private:
  detail::UdfBody body_;
  Schema columns_;
  Objects arguments_;
  Objects results_;
  std::size_t bytes_ = 0;
  bool always_null_ = false;  // An argument is a bare NULL, which has no type to read.
  std::unique_ptr<MemberWriter> writer_;
  std::vector<std::unique_ptr<MemberReader>> readers_;
  std::vector<const MemberReader*> required_;
};

// DuckDB owns it, and calls it from any thread.
class RegisteredUdf {
 public:
  RegisteredUdf(std::string name, detail::UdfBody body)
      : name_(std::move(name)), body_(std::move(body)) {}

  static void run(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output) {
    RegisteredUdf& self = *static_cast<RegisteredUdf*>(duckdb_scalar_function_get_extra_info(info));
    try {
      std::unique_ptr<UdfCaller> caller = self.caller_for(input);
      caller->call(input, output);
      const std::lock_guard lock(self.mutex_);
      self.idle_.push_back(std::move(caller));
    } catch (...) {
      duckdb_scalar_function_set_error(
          info,
          fmt::format("the function {} failed: {}", self.name_, current_error().what()).c_str());
    }
  }

 private:
  std::unique_ptr<UdfCaller> caller_for(duckdb_data_chunk input) {
    Schema columns;
    for (std::size_t i = 0; i < body_.parameters->field_count; ++i) {
      const LogicalType type(duckdb_vector_get_column_type(duckdb_data_chunk_get_vector(input, i)));
      columns.push_back({fmt::format("argument {}", i + 1), data_type_of(type)});
    }
    const std::lock_guard lock(mutex_);
    const auto found = std::ranges::find(idle_, columns, &UdfCaller::columns);
    if (found == idle_.end()) return std::make_unique<UdfCaller>(body_, std::move(columns));
    std::unique_ptr<UdfCaller> caller = std::move(*found);
    idle_.erase(found);
    return caller;
  }

  std::string name_;
  detail::UdfBody body_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<UdfCaller>> idle_;
};

Schema register_udf(Connection& connection, const Udf& udf, Plans& plans) {
  FunctionId load;
  std::memcpy(&load, udf.code.arguments.at(0).data(), sizeof load);
  detail::UdfBody body =
      faro::detail::function_at<detail::LoadUdf>(load)(udf.code.arguments.at(1), plans);
  Schema signature{{"result", column_type(*body.result, "result")}};
  for (const RecordMember& parameter : record_members(*body.parameters))
    signature.push_back({parameter.name, column_type(*parameter.type, parameter.name)});
  const Columns types = connection.describe(empty_query(signature));

  const Owned<duckdb_scalar_function, duckdb_destroy_scalar_function> owned(
      duckdb_create_scalar_function());
  duckdb_scalar_function function = owned.get();
  duckdb_scalar_function_set_name(function, udf.name.c_str());
  duckdb_scalar_function_set_return_type(function, types.types[0].get());
  // DuckDB's casts of structs would make nulls of the fields whose names differ.
  const LogicalType any(duckdb_create_logical_type(DUCKDB_TYPE_ANY));
  for (std::size_t i = 1; i < signature.size(); ++i)
    duckdb_scalar_function_add_parameter(
        function, (signature[i].type.children.empty() ? types.types[i] : any).get());
  duckdb_scalar_function_set_special_handling(function);
  if (signature.size() == 1) duckdb_scalar_function_set_volatile(function);
  duckdb_scalar_function_set_function(function, RegisteredUdf::run);
  duckdb_scalar_function_set_extra_info(
      function, new RegisteredUdf(udf.name, std::move(body)),
      [](void* gone) { delete static_cast<RegisteredUdf*>(gone); });
  if (duckdb_register_scalar_function(connection.get(), function) != DuckDBSuccess)
    throw Error(ErrorCode::failed, "DuckDB refuses the function " + quote(udf.name));
  return signature;
}

}  // namespace

Udf make_udf(std::string name, FunctionId load, Bytes closure) {
  return {std::move(name),
          {function_id<register_udf>(),
           {to_bytes({reinterpret_cast<const std::uint8_t*>(&load), sizeof load}),
            std::move(closure)}}};
}

}  // namespace faro::sql

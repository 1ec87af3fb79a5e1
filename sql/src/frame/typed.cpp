// Datasets and C++ functions.

#include <fmt/core.h>

#include <algorithm>

#include "duck/sql_text.h"
#include "faro/base/text.h"
#include "faro/sql/dataset.h"
#include "frame/formula.h"
#include "frame/internals.h"
#include "functions/casts.h"
#include "functions/pattern.h"
#include "records/records.h"
#include "records/udf.h"
#include "run/run.h"

namespace faro::sql {
namespace {

// The columns of the type's members, in their order.
Frame member_columns(const DataFrame& rows, const faro_type& type) {
  record_schema(type);
  Frame frame = frame_of(rows);
  const std::vector<Attribute> all = frame.visible();
  const std::vector<std::size_t> found = match_members(type, frame.schema());
  frame.columns.clear();
  for (const std::size_t i : found) frame.columns.push_back(all[i]);
  return frame;
}

// The rows may be these records already.
detail::LazyNode own_records(const DataFrame& rows, const faro_type& type) {
  const detail::FrameSlot& slot = rows.slot();
  const auto locked = slot.frame.session->lock();
  return slot.record_type == &type && !slot.cached ? slot.records : nullptr;
}

void check_udf_name(SessionState& session, const std::string& name) {
  const auto is_plain = [](char c) {
    return c == '_' || (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9');
  };
  if (name.empty() || !std::ranges::all_of(to_lower(name), is_plain))
    refuse_use(quote(name) +
               " cannot be a function's name, which has letters, digits and underscores");
  if (!session.connection()
           .texts("SELECT function_name FROM duckdb_functions() WHERE lower(function_name) = " +
                  quote_text(to_lower(name)))
           .empty())
    refuse_use(fmt::format("there is a function {} already; choose another name", quote(name)));
}

}  // namespace

Session detail::session_of(const DataFrame& rows) { return Session(rows.slot().frame.session); }

void detail::check_records(const DataFrame& rows, const faro_type& type) {
  const RecordReader checked(type, member_columns(rows, type).schema());
}

std::shared_ptr<RddNode> detail::records_node(const DataFrame& rows, RecordType type) {
  if (const LazyNode records = own_records(rows, *type.type)) return records();
  const Frame frame = member_columns(rows, *type.type);
  return records_of_chunks(frame.session->context(), chunk_node(*frame.session, frame.query()),
                           type.id, frame.schema());
}

void detail::collect_records(const DataFrame& rows, const faro_type& type, Sink& out) {
  const Frame frame = member_columns(rows, type);
  const Query query = frame.query();
  const auto locked = frame.session->lock();
  RecordReader reader(type, schema_of(frame.session->describe(query)));
  run_query(*frame.session, query, [&](const Chunk& chunk) { reader.push(chunk, out); });
}

DataFrame detail::rows_of_records(const Session& session, RecordType type, LazyNode records) {
  Frame like{shared_state(session)};
  for (Field& field : record_schema(*type.type))
    like.columns.push_back({std::move(field.name), std::move(field.type), ""});
  DataFrame rows = wrap(deferred_frame(like, [state = like.session, type, records] {
    return store(*state, chunks_of_records(*state, records(), type.id),
                 state->describe({empty_query(record_schema(*type.type)), {}}));
  }));
  rows.slot().record_type = type.type;
  rows.slot().records = std::move(records);
  return rows;
}

UserFunction detail::define_udf(const Session& session, const std::string* name, FunctionId load,
                                Bytes closure) {
  SessionState& state = state_of(session);
  const auto locked = state.lock();
  if (name != nullptr) check_udf_name(state, *name);
  const std::string chosen =
      name != nullptr ? to_lower(*name) : fmt::format("faro_udf_{}_", next_serial());
  const faro_type& parameters =
      *faro::detail::function_at<LoadUdf>(load)(closure, state.context().plans()).parameters;
  state.add_udf(make_udf(chosen, load, std::move(closure)));
  return {chosen, parameters};
}

Column UserFunction::call(const ColumnList& columns) const {
  const auto bind = [*this, columns](const Binder& binder, const std::string&) {
    const std::vector<RecordMember> parameters = record_members(*parameters_);
    dialect::Call call{name_.starts_with("faro_udf_") ? "UDF" : name_, binder.bind_all(columns)};
    const std::string label = dialect::fill_label("$f($*)", call);
    if (parameters.size() != call.arguments.size() ||
        std::ranges::any_of(call.arguments, is_generator))
      refuse_use(fmt::format("{} needs {} arguments, and no explode", quote_if_needed(label),
                             parameters.size()));
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      Term& argument = call.arguments[i];
      const DataType type = column_type(*parameters[i].type, parameters[i].name);
      if (argument.type.kind == DataType::Kind::null) argument = dialect::coerce(argument, type);
      std::size_t bytes = 0;
      MemberReader::make(*parameters[i].type, {argument.name, argument.type}, bytes);
      if (type.children.empty()) argument = dialect::coerce(argument, type);
    }
    const std::string sql = dialect::fill(quote_name(name_) + "($*)", call, {}).sql;
    return std::vector{Term{.sql = sql, .type = binder.type_of(sql), .name = label, .once = true}};
  };
  return make_column({bind}, columns);
}

}  // namespace faro::sql

// Where a DataFrame's rows are kept.

#include <fmt/core.h>

#include "duck/sql_text.h"
#include "frame/binder.h"
#include "frame/internals.h"
#include "frame/projection.h"
#include "run/run.h"

namespace faro::sql {
namespace {

// A stored table's columns need names that differ.
Frame with_plain_names(Frame frame) {
  frame = only_visible(std::move(frame));
  for (Attribute& column : frame.columns) column.name = fresh_name();
  return frame;
}

}  // namespace

DataFrame DataFrame::cache() const {
  const Frame frame = frame_of(*this);
  const auto locked = frame.session->lock();
  if (slot_->cached) return *this;
  slot_->cached = deferred_frame(frame, [input = with_plain_names(frame)] {
    const Query query = input.query();
    return store(*input.session, chunk_node(*input.session, query), input.session->describe(query));
  });
  return *this;
}

DataFrame DataFrame::unpersist() const {
  const auto locked = slot_->frame.session->lock();
  slot_->cached.reset();
  return *this;
}

DataFrame DataFrame::repartition_list(int partitions, const ColumnList& columns) const {
  if (partitions < 1)
    refuse_use(fmt::format("repartition needs at least one partition, not {}", partitions));
  const Frame frame = only_visible(frame_of(*this));
  const Frame input = with_plain_names(frame);
  Frame by_name = input;
  for (Attribute& column : by_name.columns) column.sql = column.name;
  const Binder binder(frame);
  std::vector<std::string> keys;
  for (const Column& column : columns) {
    const Term term = binder.bind(column);
    binder.probe({&term, 1}, fmt::format("WHERE {} IS NULL", term.sql));
    keys.push_back(Binder(by_name).inlined(term.sql));
  }
  return wrap(deferred_frame(frame, [input, partitions, keys] {
    return sql::repartition(*input.session, input.query(), static_cast<std::uint32_t>(partitions),
                            keys);
  }));
}

std::string DataFrame::explain_string() const {
  return sql::explain(*slot_->frame.session, detail::query_of(*this));
}

}  // namespace faro::sql

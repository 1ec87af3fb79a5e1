#include "frame/frame.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>

#include "duck/sql_text.h"
#include "faro/base/text.h"
#include "frame/internals.h"

namespace faro::sql {
namespace {

template <class T>
void add_missing(std::vector<T>& list, const std::vector<T>& more) {
  for (const T& one : more) {
    if (std::ranges::find(list, one) == list.end()) list.push_back(one);
  }
}

std::string select_of(const Frame& frame, std::string_view head,
                      const std::vector<std::string>& items) {
  return fmt::format("SELECT {}{} FROM {}{}{}", head, join(items), frame.from,
                     frame.where.empty() ? "" : " WHERE ", frame.where);
}

}  // namespace

std::uint64_t next_serial() {
  static std::atomic<std::uint64_t> last = 0;
  return ++last;
}

std::string fresh_name() { return fmt::format("faro_{}", next_serial()); }

std::vector<Attribute> Frame::visible() const {
  std::vector<Attribute> found = columns;
  std::erase_if(found, [](const Attribute& column) { return !column.visible(); });
  return found;
}

Schema Frame::schema() const {
  Schema fields;
  for (const Attribute& column : columns) {
    if (column.visible()) fields.push_back({column.name, column.type});
  }
  return fields;
}

Query Frame::query() const {
  std::vector<std::string> items;
  for (const Attribute& column : visible())
    items.push_back(column.sql + " AS " + quote_name(column.name));
  Query query{select_of(*this, "", items), tables, schema()};
  const auto locked = session->lock();
  for (const auto& part : deferred) {
    if (!part->made) part->made = part->make();
    add_missing(query.tables, part->made->tables);
    for (std::size_t at = 0; (at = query.text.find(part->mark, at)) != std::string::npos;)
      query.text.replace(at, part->mark.size(), part->made->text);
  }
  return query;
}

std::string Frame::select() const {
  std::vector<std::string> items;
  for (const Attribute& column : visible()) items.push_back(column.sql);
  return select_of(*this, "", items);
}

Frame Frame::nested(std::string_view head, std::string_view tail) const {
  Frame outer = *this;
  std::vector<std::string> items;
  for (Attribute& column : outer.columns) {
    const std::string name = fresh_name();
    items.push_back(column.sql + " AS " + name);
    column.sql = name;
    column.pinned = false;
  }
  outer.from = fmt::format("({}{})", select_of(*this, head, items), tail);
  outer.where.clear();
  return outer;
}

void Frame::read_from(std::string_view text) {
  std::vector<std::string> names;
  for (Attribute& column : columns) {
    column.sql = names.emplace_back(fresh_name());
    column.pinned = false;
  }
  // The text may end in a comment.
  from = fmt::format("({}\n) AS {}({})", text, fresh_name(), join(names));
  where.clear();
}

void Frame::depend_on(const Frame& other) {
  add_missing(tables, other.tables);
  add_missing(deferred, other.deferred);
}

Frame deferred_frame(const Frame& like, std::function<Query()> make) {
  const std::string mark = '\0' + fresh_name() + '\0';
  Frame frame{.session = like.session,
              .columns = like.visible(),
              .deferred = {std::make_shared<Deferred>(Deferred{mark, std::move(make)})}};
  frame.read_from(mark);
  return frame;
}

Frame frame_of(const DataFrame& rows) {
  const detail::FrameSlot& slot = rows.slot();
  if (slot.frame.columns.empty())
    throw Error(ErrorCode::invalid_argument, "the statement was no query, so it gave no columns");
  const auto locked = slot.frame.session->lock();
  return slot.cached ? *slot.cached : slot.frame;
}

DataFrame wrap(Frame frame) {
  return DataFrame(std::make_shared<detail::FrameSlot>(detail::FrameSlot{std::move(frame)}));
}

Query detail::query_of(const DataFrame& rows) {
  const FrameSlot& slot = rows.slot();
  const auto locked = slot.frame.session->lock();
  return slot.source && !slot.cached ? *slot.source : frame_of(rows).query();
}

DataFrame detail::data_frame_of(const Session& session, Query query) {
  Frame frame{.session = shared_state(session), .tables = query.tables};
  for (Field& field :
       query.schema.empty() ? schema_of(frame.session->describe(query)) : Schema(query.schema))
    frame.columns.push_back({std::move(field.name), std::move(field.type), ""});
  frame.read_from(query.text);
  DataFrame rows = wrap(std::move(frame));
  rows.slot().source = std::move(query);
  return rows;
}

}  // namespace faro::sql

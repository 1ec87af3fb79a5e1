#pragma once

#include <functional>
#include <optional>

#include "faro/sql/data_frame.h"
#include "session/state.h"

namespace faro::sql {

/// A number that nothing else in this process has got.
std::uint64_t next_serial();
/// A name for a column inside a query. Users' names appear only in the outermost SELECT.
std::string fresh_name();

/// A column of a Frame.
struct Attribute {
  enum class Reach : std::uint8_t {
    visible,
    join_key,  ///< Merged by a join on names. `right["id"]` and "r.id" still find it.
    dropped,   ///< As in Spark, only a filter or a sort still finds it.
  };

  std::string name;
  DataType type;
  std::string sql;                     ///< Over the frame's `from`.
  std::uint64_t id = next_serial();    ///< It stays the same while the column is passed on.
  std::string alias{};                 ///< From DataFrame::alias.
  std::vector<std::uint64_t> sides{};  ///< The frames as part of which it has entered joins.
  Reach reach = Reach::visible;
  /// Its SQL must not be copied into other expressions, since it has a window, or is random or
  /// costly.
  bool pinned = false;

  bool visible() const { return reach == Reach::visible; }
};

/// A query that is made when an action first needs it.
struct Deferred {
  std::string mark;  ///< Stands for it in a `from`. It has a NUL, which no SQL has.
  std::function<Query()> make;
  std::optional<Query> made{};
};

/// The value of a DataFrame: one SELECT, to which projections and filters are added in place.
struct Frame {
  std::shared_ptr<SessionState> session;
  std::vector<Attribute> columns{};
  std::string from{};
  std::string where{};
  std::vector<std::shared_ptr<Table>> tables{};
  std::vector<std::shared_ptr<Deferred>> deferred{};

  std::vector<Attribute> visible() const;
  Schema schema() const;
  /// With the users' names.
  Query query() const;
  /// The SELECT of the visible columns, under no particular names.
  std::string select() const;
  /// The same columns as plain names over a subquery, which has `head` after its SELECT and `tail`
  /// at its end.
  Frame nested(std::string_view head = "", std::string_view tail = "") const;
  /// Makes `text` the source. Its columns are this frame's, by position.
  void read_from(std::string_view text);
  /// Keeps alive what the other's text names.
  void depend_on(const Frame& other);
};

/// A frame with the same visible columns, whose rows come from what `make` gives at the first
/// action.
Frame deferred_frame(const Frame& like, std::function<Query()> make);

namespace detail {

/// What the copies of a DataFrame share.
struct FrameSlot {
  Frame frame;
  std::uint64_t id = next_serial();
  /// Where the rows came from, if nothing was done to them since.
  std::optional<Query> source{};
  const faro_type* record_type = nullptr;
  std::function<std::shared_ptr<RddNode>()> records{};
  std::optional<Frame> cached{};  ///< The session's lock guards it.
};

}  // namespace detail

/// Throws for the result of a statement, which has no columns.
Frame frame_of(const DataFrame& rows);
DataFrame wrap(Frame frame);

}  // namespace faro::sql

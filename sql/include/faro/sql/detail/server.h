#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "faro/base/buffer.h"
#include "faro/base/error.h"
#include "faro/sql/session.h"

#pragma GCC visibility push(default)

namespace faro::sql::detail {

// What `faro sql-server` is made of, without its sockets and without Thrift's library.

/// Consecutive rows of a result, by column, as HiveServer2 sends them.
struct ResultPage {
  struct Column {
    /// One for each row. Numbers are big-endian, and a FLOAT is a DOUBLE. Any other value but a
    /// boolean is a text after its size.
    Buffer values;
    std::string nulls;  ///< A bit for each row, which is set for a null.
  };

  std::uint64_t first_row = 0;
  std::size_t rows = 0;
  bool has_more = false;
  std::vector<Column> columns;
};

/// A statement or a listing of a client's. It is shared between threads.
class Operation {
 public:
  enum class State : std::uint8_t { pending, running, finished, cancelled, timed_out, failed };
  struct Status {
    State state = State::pending;
    std::optional<Error> error;  ///< If it has ended without finishing.

    bool has_ended() const { return state >= State::finished; }
  };
  enum class From : std::uint8_t { next, first, prior };

  virtual ~Operation() = default;

  /// Waits at most so long for it to end.
  virtual Status await(std::chrono::milliseconds patience) = 0;
  /// Does not wait. One that finishes all the same says so.
  virtual void cancel() = 0;
  /// These two throw unless it has finished. A page has fewer rows where they are large.
  virtual Schema schema() = 0;
  virtual void fetch(From from, std::size_t most_rows, ResultPage& page) = 0;
};

/// One of JDBC's calls for metadata. In a pattern, % stands for any text and _ for one character.
struct Listing {
  enum class Kind : std::uint8_t {
    catalogs,
    schemas,
    tables,
    table_types,
    columns,
    types,
    functions,
    primary_keys,
    foreign_keys,
  };

  Kind kind = Kind::catalogs;
  /// Patterns. An empty one matches all.
  std::string schema{};
  std::string name{};
  std::string column{};
  std::vector<std::string> table_types{};
};

/// A session with a thread of its own, on which its operations run in their order. It is shared
/// between threads. Its destructor cancels them, and waits for the one that runs.
class ClientSession {
 public:
  using Settings = std::vector<std::pair<std::string, std::string>>;

  /// A further session beside `first`, whose context outlives it. An empty `database` is the
  /// default.
  static std::shared_ptr<ClientSession> open(const Session& first, const Settings& settings,
                                             const std::string& database);
  virtual ~ClientSession() = default;

  /// These return at once, and throw if the session has too many operations. A timeout of 0 is
  /// none.
  virtual std::shared_ptr<Operation> execute(std::string statement,
                                             std::chrono::seconds timeout) = 0;
  virtual std::shared_ptr<Operation> list(Listing listing) = 0;
};

}  // namespace faro::sql::detail

#pragma GCC visibility pop

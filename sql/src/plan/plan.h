#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "session/state.h"

namespace faro::sql {

// Cutting a query into fragments. Each is a query in DuckDB's dialect that several tasks run, each
// on its share of the inputs.

/// Where each row of a stage goes in its shuffle.
enum class Route : std::uint8_t {
  stay,       ///< To the partition with its task's number, or to the only one.
  by_column,  ///< To the one that an extra last column says, a UINTEGER that is never null.
  by_range,   ///< By how many bounds are not above an extra last column, a BLOB that is never null.
  evenly,     ///< To each partition in turn.
  in_pieces,  ///< A task's first rows to partition 0, its next ones to 1, and so on.
};

struct Routing {
  Routing(Route way) : route(way) {}
  /// In their order, and fewer than the partitions.
  explicit Routing(std::vector<std::string> sorted)
      : route(Route::by_range), bounds(std::move(sorted)) {}

  Route route;
  std::vector<std::string> bounds;
};

/// Rows that tasks can read.
struct Source {
  static constexpr std::uint64_t kUnknownBytes = std::uint64_t{1} << 50;

  std::string name;  ///< For `explain`.
  std::uint64_t bytes = 0;
  /// A FileTable, or rows in a shuffle. If null, DuckDB reads them with `share_sql`.
  std::shared_ptr<Table> table{};
  std::function<std::string(std::size_t index, std::size_t count)> share_sql{};
  /// Among how many tasks it can be shared at most.
  std::size_t most_shares = SIZE_MAX;
  /// Whether tasks must share it by its partitions, as they do any other placed input.
  bool placed = false;

  /// False for a scan that only DuckDB understands.
  bool has_size() const { return table || most_shares > 1; }
};

/// A fragment reads it as `faro_table(NUMBER)`, or if it has no table, as a view.
struct Input {
  TableId number = 0;
  Source source;
  bool whole = false;  ///< Whether each task reads all of it.

  std::string view_name() const { return "faro_scan_" + std::to_string(number); }
};

struct Fragment {
  std::string sql;
  std::vector<Input> inputs;
  std::uint32_t tasks = 1;
  Columns columns{};
  /// If the order of its rows depends on the memory that a task gets: the same query in one order.
  std::string ordered_sql{};
};

/// The query cannot leave the driver, for the reason in its message.
struct DriverOnly : std::runtime_error {
  using runtime_error::runtime_error;
};

/// What planning needs from the engine. It runs each stage at once, since the size of its output
/// decides what comes after it.
class Stages {
 public:
  virtual ~Stages() = default;

  /// Throws DriverOnly if a task's database would refuse the fragment.
  virtual Columns describe(const Fragment& fragment) = 0;
  /// Runs the fragment into a shuffle. `purpose` completes "its rows go ".
  virtual Source exchange(const Fragment& fragment, const Routing& routing,
                          std::uint32_t partitions, const std::string& purpose) = 0;
  /// The values of a fragment's one column, a VARCHAR without nulls.
  virtual std::vector<std::string> texts(const Fragment& fragment) = 0;
  /// Runs a query in the driver's database, and puts its rows into a shuffle.
  virtual Source ship(const std::string& sql, const std::string& name) = 0;
  /// The table as a source, if its rows are in a shuffle.
  virtual std::optional<Source> stored(const std::shared_ptr<Table>& table) = 0;
  /// A sentence that says why something runs in one task.
  virtual void note(const std::string& sentence) = 0;
};

/// Runs all stages of the query but the last, which it returns. Without `cut`, that is all of the
/// query. The caller holds the session's lock. Throws DriverOnly.
Fragment plan_query(SessionState& session, const std::string& query, Stages& stages, bool cut);

/// For a query that runs whole: its file tables without the folders that its filters rule out.
std::map<TableId, std::shared_ptr<Table>> pruned_tables(SessionState& session,
                                                        const std::string& query);

/// How many tasks an executor runs at once, as far as the driver can tell.
std::uint32_t tasks_per_executor(const Context& context);

}  // namespace faro::sql

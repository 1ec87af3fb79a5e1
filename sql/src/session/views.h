#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "duck/table.h"
#include "faro/sql/types.h"

namespace faro::sql {

class SessionState;

/// One SELECT in DuckDB's dialect.
struct Query {
  std::string text;
  std::vector<std::shared_ptr<Table>> tables;  ///< Keeps alive those that the text names.
  /// Its columns as Spark names and types them. If it is empty, DuckDB's are right.
  Schema schema{};
  /// While it lives, a writer waits for a while before it removes the files that the query reads.
  /// Whoever keeps a query that is not about to run drops it.
  std::shared_ptr<void> lease{};
};

/// A view's query in Spark's dialect, which is translated again at each use.
struct ViewText {
  std::string text;
  std::string database;                  ///< The current one when the view was made.
  std::string time_zone;                 ///< Likewise.
  std::vector<std::string> outputs;      ///< The query's names for the view's columns.
  std::vector<std::string> temporaries;  ///< The temporary views that it named then.
};

/// The rows of CACHE TABLE. Sessions share it.
struct CachedRows {
  std::recursive_mutex mutex;
  std::optional<Query> rows;  ///< Nothing until they are first needed.
  /// The tables and views that they came from, each with the revision that it had.
  std::map<std::vector<std::string>, std::string> sources;
};

/// It does not change. A new view takes its place.
struct TempView {
  std::string name;
  std::string revision;  ///< No other view has it.
  /// All of a view of files or of a DataFrame. A view with a text uses only the schema.
  Query rows;
  std::optional<ViewText> text{};
  std::vector<std::string> comments{};  ///< Of the columns. It may be empty.
  /// Lists a view's files again.
  std::function<Query(SessionState&)> reload{};
  std::shared_ptr<CachedRows> cache{};
};

/// Shared things by their names in lower case. Several threads may use it.
template <class T>
class ByName {
 public:
  using Entries = std::map<std::string, std::shared_ptr<T>>;

  /// Null if there is none.
  std::shared_ptr<T> find(const std::string& name) const {
    const std::lock_guard lock(mutex_);
    const auto found = entries_.find(name);
    return found != entries_.end() ? found->second : nullptr;
  }
  /// Null removes it.
  void set(const std::string& name, std::shared_ptr<T> value) {
    const std::lock_guard lock(mutex_);
    entries_[name].swap(value);
    if (!entries_[name]) entries_.erase(name);
  }
  Entries all() const {
    const std::lock_guard lock(mutex_);
    return entries_;
  }
  void assign(Entries entries) {
    const std::lock_guard lock(mutex_);
    entries_.swap(entries);
  }

 private:
  mutable std::mutex mutex_;
  Entries entries_;
};

using TempViews = ByName<const TempView>;

}  // namespace faro::sql

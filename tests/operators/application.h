#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "faro/base/conf.h"
#include "faro/core/context.h"
#include "support/temp_dir.h"

namespace faro::test {

/// Most tests use one type of record, so that they share the operators' code.
using Row = std::pair<std::string_view, std::int64_t>;
using Rows = std::vector<std::pair<std::string, std::int64_t>>;
using Numbers = std::vector<std::int64_t>;

Numbers range(std::size_t count);
Rows sorted(Rows rows);
/// The keys' bytes are overwritten after each batch, so a view that is kept gives a wrong row.
Rdd<Row> rdd_of(Context& sc, const Rows& rows, std::size_t slices);

/// Operators spill as soon as they hold more than their first megabyte.
Conf stingy(Conf conf = {});

/// A context with its own scratch folder, on two threads unless the settings name a master.
class Application {
 public:
  explicit Application(const Conf& conf = {});

  Context& context() { return context_; }
  /// Stops the context, and gives a metric of all its tasks.
  std::uint64_t total(const std::string& metric);

 private:
  TempDir folder_;
  Context context_;
};

}  // namespace faro::test

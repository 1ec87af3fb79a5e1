#pragma once

#include <cstdint>
#include <string>

#include "core/model/rows.h"
#include "faro/base/conf.h"
#include "faro/core/context.h"
#include "support/temp_dir.h"

namespace faro::test {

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

#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "faro/base/detail/worker_pool.h"
#include "faro/base/error.h"
#include "faro/io/file_system.h"

namespace faro {

/// Formats lines and appends them to a file, on a thread of its own. It stops at an error.
class LineWriter {
 public:
  using Line = std::function<std::string()>;

  explicit LineWriter(std::unique_ptr<WritableFile> file) : file_(std::move(file)) {}

  /// It does not wait.
  void add(std::vector<Line> lines);
  /// Waits for all that was added, and throws the error if there was one.
  void flush();
  void close();

 private:
  void write(const std::vector<Line>& lines);

  std::unique_ptr<WritableFile> file_;
  std::optional<Error> failure_;
  WorkerPool thread_{1, 8 * kMiB};
};

}  // namespace faro

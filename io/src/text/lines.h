#pragma once

#include <cstdint>
#include <string>

#include "faro/base/byte_source.h"
#include "faro/shuffle/batch.h"
#include "faro/shuffle/task_scope.h"

namespace faro {

/// Which lines of a file a task owns: those that start after `start` and up to `end`, and the first
/// line if `start` is 0.
struct LineRange {
  std::string path;  ///< For messages.
  std::uint64_t start = 0;
  std::uint64_t end = UINT64_MAX;
  bool checked = true;  ///< Whether what is no UTF-8 text is an error.
};

/// Pushes lines as std::string_view. LF, CRLF and CR end a line, and a BOM at the start is dropped.
/// The source begins at `range.start`.
void read_lines(ByteSource& source, const LineRange& range, const TaskScope& scope, Sink& out);

}  // namespace faro

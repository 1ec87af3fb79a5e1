#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "faro/base/buffer.h"
#include "faro/core/compute.h"
#include "faro/core/group.h"

namespace faro::detail {

/// Writes the values of one group to a scratch file, as frames of `packed` records. They are not
/// compressed, so that views can point into the file.
class GroupWriter {
 public:
  GroupWriter(const Compute& compute, const faro_type& value);
  GroupWriter(const GroupWriter&) = delete;
  GroupWriter& operator=(const GroupWriter&) = delete;
  ~GroupWriter();

  void add(const void* value);
  std::size_t count() const { return count_; }
  /// The last call. It is null if there are no values.
  std::shared_ptr<const GroupFile> finish();

 private:
  void write_frame();

  TaskScope scope_;
  Reservation memory_;
  std::string path_;
  Encoder encoder_;
  std::shared_ptr<GroupFile> file_;
  Buffer frame_;
  std::size_t in_frame_ = 0;
  std::size_t count_ = 0;
};

}  // namespace faro::detail

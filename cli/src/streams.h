#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "faro/base/buffer.h"
#include "faro/base/detail/descriptor.h"
#include "paths.h"

/// The two ends of a command that is a filter. The path "-" is stdin or stdout, and
/// any other is resolved.
namespace faro::cli {

class InputStream {
 public:
  InputStream(const Places& paths, const std::string& path);

  /// For messages.
  const std::string& name() const { return name_; }
  /// Appends at most `limit` bytes. Returns false at the end.
  bool read(Buffer& into, std::size_t limit);

 private:
  std::string name_;
  Descriptor file_;
  std::unique_ptr<ReadableFile> remote_;
  std::uint64_t offset_ = 0;  // In that.
};

/// Throws the error for an output that exists and may be replaced only with --force.
[[noreturn]] void refuse_existing_output(const std::string& path);

/// A regular file appears or changes only on `commit`, so it may be the input. Anything else, such
/// as a pipe or a device, is written as it goes. A process has one at a time.
class OutputStream {
 public:
  /// Only with `force` may it replace a file.
  OutputStream(const Places& paths, const std::string& path, std::span<const std::string> inputs,
               bool force);
  OutputStream(const OutputStream&) = delete;
  OutputStream& operator=(const OutputStream&) = delete;
  ~OutputStream();

  void write(ByteView bytes);
  void commit();

 private:
  void open_draft();

  std::string name_;
  std::string target_;  // Empty unless there is a draft that will replace it.
  bool replaces_ = false;
  Descriptor file_;
  std::unique_ptr<WritableFile> remote_;
};

}  // namespace faro::cli

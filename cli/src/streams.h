#pragma once

#include <cstddef>
#include <string>

#include "faro/base/buffer.h"

/// The two ends of a command that is a filter. The path "-" is stdin or stdout.
namespace faro::cli {

class Descriptor {
 public:
  Descriptor() = default;
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  int number = -1;
};

class InputStream {
 public:
  explicit InputStream(const std::string& path);

  /// For messages.
  const std::string& name() const { return name_; }
  /// Appends at most `limit` bytes. Returns false at the end.
  bool read(Buffer& into, std::size_t limit);

 private:
  friend class OutputStream;

  std::string name_;
  Descriptor file_;
};

/// A regular file appears or changes only on `commit`, so it may be the input. Anything else, such
/// as a pipe or a device, is written as it goes. A process has one at a time.
class OutputStream {
 public:
  OutputStream(const std::string& path, const InputStream& input);
  OutputStream(const OutputStream&) = delete;
  OutputStream& operator=(const OutputStream&) = delete;
  ~OutputStream();

  void write(ByteView bytes);
  void commit();

 private:
  void open_draft();

  std::string name_;
  std::string target_;  // Empty unless there is a draft that will replace it.
  bool replaces_input_ = false;
  Descriptor file_;
};

}  // namespace faro::cli

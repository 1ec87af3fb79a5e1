#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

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
  std::string name_;
  Descriptor file_;
};

/// Throws if the file is missing.
void check_exists(const std::string& path);
/// Throws the error for an output that exists and may be replaced only with --force.
[[noreturn]] void refuse_existing_output(const std::string& path);
/// The paths of all that is directly in a folder, sorted.
std::vector<std::string> list_folder(const std::string& folder);

/// A regular file appears or changes only on `commit`, so it may be the input. Anything else, such
/// as a pipe or a device, is written as it goes. A process has one at a time.
class OutputStream {
 public:
  /// Only with `force` may it replace a file.
  OutputStream(const std::string& path, std::span<const std::string> inputs, bool force);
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
};

}  // namespace faro::cli

#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "faro/base/byte_source.h"
#include "faro/base/memory.h"
#include "faro/io/file_system.h"
#include "faro/serde/codec.h"

#pragma GCC visibility push(default)

/// The parts that save_as_object_file writes, for a reader that was not compiled with their type.
/// Errors about a file's frames start with its path.
namespace faro {

struct ObjectHeader {
  std::uint64_t save = 0;  ///< A random number that the parts of one folder share.
  std::uint32_t part = 0;
  std::uint32_t parts = 0;
  std::string type;
  std::string serializer;
  std::string codec;
  std::vector<std::pair<std::string, std::string>> settings;
};

struct ObjectPart {
  std::string path;
  std::uint64_t save = 0;
  std::uint32_t index = 0;
  std::uint32_t count = 0;
};

/// Whether it is a regular file that starts as an object file does.
bool is_object_file(FileSystem& files, const std::string& path);
ObjectHeader read_object_header(FileSystem& files, const std::string& path);
/// Checks every frame, and returns the number of records that were written.
std::uint64_t verify_object_file(FileSystem& files, const std::string& path);
/// The serializer's stream. `codec` is the one that the header names.
std::unique_ptr<ByteSource> open_object_stream(FileSystem& files, const std::string& path,
                                               const Codec& codec, MemoryBudget& budget);
/// Puts a folder's parts in order, and throws unless they are those of one save, each once.
void order_object_parts(const std::string& folder, std::vector<ObjectPart>& parts);

}  // namespace faro

#pragma GCC visibility pop

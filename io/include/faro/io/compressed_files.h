#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "faro/base/byte_source.h"
#include "faro/base/memory.h"
#include "faro/io/file_system.h"

#pragma GCC visibility push(default)

/// The compressed files that Spark writes and reads through Hadoop. They are not among the codec
/// plugins, whose formats are those of Spark's own data. Paths here are for messages.
namespace faro {

/// The most bytes that one read from a source of text appends.
inline constexpr std::size_t kTextStep = 128 * kKiB;

enum class FileFormat : std::uint8_t { plain, gzip, bzip2, deflate, zstd, snappy, lz4 };

/// How saved text is compressed. The part files end in `.gz` or `.bz2`.
enum class Compression : std::uint8_t { none, gzip, bzip2 };

/// By the end of the name, as in Spark.
FileFormat file_format_of(std::string_view path);

/// The raw bytes of all members, streams, frames or Hadoop's blocks of a file. Once it has thrown,
/// it throws the same again.
std::unique_ptr<ByteSource> decompressed(std::unique_ptr<ByteSource> stored, FileFormat format,
                                         const std::string& path, MemoryBudget& memory);

/// The same bytes, which must match `sums`, the content of a `.crc` file of Hadoop's.
std::unique_ptr<ByteSource> verified(std::unique_ptr<ByteSource> stored,
                                     std::unique_ptr<ByteSource> sums, const std::string& path);

/// Whether Hadoop has left a `.crc` file beside it.
bool has_checksum_file(FileSystem& files, const std::string& path);
/// Throws if an empty compressed file has a `.crc` file that says otherwise.
void check_empty_file(FileSystem& files, const std::string& path);

/// Decompresses the bytes of the file at `path`, by its name. If the format needs no checksums of
/// its own, they are verified against the `.crc` file that Hadoop may have left beside it.
std::unique_ptr<ByteSource> decompressed_file(std::unique_ptr<ByteSource> stored, FileSystem& files,
                                              const std::string& path, MemoryBudget& memory);

}  // namespace faro

#pragma GCC visibility pop

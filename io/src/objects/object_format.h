#pragma once

#include <memory>
#include <string_view>

#include "faro/io/object_parts.h"
#include "faro/io/record_frames.h"

namespace faro {

// The start of an object file, as docs/files.md has it. Its records follow in the same frames.

inline constexpr std::string_view kObjectMagic = "\211faroobj";

/// Writes the start, and returns the writer of the frames that follow. The file outlives it.
FrameWriter start_object_file(WritableFile& file, const ObjectHeader& header);

struct ObjectFile {
  ObjectHeader header;
  RecordFrames records;
};

/// `path` is for messages.
ObjectFile open_object_file(FrameReader::ReadAt read, const std::string& path);
ObjectFile open_object_file(FileSystem& files, const std::string& path);

}  // namespace faro

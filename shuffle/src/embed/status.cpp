#include "embed/status.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "embed/arguments.h"
#include "faro/base/buffer.h"
#include "faro/base/checksum.h"
#include "faro/base/error.h"
#include "faro/shuffle/embed.h"

namespace faro::guest {
namespace {

constexpr std::string_view kMagic = "FMAP";
constexpr std::uint16_t kVersion = 1;
constexpr std::size_t kFixedSize = 52;

[[noreturn]] void damaged(std::string_view how) {
  throw Error(ErrorCode::bad_data, fmt::format("a map status {}", how));
}

template <class T>
T take(ByteView& rest) {
  const T number = load_le<T>(rest.data());
  rest = rest.subspan(sizeof number);
  return number;
}

std::string_view take_text(ByteView& rest) {
  const std::size_t size = as_text(rest).find('\0');
  if (size == std::string_view::npos) damaged("lacks a text");
  const std::string_view text = as_text(rest.first(size));
  rest = rest.subspan(size + 1);
  return text;
}

}  // namespace

Bytes Status::encode(std::span<const std::uint64_t> sizes) const {
  const std::size_t width = (std::bit_width(std::ranges::max(sizes)) + 7) / 8;
  Buffer out;
  out.append(as_bytes(kMagic));
  out.append_le(kVersion);
  out.append_le(static_cast<std::uint16_t>(format));
  out.append_le(output.shuffle.value);
  out.append_le(map);
  out.append_le(partitions);
  for (const std::uint64_t number : {output.attempt.value, schema_digest, rows, raw_bytes}) {
    out.append_le(number);
  }
  for (const std::string_view text : {address, codec}) {
    out.append(as_bytes(text));
    out.append_le('\0');
  }
  for (const std::uint64_t size : sizes) {
    store_le(out.room(sizeof size), size);
    out.commit(width);
  }
  out.append_le(crc32c(out.view()));
  return to_bytes(out.view());
}

Status Status::decode(ByteView bytes) {
  if (!as_text(bytes).starts_with(kMagic)) damaged("does not start with its magic bytes");
  if (bytes.size() < kFixedSize + 4) damaged("is cut short");
  const ByteView body = bytes.first(bytes.size() - 4);
  ByteView rest = body.subspan(kMagic.size());
  if (const auto version = take<std::uint16_t>(rest); version != kVersion) {
    damaged(fmt::format("has version {}, and this faro reads {}", version, kVersion));
  }
  if (crc32c(body) != load_le<std::uint32_t>(bytes.last(4).data())) {
    damaged("is damaged or cut short");
  }
  Status status;
  status.format = take<std::uint16_t>(rest);
  status.output.shuffle.value = take<std::uint32_t>(rest);
  status.map = take<std::uint32_t>(rest);
  status.partitions = take<std::uint32_t>(rest);
  for (std::uint64_t* number :
       {&status.output.attempt.value, &status.schema_digest, &status.rows, &status.raw_bytes}) {
    *number = take<std::uint64_t>(rest);
  }
  status.address = take_text(rest);
  status.codec = take_text(rest);
  status.size_table = rest;
  if (status.partitions == 0 || status.partitions > kMaxShufflePartitions ||
      rest.size() % status.partitions != 0 ||
      rest.size() / status.partitions > sizeof(std::uint64_t)) {
    damaged("has a damaged table of sizes");
  }
  return status;
}

void Status::check_range(std::uint32_t first, std::uint32_t count) const {
  const std::uint64_t end = std::uint64_t{first} + count;
  if (end <= partitions) return;
  wrong_call(fmt::format("map {} has {} partitions, so there is no partition {}", map, partitions,
                         end - 1));
}

std::uint64_t Status::stored_bytes(std::uint32_t partition) const {
  const std::size_t width = size_table.size() / partitions;
  std::uint64_t size = 0;
  std::memcpy(&size, size_table.data() + partition * width, width);
  return size;
}

std::string_view format_name(std::int32_t format) {
  switch (format) {
    case FARO_FORMAT_ROWS: return "FARO_FORMAT_ROWS";
    case FARO_FORMAT_BYTES: return "FARO_FORMAT_BYTES";
    case FARO_FORMAT_ARROW: return "FARO_FORMAT_ARROW";
    default: wrong_call(fmt::format("{} is no FARO_FORMAT", format));
  }
}

}  // namespace faro::guest

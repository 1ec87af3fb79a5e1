#include "inspect/object_report.h"

#include <fmt/core.h>

#include "faro/base/text.h"
#include "inspect/report.h"
#include "table.h"

namespace faro::cli {
namespace {

using Count = std::optional<std::uint64_t>;

Count total_of(const Save& save, Count PartFinding::* member) {
  if (save.unopened > 0) return std::nullopt;
  std::uint64_t total = 0;
  for (const PartFinding& part : save.findings) {
    if (!(part.*member)) return std::nullopt;
    total += *(part.*member);
  }
  return total;
}

std::string count_text(const Count& count) { return count ? std::to_string(*count) : kUnknown; }

}  // namespace

void print_save(const Save& save, bool verbose) {
  std::uint64_t stored = 0;
  std::size_t damaged = save.unopened;
  std::vector<Row> parts{{}, {"", "PART", "STORED", "RAW", "RECORDS"}};
  for (const PartFinding& part : save.findings) {
    stored += part.stored_bytes;
    if (!part.intact) ++damaged;
    parts.push_back({"", std::to_string(part.index), std::to_string(part.stored_bytes),
                     count_text(part.raw_bytes), count_text(part.records)});
  }
  const Count raw = total_of(save, &PartFinding::raw_bytes);
  std::vector<Row> rows{
      {"", "serializer", quote_if_needed(save.header.serializer)},
      {"", "codec", quote_if_needed(save.header.codec)},
      {"", "type", quote_if_needed(save.header.type)},
      {"", "parts", fmt::format("{} of {}", save.parts.size(), save.header.parts)},
      {"", "records", count_text(total_of(save, &PartFinding::records))},
      {"", "stored", bytes_text(stored)},
      {"", "raw", raw ? bytes_text(*raw) : kUnknown},
      {"", "checksums",
       damaged == 0 ? "CRC32C: verified"
                    : fmt::format("CRC32C: FAILED for {} of the files", damaged)}};
  if (!save.obstacle.empty()) rows.push_back({"", "not decoded", save.obstacle});
  fmt::print("objects in {}\n", quote_if_needed(save.name));
  print_table(rows);
  if (verbose || save.findings.size() <= kFewRows) {
    print_table(parts);
  } else {
    fmt::print("  --verbose lists the parts.\n");
  }
}

}  // namespace faro::cli

#include "compare/sample.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <numbers>
#include <numeric>

#include "compare/shuffle_sample.h"
#include "compare/timing.h"
#include "faro/base/error.h"
#include "faro/base/text.h"
#include "faro/io/stores.h"
#include "inspect/locate.h"
#include "paths.h"

namespace faro::cli::compare {
namespace {

// A longer block is cut, since a slow codec can be stopped only between stretches.
constexpr std::size_t kLongestBlock = 2 * kMiB;

// Fractions of which any first few are spread evenly between 0 and 1.
double scattered(std::size_t index) {
  return std::fmod(static_cast<double>(index + 1) * std::numbers::phi, 1);
}

void scatter(std::vector<Stretch>& stretches) {
  std::vector<std::size_t> order(stretches.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, scattered);
  std::vector<Stretch> moved(stretches.size());
  for (std::size_t i = 0; i < order.size(); ++i) moved[order[i]] = std::move(stretches[i]);
  stretches = std::move(moved);
}

Sample sample_file(FileSystem& files, const std::string& path, std::size_t budget) {
  const std::unique_ptr<ReadableFile> file = files.open(path);
  const std::uint64_t size = file->status().size;
  Sample sample{.stored_bytes = size, .whole = size <= budget};
  Bytes start(64);
  sample.file_start = as_text(ByteView(start).first(file->read_at(0, start)));
  const std::size_t count = sample.whole ? 1 : budget / kWindow;
  Bytes raw(sample.whole ? sample.stored_bytes : kWindow);
  Progress progress("reading the input");
  // The gaps between the windows are what is shared out, so that no two windows overlap.
  const auto place = [&](std::size_t i) {
    return place_in(size - count * raw.size(), i, count) + i * raw.size();
  };
  for (std::size_t i = 0; i < count; ++i) will_read(*file, {place(i), place(i) + raw.size()});
  for (std::size_t i = 0; i < count; ++i) {
    if (file->read_at(place(i), raw) < raw.size())
      throw Error(ErrorCode::io, quote_if_needed(path) + " has become shorter while it was read");
    sample.add_block(raw, false, sample.stretches.size());
    progress.show(i + 1, count);
  }
  for (Stretch& stretch : sample.stretches) {
    stretch.weight =
        static_cast<double>(sample.stored_bytes) / static_cast<double>(count * raw.size());
  }
  return sample;
}

bool is_plain_file(const Places& files, const std::string& path) {
  namespace fs = std::filesystem;
  if (files.is_remote(path)) {
    files.check_exists(path);
    return files.is_file(path) && !is_shuffle_file(path);
  }
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (error) {
    throw Error(ErrorCode::io,
                fmt::format("cannot read {}: {}", quote_if_needed(path), error.message()));
  }
  if (fs::is_directory(status)) return false;
  if (fs::is_regular_file(status)) return !is_shuffle_file(path);
  throw Error(ErrorCode::unsupported,
              fmt::format("{} is a pipe or a device, which cannot be sampled; copy it to a file",
                          quote_if_needed(path)));
}

}  // namespace

void Sample::add_block(ByteView raw, bool in_pieces, std::size_t closed) {
  while (!raw.empty()) {
    if (stretches.size() == closed || stretches.back().raw.size() >= kWindow ||
        stretches.back().in_pieces != in_pieces) {
      stretches.push_back({.in_pieces = in_pieces});
    }
    const ByteView part = raw.first(std::min(raw.size(), kLongestBlock));
    stretches.back().raw.append(part);
    stretches.back().block_sizes.push_back(part.size());
    raw = raw.subspan(part.size());
  }
}

std::uint64_t Sample::size() const {
  std::uint64_t size = 0;
  for (const Stretch& stretch : stretches) size += stretch.raw.size();
  return size;
}

double Sample::raw_bytes() const {
  double bytes = 0;
  for (const Stretch& each : stretches) bytes += each.weight * static_cast<double>(each.raw.size());
  return bytes;
}

std::uint64_t place_in(std::uint64_t total, std::size_t index, std::size_t count) {
  const double share = (static_cast<double>(index) + scattered(index)) / static_cast<double>(count);
  return static_cast<std::uint64_t>(share * static_cast<double>(total));
}

Sample take_sample(const Call& call, const std::vector<std::string>& paths, std::size_t budget) {
  Places files(call.conf);
  const std::vector<std::string> named = files.resolve(paths);
  const auto is_plain = [&](const std::string& path) { return is_plain_file(files, path); };
  const bool plain = std::ranges::count_if(named, is_plain) > 0;
  if (plain && paths.size() > 1) {
    throw Error(ErrorCode::invalid_argument,
                "give one plain file, or any number of shuffle files and scratch folders");
  }
  Sample sample = plain ? sample_file(files.of(named.front()), named.front(), budget)
                        : sample_shuffles(call, files.local_shuffles(named), budget);
  if (sample.stretches.empty()) {
    throw Error(ErrorCode::failed,
                fmt::format("{}{} is empty, so there is nothing to measure",
                            plain ? "" : "each shuffle in ", quote_if_needed(join(paths))));
  }
  scatter(sample.stretches);
  return sample;
}

}  // namespace faro::cli::compare

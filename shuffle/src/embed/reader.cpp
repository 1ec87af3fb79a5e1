#include "embed/reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "embed/arguments.h"
#include "embed/arrow_decoder.h"
#include "faro/base/text.h"

namespace faro::guest {
namespace {

// What is handed out at a time, unless one row is larger.
constexpr std::size_t kChunkBytes = 256 * kKiB;
constexpr std::size_t kChunkRows = 16384;
constexpr std::size_t kArrayBytes = kMiB;
constexpr std::size_t kArrayRows = 65536;

// The statuses of the maps that are to be read, in their order.
std::vector<Status> choose_statuses(const faro_reader_options& options) {
  if (options.map_count == 0 && options.map_status_count > 0) {
    wrong_call("map_count is 0, although there are map statuses");
  }
  std::vector<Status> chosen;
  for (const faro_span& bytes :
       given(options.map_statuses, options.map_status_count, "map_statuses")) {
    const Status status = Status::decode(given_bytes(bytes.data, bytes.size, "a map status"));
    if (status.output.shuffle.value != options.shuffle) {
      wrong_call(fmt::format("the status of map {} is of shuffle {}, not {}", status.map,
                             status.output.shuffle.value, options.shuffle));
    }
    if (status.map >= options.first_map && status.map - options.first_map < options.map_count) {
      chosen.push_back(status);
    }
  }
  std::ranges::sort(chosen, {}, &Status::map);
  if (const auto twice = std::ranges::adjacent_find(chosen, {}, &Status::map);
      twice != chosen.end()) {
    wrong_call(fmt::format("map {} has two statuses; pass only that of one attempt", twice->map));
  }
  for (std::size_t i = 0; i < options.map_count; ++i) {
    if (i == chosen.size() || chosen[i].map != options.first_map + i) {
      wrong_call(fmt::format("map {} has no status", options.first_map + i));
    }
  }
  return chosen;
}

}  // namespace

Reader::Reader(const std::shared_ptr<Instance>& instance, const faro_reader_options& options)
    : Task(instance, options.memory),
      format_(options.format),
      type_(arrow_type_for(options.format, options.schema)),
      first_map_(options.first_map),
      first_partition_(options.first_partition),
      partition_count_(options.partition_count),
      maps_{.shuffle = ShuffleId(options.shuffle)},
      sizes_(account()),
      frame_(account()) {
  if (options.partition_count == 0) wrong_call("partition_count is 0");
  plan(options);
}

void Reader::plan(const faro_reader_options& options) {
  const std::vector<Status> statuses = choose_statuses(options);
  std::map<std::string_view, std::uint32_t> peers;
  for (const Status& status : statuses) {
    status.check_range(first_partition_, partition_count_);
    try {
      check_fits(status, options);
      if (status.partitions != statuses[0].partitions) {
        wrong_call(fmt::format("it has {} partitions, and map {} has {}", status.partitions,
                               first_map_, statuses[0].partitions));
      }
    } catch (const Error& error) {
      throw error.within(fmt::format("cannot read map {}", status.map));
    }
    const auto [peer, added] = peers.try_emplace(status.address, maps_.peers.size());
    if (added) {
      const bool own = status.address == instance().address();
      maps_.peers.emplace_back(own ? manager().address() : status.address);
    }
    maps_.blocks.push_back({status.output.attempt, status.map, peer->second, 0});
  }
  if (statuses.empty()) partition_count_ = 0;
  std::uint8_t* size = sizes_.extend(partition_count_ * statuses.size());
  for (std::uint32_t i = 0; i < partition_count_; ++i) {
    for (const Status& status : statuses) {
      *size++ = pack_size(status.stored_bytes(first_partition_ + i));
    }
  }
}

void Reader::check_fits(const Status& status, const faro_reader_options& options) const {
  if (status.format != options.format) {
    wrong_call(fmt::format("it is in {}, not {}", format_name(status.format),
                           format_name(options.format)));
  }
  if (type_ && status.schema_digest != type_->digest()) {
    wrong_call("it was written with other Arrow types or field names than " + type_->text());
  }
  if (status.codec != manager().codec().name()) {
    wrong_call(fmt::format("its codec is {}, and this instance's is {}",
                           quote_if_needed(status.codec), manager().codec().name()));
  }
  instance().check_reach(status.address);
}

// Runs `step` if there is anything left to read.
void Reader::read(bool is_arrow, const std::function<void()>& step) {
  in_turn([&] {
    if (is_arrow != type_.has_value()) {
      wrong_call(fmt::format("{} is read with faro_reader_next{}", format_name(format_),
                             type_ ? "_arrow" : ""));
    }
    try {
      if (find_bytes()) step();
    } catch (const LostMapOutput& lost) {
      const Address& peer = maps_.peers[maps_.blocks.at(lost.map() - first_map_).peer];
      lost_ = {sizeof lost_, maps_.shuffle.value, lost.map(),
               (peer == manager().address() ? instance().address() : peer).c_str()};
      lost_map_ = &lost_;
      throw;
    }
  });
}

bool Reader::find_bytes() {
  while (!input_ || !input_->find_bytes()) {
    input_.reset();
    if (started_ == partition_count_) {
      abandon();
      return false;
    }
    maps_.partition = first_partition_ + started_;
    const std::uint8_t* size = sizes_.data() + started_++ * maps_.blocks.size();
    BlockList list{.shuffle = maps_.shuffle, .partition = maps_.partition, .peers = maps_.peers};
    for (BlockList::Block block : maps_.blocks) {
      block.size = *size++;
      if (block.size > 0) list.blocks.push_back(block);
    }
    if (!list.blocks.empty()) input_.emplace(manager(), std::move(list), scope());
  }
  return true;
}

std::unique_ptr<OwnedChunk> Reader::next() {
  std::unique_ptr<OwnedChunk> result;
  read(false, [&] {
    auto chunk = std::make_unique<OwnedChunk>(account());
    if (format_ == FARO_FORMAT_ROWS) {
      fill_with_rows(*chunk);
    } else {
      const std::size_t size = std::min<std::uint64_t>(input_->bytes(), kChunkBytes);
      input_->read(chunk->bytes.extend(size), size);
    }
    chunk->data = chunk->bytes.data();
    chunk->size = chunk->bytes.size();
    chunk->partition = maps_.partition;
    chunk->map = input_->map();
    result = std::move(chunk);
  });
  return result;
}

void Reader::fill_with_rows(OwnedChunk& chunk) {
  BlockInput& input = *input_;
  const BlockInput::Frame first = *input.frame();
  const std::size_t usual = std::min<std::uint64_t>(input.bytes(), kChunkBytes);
  const std::size_t capacity = first.alone ? first.size : std::max(first.size, usual);
  const std::size_t most =
      first.alone ? 1 : std::clamp<std::uint64_t>(input.records(), 1, kChunkRows);
  std::uint8_t* const data = chunk.bytes.extend(capacity);
  auto* const ends = chunk.row_ends.extend<std::size_t>(most);
  std::size_t size = 0;
  std::size_t count = 0;
  while (count < most) {
    const std::optional<BlockInput::Frame> frame = input.frame();
    if (!frame || frame->size > capacity - size || (frame->alone && count > 0)) break;
    input.take_frame(data + size);
    size += frame->size;
    ends[count++] = size;
  }
  chunk.bytes.truncate(size);
  chunk.ends = ends;
  chunk.count = count;
}

std::uint32_t Reader::next_arrow(ArrowArray& array) {
  std::uint32_t partition = 0;
  read(true, [&] {
    ArrowDecoder decoder(*type_, account());
    std::size_t bytes = 0;
    while (decoder.rows() < kArrayRows && input_->find_bytes()) {
      const std::size_t size = input_->frame()->size;
      if (bytes > 0 && bytes + size > kArrayBytes) break;
      bytes += size;
      input_->take_frame(frame_.extend(size));
      decoder.append(frame_.view());
      frame_.reset(kArrayBytes);
    }
    decoder.finish(array);
    partition = maps_.partition;
  });
  return partition;
}

void Reader::abandon() noexcept {
  input_.reset();
  frame_.reset(0);
  sizes_.reset(0);
}

}  // namespace faro::guest

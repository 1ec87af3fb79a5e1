#include "inspect/examination.h"

#include <fmt/core.h>

#include "faro/base/text.h"
#include "inspect/recognise.h"

namespace faro::cli {
namespace {

Opener opener_of(const Block& block) {
  return [&block] { return block.open(); };
}

}  // namespace

Examination::Examination(const Call& call, const MapOutput& output)
    : call_(call), output_(output), findings_(output.blocks().size()) {
  const std::vector<Block>& blocks = output.blocks();
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    try {
      output.verify(blocks[i]);
    } catch (const Error& error) {
      findings_[i].intact = false;
      faults_.emplace_back(error.what());
    }
  }
  for (std::size_t i = 0; i < blocks.size() && all_decode_; ++i) {
    if (findings_[i].intact) examine(i);
  }
  if (all_decode_ && obstacle_.empty() && format_ && assumes_kryo_settings(*format_))
    confirm_records();
}

void Examination::examine(std::size_t index) {
  const Block& block = output_.blocks()[index];
  try {
    if (!format_) find_format();
    findings_[index].counts = decode(block);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::invalid_argument) throw;
    all_decode_ = false;
    // Without the writer's plugins, a sidecar still proves the blocks whole and has their sizes.
    if (!format_ && output_.sidecar() && is_faros_limit(error)) {
      obstacle_ = describe(error, block);
    } else {
      faults_.push_back(describe(error, block));
    }
  }
}

void Examination::find_format() {
  std::vector<Block> samples =
      samples_of(output_, [&](std::size_t i) { return findings_[i].intact; });
  if (!output_.sidecar()) {
    format_ = format_of_spark_blocks(call_, samples);
    return;
  }
  if (!call_.has("--records")) samples.clear();
  format_ = format_of_sidecar(call_, *output_.sidecar(), samples);
}

Counts Examination::decode(const Block& block) {
  Counts counts;
  if (obstacle_.empty() && !format_->obstacle.empty())
    obstacle_ = quote_if_needed(block.path) + ": " + format_->obstacle;
  try {
    if (obstacle_.empty()) counts = format_->read(block.open());
  } catch (const Error& error) {
    if (!is_obstacle(error, block)) throw;
    obstacle_ = describe(error, block);
  }
  // The codec still finds damage in what the serializer cannot read.
  if (!obstacle_.empty()) counts = {format_->raw_bytes(block.open())};
  if (!output_.sidecar()) return counts;
  const BlockEntry& entry = output_.sidecar()->blocks[block.partition];
  // Without a type, records are not compared: the embedding engine decides what a record is.
  const bool typed = obstacle_.empty() && output_.sidecar()->description.contains("type");
  if (counts.raw_bytes != entry.raw_bytes || (typed && counts.records != entry.records)) {
    throw Error(ErrorCode::bad_data,
                fmt::format("it holds {} records in {} raw bytes, and the sidecar says {} in {}",
                            counts.records, counts.raw_bytes, entry.records, entry.raw_bytes));
  }
  return counts;
}

bool Examination::is_obstacle(const Error& error, const Block& block) const {
  if (is_faros_limit(error)) return true;
  // Only a checksum tells bytes that were written with other settings from damaged ones.
  return error.code() == ErrorCode::bad_data && assumes_kryo_settings(*format_) &&
         !output_.checksum_names().empty() &&
         fits_other_kryo_settings(call_, format_->reading_of({opener_of(block)}, false));
}

std::string Examination::describe(const Error& error, const Block& block) const {
  const bool advises = format_ && obstacle_.empty() && assumes_kryo_settings(*format_);
  return fmt::format(
      "{}: {}{}", block.place(), error.what(),
      advises ? kryo_advice(call_, error, format_->reading_of({opener_of(block)}, false)) : "");
}

void Examination::confirm_records() {
  const bool values = call_.has("--records");
  if (!values && !lacks_kryo_settings(call_)) return;
  const std::vector<Block>& blocks = output_.blocks();
  std::vector<Opener> streams;
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    if (findings_[i].intact) streams.push_back(opener_of(blocks[i]));
  }
  try {
    assumes_defaults_ = confirm_kryo_reading(call_, format_->reading_of(streams, values));
  } catch (const Error& error) {
    const std::string text = quote_if_needed(blocks.front().path) + ": " + error.what();
    if (is_faros_limit(error)) {
      obstacle_ = text;
    } else {
      all_decode_ = false;
      faults_.push_back(text);
    }
  }
}

void Examination::add_to(ShuffleReport& report) const {
  report.add_output(output_);
  if (format_) report.add_format(*format_);
  if (!obstacle_.empty()) report.add_obstacle(obstacle_, output_.sidecar().has_value());
  for (std::size_t i = 0; i < findings_.size(); ++i) {
    const Block& block = output_.blocks()[i];
    std::optional<Counts> counts = findings_[i].counts;
    if (output_.sidecar()) {
      const BlockEntry& entry = output_.sidecar()->blocks[block.partition];
      counts = Counts{entry.raw_bytes, entry.records};
    }
    report.add_block(block, findings_[i].intact, counts);
  }
}

void Examination::print_records() const {
  if (!obstacle_.empty()) return;
  for (std::size_t i = 0; all_decode_ && i < findings_.size() && findings_[i].intact; ++i) {
    const Block& block = output_.blocks()[i];
    try {
      format_->read(block.open(),
                    line_printer(fmt::format(R"({{"partition":{},)", block.partition)));
    } catch (const Error& error) {
      throw error.code() == ErrorCode::bad_data ? error.within(block.place()) : error;
    }
  }
}

}  // namespace faro::cli

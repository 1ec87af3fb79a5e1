#include "inspect/examination.h"

#include <fmt/core.h>

#include "inspect/recognise.h"

namespace faro::cli {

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
    if (!findings_[i].intact) continue;
    try {
      if (!format_) find_format();
      findings_[i].counts = decode(blocks[i]);
    } catch (const Error& error) {
      if (error.code() == ErrorCode::invalid_argument) throw;
      all_decode_ = false;
      faults_.push_back(fmt::format("{}: {}{}", blocks[i].place(), error.what(),
                                    format_ ? kryo_advice(call, *format_, blocks[i].open()) : ""));
    }
  }
}

void Examination::find_format() {
  std::vector<Extent> samples =
      samples_of(output_, [&](std::size_t i) { return findings_[i].intact; });
  if (!output_.sidecar()) {
    format_ = format_of_spark_blocks(call_, samples);
    return;
  }
  if (!call_.has("--records")) samples.clear();
  format_ = format_of_sidecar(call_, *output_.sidecar(), samples);
}

Counts Examination::decode(const Block& block) const {
  const Counts counts = format_->count(block.open());
  if (!output_.sidecar()) return counts;
  const BlockEntry& entry = output_.sidecar()->blocks[block.partition];
  // Without a type, what counts as a record is the engine's affair.
  const bool typed = output_.sidecar()->description.contains("type");
  if (counts.raw_bytes != entry.raw_bytes || (typed && counts.records != entry.records)) {
    throw Error(ErrorCode::bad_data,
                fmt::format("it holds {} records in {} raw bytes, and the sidecar says {} in {}",
                            counts.records, counts.raw_bytes, entry.records, entry.raw_bytes));
  }
  return counts;
}

void Examination::add_to(ShuffleReport& report) const {
  report.add_output(output_);
  if (format_) report.add_format(*format_);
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
  for (std::size_t i = 0; all_decode_ && i < findings_.size() && findings_[i].intact; ++i) {
    const Block& block = output_.blocks()[i];
    try {
      format_->print(block.open(), fmt::format(R"({{"partition":{},)", block.partition));
    } catch (const Error& error) {
      throw error.code() == ErrorCode::bad_data ? error.within(block.place()) : error;
    }
  }
}

}  // namespace faro::cli

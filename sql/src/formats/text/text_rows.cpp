#include "formats/text/text_rows.h"

#include <fmt/core.h>

#include "faro/base/text.h"

namespace faro::sql {

TextRows::TextRows(const SplitRequest& request, const FormatContext& context)
    : text_{request.file, request.options, context}, mode_(mode_of(request.options)) {
  const auto corrupt_name = TextOptions(request.options).text(kFoundCorruptColumn);
  std::vector<ColumnFiller*> by_column(request.schema.size());
  fillers_.reserve(request.schema.size());
  const auto add = [&](std::size_t column, std::vector<LogicalType>& types) {
    by_column[column] = &fillers_.emplace_back(request.schema[column]);
    types.push_back(request.columns.types[column]);
  };
  for (const std::size_t column : request.wanted) {
    add(column, wanted_types_);
    if (request.schema[column].name == corrupt_name) corrupt_ = by_column[column];
  }
  // Which rows count as malformed must not depend on the columns that a query uses.
  const bool checks_all =
      mode_ == ReadMode::drop_malformed || (mode_ == ReadMode::permissive && corrupt_ != nullptr);
  for (std::size_t column = 0; column < request.schema.size(); ++column) {
    if (request.schema[column].name == corrupt_name) continue;
    if (checks_all && by_column[column] == nullptr) add(column, other_types_);
    fields_.push_back(&request.schema[column]);
    by_field_.push_back(by_column[column]);
  }
}

void TextRows::fail(std::uint64_t offset, const std::string& fault) {
  window().fail(offset, fault + " (the option mode can keep or drop such rows)");
}

// Finding the line would mean reading the file from its start.
void TextRows::note_fault(std::uint64_t offset, const std::string& fault) {
  first_fault_ = fmt::format("at byte {}{}", offset, fault);
}

std::size_t TextRows::fill_chunk() {
  constexpr std::size_t kTextPerChunk = 4 * kMiB;
  std::size_t rows = 0;
  for (std::size_t bytes = 0; rows < kChunkRows && bytes < kTextPerChunk;) {
    malformed_ = false;
    const auto record = read_row(rows);
    ended_ = !record;
    if (ended_) break;
    bytes += record->size();
    faults_ += malformed_ ? 1 : 0;
    if (malformed_ && mode_ == ReadMode::drop_malformed) continue;
    if (corrupt_ != nullptr)
      malformed_ ? corrupt_->set_text(rows, *record) : corrupt_->set_null(rows);
    ++rows;
  }
  return rows;
}

const Chunk* TextRows::next() {
  while (!ended_) {
    const Chunk& chunk = chunk_.emplace(wanted_types_);
    std::optional<Chunk> others;
    if (!other_types_.empty()) others.emplace(other_types_);
    const std::size_t wanted = wanted_types_.size();
    for (std::size_t i = 0; i < fillers_.size(); ++i)
      fillers_[i].start(i < wanted ? chunk.vector(i) : others->vector(i - wanted));
    const std::size_t rows = fill_chunk();
    for (ColumnFiller& filler : fillers_) filler.finish();
    chunk.set_size(rows);
    if (ended_) window().check_unchanged();
    if (ended_ && faults_ > 0) {
      warn(text_.context,
           fmt::format("{}: {} {} malformed row{}, the first {}", quote_if_needed(text_.file.path),
                       mode_ == ReadMode::permissive ? "put nulls in" : "dropped", faults_,
                       faults_ == 1 ? "" : "s", first_fault_));
    }
    if (rows > 0) return &chunk;
  }
  return nullptr;
}

}  // namespace faro::sql

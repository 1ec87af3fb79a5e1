#pragma once

#include "formats/text/column_filler.h"
#include "formats/text/text_options.h"
#include "formats/text/text_window.h"

namespace faro::sql {

/// Makes chunks of a split's records, and treats the malformed ones as the mode says.
class TextRows : public ChunkSource {
 public:
  const Chunk* next() final;

 protected:
  TextRows(const SplitRequest& request, const FormatContext& context);

  /// Sets each filler's row, and returns the record's text, or nothing at the split's end.
  virtual std::optional<std::string_view> read_row(std::size_t row) = 0;
  virtual TextWindow& window() = 0;

  /// Calls the record malformed. `describe` gives what follows its place, and is seldom called.
  template <class Describe>
  void reject(std::uint64_t offset, const Describe& describe) {
    malformed_ = true;
    if (mode_ == ReadMode::fail_fast) fail(offset, describe());
    if (first_fault_.empty()) note_fault(offset, describe());
  }

  const TextFile& text() const { return text_; }
  /// The schema without the column for malformed records.
  const std::vector<const Field*>& fields() const { return fields_; }
  /// One for each of those, which is null if the field is not needed.
  const std::vector<ColumnFiller*>& fillers() const { return by_field_; }

 private:
  [[noreturn]] void fail(std::uint64_t offset, const std::string& fault);
  void note_fault(std::uint64_t offset, const std::string& fault);
  std::size_t fill_chunk();

  TextFile text_;
  ReadMode mode_;
  std::vector<LogicalType> wanted_types_;
  std::vector<LogicalType> other_types_;  // Of columns that are only checked.
  std::vector<ColumnFiller> fillers_;     // For those two in turn.
  std::vector<const Field*> fields_;
  std::vector<ColumnFiller*> by_field_;
  ColumnFiller* corrupt_ = nullptr;
  std::optional<Chunk> chunk_;
  bool malformed_ = false;
  bool ended_ = false;
  std::uint64_t faults_ = 0;
  std::string first_fault_;
};

}  // namespace faro::sql

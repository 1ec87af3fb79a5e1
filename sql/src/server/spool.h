#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <span>

#include "faro/base/detail/unnamed_file.h"
#include "faro/sql/detail/server.h"
#include "shell/cell_text.h"

namespace faro::sql {

/// The scratch file that one session's results share.
struct SpoolSpace {
  explicit SpoolSpace(const Conf& conf, const std::string& folder);

  UnnamedFile file;
  std::uint64_t limit;
  std::atomic<std::uint64_t> used = 0;
};

/// A whole result, which waits on disk for its client. So a query ends and frees its task, its
/// memory and its session, however slowly the rows are fetched.
class Spool {
 public:
  /// A number is given as its digits, and a boolean as 0 or 1.
  using TextRow = std::vector<std::optional<std::string>>;

  Spool(std::shared_ptr<SpoolSpace> space, Schema schema);
  Spool(const Spool&) = delete;
  Spool& operator=(const Spool&) = delete;
  ~Spool();

  const Schema& schema() const { return schema_; }

  void add(std::span<const ColumnView> columns, std::size_t rows, Speller& speller);
  void add(const TextRow& row);
  /// Comes after the last `add`, and before the first `read`.
  void finish();

  void read(std::uint64_t first_row, std::size_t most_rows, detail::ResultPage& page);

 private:
  /// Whole rows. Each value is a byte that says whether it is null, and then as a page has it.
  struct Block {
    std::uint64_t first_row = 0;
    std::unique_ptr<UnnamedFile::Item> stored;
  };

  void add_value(const ColumnView& column, std::size_t row, Speller& speller);
  void end_row();
  void store_block();
  void seek(std::uint64_t row);
  void read_row(detail::ResultPage* page);

  std::shared_ptr<SpoolSpace> space_;
  Schema schema_;
  std::vector<std::size_t> widths_;  // 0 for a text.
  std::uint64_t rows_ = 0;
  std::uint64_t bytes_ = 0;
  std::vector<Block> blocks_;  // None if the result is small, and all in `open_`.
  Buffer open_;
  std::uint64_t first_open_row_ = 0;
  // The block that is being read, what is left of it, and the row that starts that.
  Bytes loaded_;
  ByteView unread_;
  std::uint64_t next_row_ = 0;
};

}  // namespace faro::sql

#include "server/spool.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstring>

#include "faro/base/text.h"
#include "faro/core/detail/sql_server_settings.h"

namespace faro::sql {
namespace {

constexpr std::size_t kBlockBytes = 64 * kKiB;
constexpr std::size_t kPageBytes = 4 * kMiB;
constexpr std::size_t kSizeBytes = sizeof(std::uint32_t);

std::size_t width_of(const DataType& type) {
  using enum DataType::Kind;
  switch (type.kind) {
    case boolean:
    case int8: return 1;
    case int16: return 2;
    case int32: return 4;
    case int64:
    case float32:
    case float64: return 8;
    default: return 0;
  }
}

void put_big_endian(Buffer& out, std::int64_t number, std::size_t width) {
  const auto bits = static_cast<std::uint64_t>(number);
  store_be(out.room(sizeof bits), bits << (64 - 8 * width));
  out.commit(width);
}

// As in Spark, the float 0.1 is sent as the double 0.1, and not as 0.10000000149.
double with_same_digits(float number) {
  std::array<char, 32> digits{};
  double wide = number;
  std::from_chars(digits.begin(), std::to_chars(digits.begin(), digits.end(), number).ptr, wide);
  return wide;
}

std::int64_t bits_at(const ColumnView& column, std::size_t row) {
  using enum DataType::Kind;
  switch (column.field->type.kind) {
    case boolean: return column.at<bool>(row) ? 1 : 0;
    case int8: return column.at<std::int8_t>(row);
    case int16: return column.at<std::int16_t>(row);
    case int32: return column.at<std::int32_t>(row);
    case float32: return std::bit_cast<std::int64_t>(with_same_digits(column.at<float>(row)));
    case float64: return std::bit_cast<std::int64_t>(column.at<double>(row));
    default: return column.at<std::int64_t>(row);
  }
}

}  // namespace

SpoolSpace::SpoolSpace(const Conf& conf, const std::string& folder)
    : file([folder] { return std::vector{folder}; }),
      limit(static_cast<std::uint64_t>(conf.number(kServerResultSize))) {}

Spool::Spool(std::shared_ptr<SpoolSpace> space, Schema schema)
    : space_(std::move(space)), schema_(std::move(schema)) {
  for (const Field& field : schema_) widths_.push_back(width_of(field.type));
}

Spool::~Spool() { space_->used -= bytes_; }

void Spool::add(std::span<const ColumnView> columns, std::size_t rows, Speller& speller) {
  for (std::size_t row = 0; row < rows; ++row) {
    for (const ColumnView& column : columns) add_value(column, row, speller);
    end_row();
  }
}

void Spool::add_value(const ColumnView& column, std::size_t row, Speller& speller) {
  const bool is_null = column.is_null(row);
  open_.append_le(is_null);
  if (const std::size_t width = width_of(column.field->type); width > 0)
    return put_big_endian(open_, is_null ? 0 : bits_at(column, row), width);
  put_big_endian(open_, 0, kSizeBytes);
  const std::size_t start = open_.size();
  if (!is_null) speller.append(open_, column, row);
  store_be(open_.data() + start - kSizeBytes, static_cast<std::uint32_t>(open_.size() - start));
}

void Spool::add(const TextRow& row) {
  for (std::size_t i = 0; i < widths_.size(); ++i) {
    const bool is_null = i >= row.size() || !row[i];
    const std::string text = is_null ? "" : *row[i];
    open_.append_le(is_null);
    if (widths_[i] > 0) {
      put_big_endian(open_, is_null ? 0 : std::stoll(text), widths_[i]);
    } else {
      put_big_endian(open_, std::ssize(text), kSizeBytes);
      open_.append(as_bytes(text));
    }
  }
  end_row();
}

void Spool::end_row() {
  ++rows_;
  if (open_.size() >= kBlockBytes) store_block();
}

void Spool::store_block() {
  // An answer's size is a signed number of 32 bits.
  if (open_.size() > 1024 * kMiB)
    throw Error(ErrorCode::unsupported, "a row of the result has more than 1 GiB");
  bytes_ += open_.size();
  if (space_->used.fetch_add(open_.size()) + open_.size() > space_->limit) {
    throw Error(ErrorCode::out_of_memory,
                fmt::format("the session's open results take more than {}; add a LIMIT, close "
                            "other statements, or raise {}",
                            format_size(space_->limit), kServerResultSize.key));
  }
  auto stored = space_->file.put(open_.view());
  if (!stored) throw Error(ErrorCode::io, "cannot write the result to spark.local.dir");
  blocks_.push_back({std::exchange(first_open_row_, rows_), std::move(stored)});
  open_.clear();
}

void Spool::finish() {
  if (blocks_.empty()) return;
  if (!open_.empty()) store_block();
  open_ = {};
}

void Spool::seek(std::uint64_t row) {
  if (row == next_row_ && !unread_.empty()) return;
  unread_ = {};
  if (blocks_.empty()) {
    unread_ = open_.view();
    next_row_ = 0;
  } else {
    const Block& block = *std::prev(std::ranges::upper_bound(blocks_, row, {}, &Block::first_row));
    loaded_ = block.stored->whole();
    unread_ = loaded_;
    next_row_ = block.first_row;
  }
  while (next_row_ < row) read_row(nullptr);
}

// Without a page, it skips the row.
void Spool::read_row(detail::ResultPage* page) {
  for (std::size_t i = 0; i < widths_.size(); ++i) {
    const std::size_t size =
        widths_[i] > 0 ? widths_[i] : kSizeBytes + load_be<std::uint32_t>(&unread_[1]);
    if (page != nullptr) {
      auto& [values, nulls] = page->columns[i];
      if (page->rows % 8 == 0) nulls.push_back(0);
      nulls.back() = static_cast<char>(nulls.back() | unread_[0] << page->rows % 8);
      values.append(unread_.subspan(1, size));
    }
    unread_ = unread_.subspan(1 + size);
  }
  ++next_row_;
}

void Spool::read(std::uint64_t first_row, std::size_t most_rows, detail::ResultPage& page) {
  page = {.first_row = first_row};
  page.columns.resize(widths_.size());
  for (std::size_t bytes = 0;
       first_row + page.rows < rows_ && page.rows < most_rows && bytes < kPageBytes; ++page.rows) {
    seek(first_row + page.rows);
    const std::size_t before = unread_.size();
    read_row(&page);
    bytes += before - unread_.size();
  }
  page.has_more = first_row + page.rows < rows_;
}

}  // namespace faro::sql

#pragma once

#include <memory>
#include <span>

#include "faro/sql/detail/shell.h"
#include "shell/cell_text.h"

namespace faro::sql {

/// Prints the result of one query.
class RowPrinter {
 public:
  /// `speller` and `print` outlive it.
  static std::unique_ptr<RowPrinter> create(detail::ResultFormat format, const Schema& schema,
                                            Speller& speller, const detail::Print& print);

  virtual ~RowPrinter() = default;
  virtual void add(std::span<const ColumnView> columns, std::size_t rows) = 0;
  /// Prints what it has held back.
  virtual void finish();

 protected:
  RowPrinter(Speller& speller, const detail::Print& print) : speller_(&speller), print_(&print) {}

  Speller& speller() const { return *speller_; }
  /// What is to be printed.
  Buffer& text() { return text_; }

 private:
  Speller* speller_;
  const detail::Print* print_;
  Buffer text_;
};

}  // namespace faro::sql

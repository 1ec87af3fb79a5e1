#pragma once

#include <memory>
#include <span>

#include "faro/sql/detail/shell.h"
#include "shell/cell_text.h"

namespace faro::sql {

/// Prints the result of one query.
class RowPrinter {
 public:
  /// `print` outlives it.
  static std::unique_ptr<RowPrinter> create(detail::ResultFormat format,
                                            const std::vector<std::string>& names,
                                            const detail::Print& print);

  virtual ~RowPrinter() = default;
  virtual void add(std::span<const SpelledVector> columns, std::size_t rows) = 0;
  virtual void finish() = 0;
};

}  // namespace faro::sql

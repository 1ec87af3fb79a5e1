#pragma once

#include "faro/sql/row.h"

namespace faro::sql::detail {
struct FrameSlot;
}  // namespace faro::sql::detail

#pragma GCC visibility push(default)

namespace faro::sql {

class DataFrameWriter;

class DataFrame {
 public:
  explicit DataFrame(std::shared_ptr<detail::FrameSlot> slot) : slot_(std::move(slot)) {}
  detail::FrameSlot& slot() const { return *slot_; }

  Schema schema() const;
  std::vector<std::string> columns() const;
  std::vector<Row> collect() const;
  std::uint64_t count() const;
  void create_or_replace_temp_view(const std::string& name) const;
  DataFrameWriter write() const;

 private:
  std::shared_ptr<detail::FrameSlot> slot_;
};

}  // namespace faro::sql

#pragma GCC visibility pop

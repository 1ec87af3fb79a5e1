#pragma once

#include <memory>

#include "duck/chunk.h"
#include "records/mapping.h"

namespace faro::sql {

/// Copies a column into one member of many records. A view borrows from the vector.
class MemberReader {
 public:
  /// Throws unless the column's type is the member's, or widens to it. It adds the sizes of the
  /// strings and lists that it reads to `bytes`.
  static std::unique_ptr<MemberReader> make(const faro_type& member, const Field& column,
                                            std::size_t& bytes);
  virtual ~MemberReader() = default;

  /// Says which vector the next calls read.
  void bind(duckdb_vector vector);
  bool is_null(std::size_t row) const { return always_null_ || !is_valid(validity_, row); }
  /// Sets `count` members that lie `stride` apart, from the rows from `first` on.
  void read(std::size_t first, std::size_t count, char* members, std::size_t stride);

 protected:
  MemberReader(const faro_type& member, const Field& column);

  const faro_type& type() const { return *type_; }
  template <class T>
  const T* values() const {
    return static_cast<const T*>(values_);
  }
  /// Throws for a value that the member cannot hold.
  [[noreturn]] void refuse(std::string_view value) const;

 private:
  virtual void bind_children(duckdb_vector /*vector*/) {}
  virtual void copy(std::size_t first, std::size_t count, char* members, std::size_t stride) = 0;

  const faro_type* type_;
  Field column_;
  bool takes_null_;
  bool always_null_;
  const void* values_ = nullptr;
  const std::uint64_t* validity_ = nullptr;
};

}  // namespace faro::sql

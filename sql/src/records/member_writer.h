#pragma once

#include <memory>

#include "duck/chunk.h"
#include "records/mapping.h"

namespace faro::sql {

/// Copies one member of many records into a vector of its `column_type`.
class MemberWriter {
 public:
  /// It adds the sizes of the strings and lists that it writes to `bytes`.
  static std::unique_ptr<MemberWriter> make(const faro_type& member, const std::string& column,
                                            std::size_t& bytes);
  virtual ~MemberWriter() = default;

  /// Says which vector the next calls write.
  void bind(duckdb_vector vector);
  /// Sets the rows from `first` on, from `count` members that lie `stride` apart.
  virtual void write(std::size_t first, std::size_t count, const char* members,
                     std::size_t stride) = 0;
  virtual void write_null(std::size_t row);

 protected:
  /// `width` is the size of a value in the vector, or 0 if it has none of its own.
  MemberWriter(const faro_type& member, std::string column, std::size_t width)
      : type_(&member), column_(std::move(column)), width_(width) {}

  const faro_type& type() const { return *type_; }
  duckdb_vector vector() const { return vector_; }
  template <class T>
  T* values() const {
    return static_cast<T*>(values_);
  }
  /// Throws for a value that the column cannot hold.
  [[noreturn]] void refuse(std::string_view value) const;

 private:
  virtual void bind_children() {}

  const faro_type* type_;
  std::string column_;
  std::size_t width_;
  duckdb_vector vector_ = nullptr;
  void* values_ = nullptr;
};

}  // namespace faro::sql

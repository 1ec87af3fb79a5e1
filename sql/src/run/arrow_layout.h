#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "duck/chunk.h"
#include "faro/base/buffer.h"
#include "faro/shuffle/detail/arrow_abi.h"

namespace faro::sql {

/// Shows vectors as Arrow arrays of the same bytes, whatever those mean. DuckDB's own conversion
/// would lose the zone of a TIMETZ, and give types that faro's shuffle refuses.
class ArrowLayout {
 public:
  /// A struct with a field for each column. Throws for a type that only DuckDB's internals use.
  explicit ArrowLayout(std::span<const LogicalType> types);
  /// One vector.
  explicit ArrowLayout(const LogicalType& type);
  ArrowLayout(const ArrowLayout&) = delete;
  ArrowLayout& operator=(const ArrowLayout&) = delete;
  ~ArrowLayout() = default;

  const ArrowSchema& schema() const { return schema_; }

  /// The chunk's first columns. It is valid as long as the chunk, and until the next call.
  const ArrowArray& show(const Chunk& chunk);
  /// Copies at most kChunkRows rows of these columns into a new chunk of their types.
  void fill(const ArrowArray& array, std::size_t first, std::size_t rows,
            std::span<const std::size_t> columns, const Chunk& chunk) const;

  /// Appends the chunk as bytes, for another process of the same program.
  void serialize(const Chunk& chunk, Buffer& out);
  /// Takes one such chunk off the front of `bytes`, which are aligned to 8. The array is valid as
  /// long as they are, and until the next call. Throws if they are damaged.
  const ArrowArray& deserialize(ByteView& bytes);

 private:
  enum class Kind : std::uint8_t { fixed, string, list, fixed_list, record };

  void finish_schema();
  void show(duckdb_vector vector, std::size_t rows, const std::uint64_t* reachable);
  void show_strings(const duckdb_string_t* values);
  void show_lists(duckdb_vector vector);
  void fill(const ArrowArray& array, std::size_t first, std::size_t rows,
            duckdb_vector vector) const;
  void write(Buffer& out) const;
  void read(ByteView& bytes);

  const std::uint64_t* validity() const { return static_cast<const std::uint64_t*>(buffers_[0]); }
  std::size_t length() const { return static_cast<std::size_t>(array_.length); }

  Kind kind_ = Kind::record;
  std::size_t width_ = 0;  // The bytes of a fixed value, or the elements of a fixed list.
  std::vector<std::unique_ptr<ArrowLayout>> children_;

  std::string format_;
  std::vector<ArrowSchema*> child_schemas_;
  ArrowSchema schema_{};

  // What the last `show` made, where the vector's own bytes would not do.
  std::vector<std::uint64_t> validity_;
  std::vector<std::uint64_t> offsets_;
  std::vector<std::uint64_t> sizes_;
  std::vector<std::uint64_t> reachable_children_;
  Buffer text_;
  std::array<const void*, 3> buffers_{};
  std::vector<ArrowArray*> child_arrays_;
  ArrowArray array_{};
};

}  // namespace faro::sql

#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "faro/base/byte_source.h"
#include "faro/base/conf.h"

#pragma GCC visibility push(default)

namespace faro {

inline constexpr Setting kInputEncoding{
    .key = "spark.faro.input.encoding",
    .fallback = "UTF-8",
    .doc = "The encoding of text files: a name that iconv knows, or bytes to take them unchecked."};

/// The value of `spark.faro.input.encoding`. Paths here are for messages.
class Encoding {
 public:
  /// Throws for a name that iconv does not know.
  explicit Encoding(const Conf& conf);

  /// Whether the text, once it is converted, must pass `check_text`.
  bool checks() const { return kind_ != Kind::bytes; }
  /// If so, a file can be read only from its start.
  bool converts() const { return kind_ == Kind::other; }

  /// A whole file as UTF-8.
  std::unique_ptr<ByteSource> converted(ByteSource& source, const std::string& path) const;

 private:
  enum class Kind : std::uint8_t { utf8, bytes, other };

  Kind kind_ = Kind::other;
  std::string name_;
};

/// Whether it is UTF-8 and has no NUL.
bool is_text(std::string_view text);
/// Throws unless `is_text` holds. `offset` is where the text lies in its file.
void check_text(std::string_view text, const std::string& path, std::uint64_t offset);
std::string_view without_bom(std::string_view text);

}  // namespace faro

#pragma GCC visibility pop

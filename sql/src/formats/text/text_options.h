#pragma once

#include <functional>

#include "faro/io/encoding.h"
#include "formats/format.h"

namespace faro::sql {

/// Reads options by Spark's names, and refuses bad values.
class TextOptions {
 public:
  explicit TextOptions(const Options& options) : options_(&options) {}

  std::optional<std::string> text(std::string_view name) const;
  std::optional<bool> flag(std::string_view name) const;
  /// The index of the value among `choices`, in any case. The default is the first.
  std::size_t choice(std::string_view name, std::initializer_list<std::string_view> choices) const;
  /// One ASCII character, or 0 for an empty value.
  char character(std::string_view name, char fallback) const;
  std::optional<double> number(std::string_view name, double least, double most) const;
  [[noreturn]] void refuse(std::string_view name, std::string_view needed) const;

 private:
  const Options* options_;
};

// What `prepare` finds out for tasks, and users cannot set.
inline constexpr const char* kFoundUnsplit = "faro.unsplit";
inline constexpr const char* kFoundInferred = "faro.inferred";
inline constexpr const char* kFoundMixed = "faro.mixed";
inline constexpr const char* kFoundDateOrder = "faro.dates";
inline constexpr const char* kFoundHeader = "faro.header";
inline constexpr const char* kFoundHeaderFile = "faro.header.file";
inline constexpr const char* kFoundCorruptColumn = "faro.corrupt";

enum class ReadMode : std::uint8_t { fail_fast, permissive, drop_malformed };

ReadMode mode_of(const Options& options);
std::string corrupt_column_name(const Options& options);
/// Notes which column takes malformed records, if the schema has one. Returns the others.
Schema note_corrupt_column(const Schema& schema, Options& options);

/// The option `encoding`, or else the session's.
Encoding encoding_of(const Options& options, const Conf& conf);
/// Checks the encoding, and notes whether it lets files be split.
void note_encoding(Options& options, const Conf& conf);
/// Throws if `lineSep` is given and is not LF, CRLF or CR.
void check_line_ends(const Options& options);

void warn(const FormatContext& context, std::string_view message);

/// What the three formats share.
class TextBasedFormat : public Format {
 public:
  bool splittable(const DataFile& file, const Options& options) const final;
};

/// The range in which the split's records start. A byte order mark is never cut, and a file that
/// is not split has no end, since its text may be longer than it.
ByteRange owned_range(const SplitRequest& request);

/// Reads the records of a file that start before `limit`. Returns the size of its text, or nothing
/// if there is more.
using SampleReader =
    std::function<std::optional<std::uint64_t>(const DataFile& file, std::uint64_t limit)>;
/// Returns whether the sample was all of the table.
bool read_sample(std::span<const DataFile> files, const Options& options, const SampleReader& read);

}  // namespace faro::sql

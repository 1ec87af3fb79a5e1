#include "faro/io/hadoop_settings.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "faro/base/error.h"
#include "faro/base/text.h"

namespace faro {
namespace {

constexpr std::string_view kHadoopPrefix = "spark.hadoop.";

/// Hadoop still reads the names that its keys once had.
struct HadoopKey {
  Setting setting;
  std::string_view old_key{};

  Setting by_old_name() const {
    Setting old = setting;
    old.key = old_key;
    return old;
  }

  /// The setting under the name that it was given.
  Setting in(const Conf& conf) const {
    if (conf.find(setting.key) != nullptr) return setting;
    if (!old_key.empty() && conf.find(old_key) != nullptr) return by_old_name();
    if (const Conf::Entry* bare = conf.find(setting.key.substr(kHadoopPrefix.size()))) {
      throw Error(ErrorCode::invalid_argument,
                  fmt::format("{} (from {}) would be ignored; write it as {}", bare->key,
                              bare->source, setting.key));
    }
    return setting;
  }
};

constexpr HadoopKey kRecursive{kRecursiveInput, "spark.hadoop.mapred.input.dir.recursive"};
constexpr HadoopKey kDelimiter{
    {.key = "spark.hadoop.textinputformat.record.delimiter",
     .doc = "What ends a record of a text file, in place of a line's end."}};
constexpr HadoopKey kLeastSplit{
    {.key = "spark.hadoop.mapreduce.input.fileinputformat.split.minsize",
     .kind = SettingKind::size,
     .fallback = "0",
     .doc = "The least size of a text file's splits."},
    "spark.hadoop.mapred.min.split.size"};
constexpr HadoopKey kLocalBlock{{.key = "spark.hadoop.fs.local.block.size",
                                 .kind = SettingKind::size,
                                 .fallback = "32m",
                                 .doc = "The largest size of a text file's splits.",
                                 .min = 1}};
constexpr HadoopKey kPathFilter{{.key = "spark.hadoop.mapreduce.input.pathFilter.class",
                                 .doc = "Refused if set: faro cannot run a JVM's class."},
                                "spark.hadoop.mapred.input.pathFilter.class"};
constexpr HadoopKey kLongestLine{
    {.key = "spark.hadoop.mapreduce.input.linerecordreader.line.maxlength",
     .kind = SettingKind::integer,
     .fallback = "2147483647",
     .doc = "Refused if lower: faro skips no line."},
    "spark.hadoop.mapred.linerecordreader.maxlength"};
constexpr HadoopKey kCompressOutput{
    {.key = "spark.hadoop.mapreduce.output.fileoutputformat.compress",
     .kind = SettingKind::flag,
     .fallback = "false",
     .doc = "Whether saved text is compressed."},
    "spark.hadoop.mapred.output.compress"};
constexpr HadoopKey kOutputCodec{
    {.key = "spark.hadoop.mapreduce.output.fileoutputformat.compress.codec",
     .fallback = "org.apache.hadoop.io.compress.DefaultCodec",
     .doc = "The codec for that: faro has GzipCodec and BZip2Codec."},
    "spark.hadoop.mapred.output.compression.codec"};
constexpr HadoopKey kDefaultFileSystem{
    {.key = "spark.hadoop.fs.defaultFS",
     .fallback = "file:///",
     .doc = "If it is not the local one, a path must start with file://."},
    "spark.hadoop.fs.default.name"};
constexpr HadoopKey kUmask{{.key = "spark.hadoop.fs.permissions.umask-mode",
                            .fallback = "000",
                            .doc = "The permissions that saved folders and checkpoints lack, in "
                                   "octal, besides those of the process's umask."}};

constexpr Setting kIgnoreCorrupt{.key = "spark.files.ignoreCorruptFiles",
                                 .kind = SettingKind::flag,
                                 .fallback = "false",
                                 .doc = "Refused if true: a damaged file is an error."};
constexpr Setting kIgnoreMissing{.key = "spark.files.ignoreMissingFiles",
                                 .kind = SettingKind::flag,
                                 .fallback = "false",
                                 .doc = "Refused if true: a missing file is an error."};
constexpr Setting kIgnoreEmpty{.key = "spark.hadoopRDD.ignoreEmptySplits",
                               .kind = SettingKind::flag,
                               .fallback = "true",
                               .doc = "If false, an empty text file has a partition."};

}  // namespace

std::vector<Setting> hadoop_settings() {
  std::vector<Setting> all{kIgnoreCorrupt, kIgnoreMissing, kIgnoreEmpty};
  for (const HadoopKey& key :
       {kRecursive, kDelimiter, kLeastSplit, kLocalBlock, kPathFilter, kLongestLine,
        kCompressOutput, kOutputCodec, kDefaultFileSystem, kUmask}) {
    all.push_back(key.setting);
    if (!key.old_key.empty()) all.push_back(key.by_old_name());
  }
  return all;
}

InputRules InputRules::parse(const Conf& conf) {
  for (const Setting& setting : {kIgnoreCorrupt, kIgnoreMissing}) {
    if (conf.flag(setting)) conf.reject(setting, "false: faro reads all of its input, or fails");
  }
  if (const Setting filter = kPathFilter.in(conf); !conf.text(filter).empty())
    conf.reject(filter, "empty: faro cannot run a JVM's class; choose the files with a glob");
  return {.recursive = conf.flag(kRecursive.in(conf)),
          .keep_empty_files = !conf.flag(kIgnoreEmpty),
          .least_split = static_cast<std::uint64_t>(
              std::max<std::int64_t>(1, conf.number(kLeastSplit.in(conf)))),
          .block_size = static_cast<std::uint64_t>(conf.number(kLocalBlock.in(conf)))};
}

std::string default_file_system(const Conf& conf) {
  const std::string url = conf.text(kDefaultFileSystem.in(conf));
  return url.starts_with("file:") || url == "local" ? "" : url;
}

unsigned hadoop_umask(const Conf& conf) {
  const Setting setting = kUmask.in(conf);
  const std::string text = conf.text(setting);
  unsigned mask = 0;
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), mask, 8);
  if (parsed.ec != std::errc() || parsed.ptr != text.data() + text.size() || mask > 0777)
    conf.reject(setting, "an octal number, such as 027");
  return mask;
}

std::string record_delimiter(const Conf& conf) {
  constexpr std::size_t kLongestDelimiter = kKiB;
  if (const Setting longest = kLongestLine.in(conf); conf.number(longest) < INT32_MAX)
    conf.reject(longest, "2147483647: faro skips no line; drop long ones with filter");
  const Setting setting = kDelimiter.in(conf);
  std::string delimiter = conf.text(setting);
  if (conf.find(setting.key) != nullptr &&
      (delimiter.empty() || delimiter.size() > kLongestDelimiter || !is_utf8(delimiter)))
    conf.reject(setting, R"(1 to 1024 bytes of UTF-8; in a file, write blanks as \t or \u0020)");
  return delimiter;
}

Compression output_compression(const Conf& conf, Compression chosen) {
  if (chosen != Compression::none || !conf.flag(kCompressOutput.in(conf))) return chosen;
  const Setting codec = kOutputCodec.in(conf);
  const std::string name = conf.text(codec);
  if (name == "org.apache.hadoop.io.compress.GzipCodec") return Compression::gzip;
  if (name == "org.apache.hadoop.io.compress.BZip2Codec") return Compression::bzip2;
  conf.reject(codec, fmt::format("org.apache.hadoop.io.compress.GzipCodec or BZip2Codec while {} "
                                 "is true, since faro writes only those",
                                 kCompressOutput.in(conf).key));
}

}  // namespace faro

#include <fmt/core.h>

#include <filesystem>
#include <optional>
#include <utility>

#include "commands.h"
#include "faro/base/text.h"
#include "faro/io/compressed_files.h"
#include "faro/serde/codec.h"
#include "rolled_log.h"
#include "streams.h"

namespace faro::cli {
namespace {

/// An input whose first bytes can be looked at before it is read.
class PeekedInput final : public ByteSource {
 public:
  PeekedInput(const Places& paths, const std::string& path) : stream_(paths, path) {}

  const std::string& name() const { return stream_.name(); }
  /// At least `size` bytes, if there are as many.
  std::string_view head(std::size_t size) {
    while (head_.size() < size && stream_.read(head_, kTextStep)) {
    }
    return as_text(head_.view());
  }
  bool read(Buffer& out) override {
    if (head_.empty()) return stream_.read(out, kTextStep);
    out.append(std::exchange(head_, {}).view());
    return true;
  }

 private:
  InputStream stream_;
  Buffer head_;
};

// The codec that the input's first bytes show, or an empty string.
std::string codec_by_magic(const Registry& registry, PeekedInput& input) {
  std::string found = name_by_magic(registry, ComponentKind::codec, [&](ByteView magic) {
    return input.head(magic.size()).starts_with(as_text(magic));
  });
  if (!found.empty()) return found;
  // zstd data may start with a skippable frame, as that of pzstd does.
  const std::string_view head = input.head(4);
  return head.size() >= 4 && load_le<std::uint32_t>(head.data()) >> 4 == 0x184d2a5 ? "zstd" : "";
}

// Nothing if the input's name says how to read it.
std::optional<Codec> choose_codec(const Call& call, const Places& paths, PeekedInput& input) {
  if (call.has("--codec")) return Codec(call.registry, call.conf, call.value("--codec"));
  if (const std::string name = codec_by_magic(call.registry, input); !name.empty()) {
    const bool is_text = name == "zstd" && file_format_of(input.name()) == FileFormat::zstd &&
                         !LogPart::of(input.name());
    if (is_text && has_checksum_file(paths.of(input.name()), input.name())) return std::nullopt;
    return Codec(call.registry, call.conf, name);
  }
  if (const auto part = LogPart::of(input.name()); part && !part->compressed) return std::nullopt;
  const bool named = file_format_of(input.name()) != FileFormat::plain;
  if (call.conf.find(kCodec.key) != nullptr || input.head(1).empty()) {
    Codec codec(call.registry, call.conf);
    if (!named || codec.magic().empty()) return codec;
  }
  if (named) return std::nullopt;

  std::vector<std::string> names = call.registry.names(ComponentKind::codec);
  std::erase_if(names, [&](const std::string& name) {
    return magic_of(*call.registry.find(ComponentKind::codec, name)).empty();
  });
  throw Error(ErrorCode::bad_data,
              fmt::format("{} starts with {}, as no stream of Spark's {} does; if another codec "
                          "wrote it, name that with --codec, and if it is compressed text, keep "
                          "the end of its name, such as .snappy or .gz",
                          quote_if_needed(input.name()), quote(input.head(8), 8), join(names)));
}

// Writes all that `stored` gives, up to a fault too, and leaves in it what is incomplete.
void expand(Decompressor& decompressor, Buffer& stored, Buffer& raw, OutputStream& output) {
  ByteView rest = stored.view();
  for (bool more = true; more; raw.clear()) {
    try {
      more = decompressor.read(rest, raw, 2 * kTextStep);
    } catch (const Error&) {
      output.write(raw.view());
      throw;
    }
    output.write(raw.view());
  }
  stored.drop_front(stored.size() - rest.size());
}

void decompress_stream(const Codec& codec, PeekedInput& input, OutputStream& output) {
  Decompressor decompressor(codec);
  Buffer stored;
  Buffer raw;
  try {
    while (input.read(stored)) expand(decompressor, stored, raw, output);
    decompressor.finish(stored.view());
  } catch (const Error& error) {
    throw error.code() == ErrorCode::bad_data ? error.within(quote_if_needed(input.name())) : error;
  }
}

void decompress_one(const Call& call, const Places& paths, const std::string& path,
                    OutputStream& output) {
  auto input = std::make_unique<PeekedInput>(paths, path);
  if (const std::optional<Codec> codec = choose_codec(call, paths, *input))
    return decompress_stream(*codec, *input, output);
  // Each format has a limit of its own.
  FixedBudget unlimited(SIZE_MAX, SIZE_MAX);
  const std::unique_ptr<ByteSource> source =
      decompressed_file(std::move(input), paths.of(path), path, unlimited);
  for (Buffer raw; source->read(raw); raw.clear()) output.write(raw.view());
}

// Whether the second of two names can only be meant as input, as when a shell's glob gave both.
bool is_second_input(const Call& call, const Places& paths, const std::string& first,
                     const std::string& second) {
  std::error_code missing;
  if (call.has("--force") || first == "-" || second == "-" || first == second ||
      std::filesystem::equivalent(first, second, missing))
    return false;
  if (paths.is_folder(second)) return paths.is_folder(first);
  if (!paths.is_file(second)) return false;
  if (const std::optional<LogPart> part = LogPart::of(second)) {
    const std::optional<LogPart> other = LogPart::of(first);
    return !other || other->log != part->log || other->index != part->index;
  }
  PeekedInput input(paths, second);
  return file_format_of(second) != FileFormat::plain ||
         !codec_by_magic(call.registry, input).empty();
}

void decompress(const Call& call) {
  const Places paths(call.conf);
  std::vector<std::string> names{"-"};
  if (call.has("PATHS")) names = paths.resolve(call.given.at("PATHS"));
  std::string out = "-";
  if (names.size() == 2 ? !is_second_input(call, paths, names[0], names[1])
                        : names.size() > 2 && names.back() == "-") {
    out = names.back();
    names.pop_back();
  }
  sort_log_parts(names);

  std::vector<std::string> inputs;
  for (const std::string& name : names) {
    try {
      paths.check_exists(name);
    } catch (const Error& error) {
      throw names.size() > 2 ? error.within("three or more names are all input, for stdout")
                             : error;
    }
    const std::vector<std::string> files =
        paths.is_folder(name) ? parts_of_log(paths, name) : std::vector{name};
    inputs.insert(inputs.end(), files.begin(), files.end());
  }
  OutputStream output(paths, out, inputs, call.has("--force"));
  for (const std::string& path : inputs) decompress_one(call, paths, path, output);
  output.commit();
}

}  // namespace

Command decompress_command() {
  return {.name = "decompress",
          .summary = "Decompress Spark's event logs, codec streams and compressed text",
          .options = {{.name = "--codec",
                       .help = "The codec; by default the one that the first bytes show",
                       .value = "NAME"},
                      {.name = "--force", .help = "Replace OUT if it exists"},
                      {.name = "PATHS",
                       .help = "IN and a new file OUT, or several inputs for stdout. An input is a "
                               "file, a rolled event log's folder, or by default or with -, stdin",
                       .many = true}},
          .run = decompress};
}

}  // namespace faro::cli

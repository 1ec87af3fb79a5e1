#include <fmt/core.h>
#include <unistd.h>

#include "commands.h"
#include "faro/base/text.h"
#include "faro/serde/codec.h"
#include "streams.h"

namespace faro::cli {
namespace {

constexpr std::size_t kPiece = 256 * kKiB;

constexpr Option kIn{.name = "IN", .help = "The file to read; by default or with -, stdin"};
constexpr Option kOut{.name = "OUT", .help = "The file to write; by default or with -, stdout"};

std::string path_of(const Call& call, const Option& option) {
  return call.has(option.name) ? call.value(option.name) : "-";
}

void compress(const Call& call) {
  Compressor compressor(call.has("--codec") ? Codec(call.registry, call.conf, call.value("--codec"))
                                            : Codec(call.registry, call.conf));
  if (!call.has(kOut.name) && isatty(STDOUT_FILENO) != 0) {
    throw Error(ErrorCode::invalid_argument,
                "compressed bytes would garble the terminal; name a file OUT, or redirect stdout");
  }
  InputStream input(path_of(call, kIn));
  OutputStream output(path_of(call, kOut), input);
  Buffer raw;
  Buffer stored;
  for (; input.read(raw, kPiece); raw.clear(), stored.clear()) {
    compressor.write(raw.view(), stored);
    output.write(stored.view());
  }
  compressor.end({}, stored);
  output.write(stored.view());
  output.commit();
}

std::string_view magic_of(const Component& codec) {
  const auto& table = std::get<faro_codec>(codec.table);
  return as_text({table.magic, table.magic_size});
}

// The codec with the longest magic that fits. It leaves what it reads in `start`.
Codec recognize(const Call& call, InputStream& input, Buffer& start) {
  std::vector<std::string> names;
  std::string found;
  std::size_t longest = 0;
  for (const std::string& name : call.registry.names(ComponentKind::codec)) {
    const std::string_view magic = magic_of(*call.registry.find(ComponentKind::codec, name));
    if (!magic.empty()) names.push_back(name);
    while (start.size() < magic.size() && input.read(start, kPiece)) {
    }
    if (magic.size() > longest && as_text(start.view()).starts_with(magic)) {
      found = name;
      longest = magic.size();
    }
  }
  if (!found.empty()) return {call.registry, call.conf, found};
  if (start.empty() || call.conf.find(kCodec.key) != nullptr) return {call.registry, call.conf};
  throw Error(
      ErrorCode::bad_data,
      fmt::format("{} starts with {}, as no stream of Spark's {} does; if another codec "
                  "wrote it, name that with --codec",
                  quote_if_needed(input.name()), quote(as_text(start.view()), 8), join(names)));
}

// Writes all that `stored` gives, up to a fault too, and leaves in it what is incomplete.
void expand(Decompressor& decompressor, Buffer& stored, Buffer& raw, OutputStream& output) {
  ByteView rest = stored.view();
  for (bool more = true; more; raw.clear()) {
    try {
      more = decompressor.read(rest, raw, kPiece);
    } catch (const Error&) {
      output.write(raw.view());
      throw;
    }
    output.write(raw.view());
  }
  stored.drop_front(stored.size() - rest.size());
}

void decompress(const Call& call) {
  InputStream input(path_of(call, kIn));
  Buffer stored;
  Decompressor decompressor(call.has("--codec")
                                ? Codec(call.registry, call.conf, call.value("--codec"))
                                : recognize(call, input, stored));
  OutputStream output(path_of(call, kOut), input);
  Buffer raw;
  try {
    do {
      expand(decompressor, stored, raw, output);
    } while (input.read(stored, kPiece));
    decompressor.finish(stored.view());
  } catch (const Error& error) {
    throw error.code() == ErrorCode::bad_data ? error.within(quote_if_needed(input.name())) : error;
  }
  output.commit();
}

}  // namespace

Command compress_command() {
  return {.name = "compress",
          .summary = "Compress a file into one of Spark's codec streams",
          .options = {{.name = "--codec",
                       .help = "The codec; by default that of spark.io.compression.codec",
                       .value = "NAME"},
                      kIn,
                      kOut},
          .run = compress};
}

Command decompress_command() {
  return {.name = "decompress",
          .summary = "Decompress one of Spark's codec streams, such as an event log",
          .options = {{.name = "--codec",
                       .help = "The codec; by default the one that the first bytes show",
                       .value = "NAME"},
                      kIn,
                      kOut},
          .run = decompress};
}

}  // namespace faro::cli

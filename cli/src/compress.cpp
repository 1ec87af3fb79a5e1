#include <unistd.h>

#include <array>

#include "commands.h"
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
    wrong_call("compressed bytes would garble the terminal; name a file OUT, or redirect stdout");
  }
  const Places paths(call.conf);
  const std::array inputs{paths.resolve(path_of(call, kIn))};
  InputStream input(paths, inputs[0]);
  OutputStream output(paths, paths.resolve(path_of(call, kOut)), inputs, call.has("--force"));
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

}  // namespace

Command compress_command() {
  return {.name = "compress",
          .summary = "Compress a file into one of Spark's codec streams",
          .options = {{.name = "--codec",
                       .help = "The codec; by default that of spark.io.compression.codec",
                       .value = "NAME"},
                      {.name = "--force", .help = "Replace OUT if it exists"},
                      kIn,
                      kOut},
          .run = compress};
}

}  // namespace faro::cli

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <random>

#include "check/check.h"
#include "check/strict.h"
#include "faro/base/text.h"
#include "faro/serde/codec.h"

namespace faro::cli::check {
namespace {

constexpr std::size_t kAllBytes = std::numeric_limits<std::size_t>::max();

// Stretches of noise, of one byte, and of what came before.
std::string sample(std::size_t size, unsigned seed = 1) {
  std::minstd_rand random(seed + 1);
  std::string bytes;
  while (bytes.size() < size) {
    const std::size_t length = 1 + random() % (random() % 16 == 0 ? 600 : 20);
    const auto kind = bytes.empty() ? 0 : random() % 4;
    if (kind == 0) {
      for (std::size_t i = 0; i < length; ++i) bytes += static_cast<char>(random());
    } else if (kind == 1) {
      bytes.append(length, static_cast<char>(random()));
    } else {
      bytes += bytes.substr(random() % bytes.size(), length);
    }
  }
  bytes.resize(size);
  return bytes;
}

std::string noise(std::size_t size) {
  std::minstd_rand random(1);
  std::string bytes(size, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random());
  return bytes;
}

std::size_t few_blocks(const Codec& codec) { return std::min(codec.block_size(), kMiB) * 2 + 77; }

// Ends a stream, after writing `piece` bytes at a time.
std::string write(Compressor& compressor, std::string_view raw, std::size_t piece = kAllBytes) {
  GuardedBuffer guarded;
  Buffer out;
  for (; raw.size() > piece; raw.remove_prefix(piece)) {
    compressor.write(guarded.lend(as_bytes(raw.substr(0, piece))), out);
  }
  compressor.end(guarded.lend(as_bytes(raw)), out);
  return std::string(as_text(out.view()));
}

std::string write(const Codec& codec, std::string_view raw, std::size_t piece = kAllBytes) {
  Compressor compressor(codec);
  return write(compressor, raw, piece);
}

// Returns the input that is left, and does not finish the stream.
Bytes read_into(std::string& raw, Decompressor& decompressor, std::string_view stream,
                std::size_t piece = kAllBytes, std::size_t enough = 64 * kKiB) {
  return feed(as_bytes(stream), piece, [&](ByteView& input) {
    for (Buffer out; decompressor.read(input, out, enough); out.clear()) {
      raw += as_text(out.view());
      expect(raw.size() < 256 * kMiB, "its output does not end");
    }
  });
}

std::string read(const Codec& codec, std::string_view stream, std::size_t piece = kAllBytes,
                 std::size_t enough = 64 * kKiB) {
  Decompressor decompressor(codec);
  std::string raw;
  decompressor.finish(read_into(raw, decompressor, stream, piece, enough));
  return raw;
}

void expect_same(std::string_view got, std::string_view raw) {
  if (got == raw) return;
  throw Violation(fmt::format("{} bytes came back as {}, which differ from byte {} on", raw.size(),
                              got.size(), std::ranges::mismatch(got, raw).in1 - got.begin()));
}

void bytes_round_trip(const Codec& codec) {
  const std::size_t block = std::min(codec.block_size(), kMiB);
  for (const std::string& raw :
       {sample(0), sample(1), sample(50), sample(block - 1), sample(block),
        sample(few_blocks(codec)), noise(70'000), std::string(70'000, 0)}) {
    expect_same(read(codec, write(codec, raw)), raw);
  }
}

void writes_in_pieces(const Codec& codec) {
  expect_same(read(codec, write(codec, sample(300), 1)), sample(300));
  const std::string raw = sample(few_blocks(codec));
  expect_same(read(codec, write(codec, raw, raw.size() / 23 + 1)), raw);
}

void decompresses_in_pieces(const Codec& codec) {
  expect_same(read(codec, write(codec, sample(1000)), 1, 1), sample(1000));
  const std::string raw = sample(few_blocks(codec));
  const std::string stream = write(codec, raw);
  expect_same(read(codec, stream, stream.size() / 23 + 1, 1000), raw);
}

void flushes(const Codec& codec) {
  const std::string raw = sample(3000);
  Compressor compressor(codec);
  Buffer stream;
  for (std::size_t size = 0; size < raw.size();) {
    compressor.write(as_bytes(raw).subspan(size, 400), stream);
    compressor.flush(as_bytes(raw).subspan(size + 400, 600), stream);
    compressor.flush({}, stream);
    size += 1000;
    Decompressor decompressor(codec);
    std::string got;
    read_into(got, decompressor, as_text(stream.view()));
    expect(got == raw.substr(0, size), "FARO_FLUSH does not make all the input readable");
  }
  compressor.end({}, stream);
  expect_same(read(codec, as_text(stream.view())), raw);
}

void starts_afresh(const Codec& codec) {
  Compressor compressor(codec);
  Decompressor decompressor(codec);
  for (const std::size_t size : {2000U, 2000U, 0U, 50U, 9000U}) {
    const std::string stream = write(compressor, sample(size));
    expect_same(read(codec, stream), sample(size));
    std::string got;
    decompressor.finish(read_into(got, decompressor, stream));
    expect_same(got, sample(size));
  }
}

void keeps_streams_apart(const Codec& codec) {
  const std::string raw = sample(2000);
  Compressor paused(codec);
  Buffer stream;
  paused.write(as_bytes(raw).first(1000), stream);
  expect_same(read(codec, write(codec, noise(500))), noise(500));
  paused.end(as_bytes(raw).subspan(1000), stream);
  expect_same(read(codec, as_text(stream.view())), raw);

  in_two_threads([&](unsigned seed) {
    const std::string own = sample(20'000, seed);
    for (int i = 0; i < 20; ++i) expect_same(read(codec, write(codec, own, 3000), 3000), own);
  });
}

void stops_at_enough(const Codec& codec) {
  const std::size_t limit = std::max(2 * kMiB, 2 * codec.block_size());
  const Bytes stream = codec.compress(Bytes(6 * kMiB));
  ByteView input = stream;
  Buffer out;
  Decompressor(codec).read(input, out, 1000);
  expect(out.size() <= limit,
         fmt::format("it appended {} when `enough` was 1000 bytes", format_size(out.size())));
}

void decompresses_cut_input(const Codec& codec) {
  const std::string raw = sample(1500);
  const std::string stream = write(codec, raw);
  for (std::size_t size = 0; size < stream.size(); size += 1 + stream.size() / 1000) {
    std::string got;
    if (!accepts([&] { got = read(codec, stream.substr(0, size)); })) continue;
    expect(raw.starts_with(got), fmt::format("it made up bytes for a stream cut at byte {}", size));
  }
}

void decompresses_damaged_input(const Codec& codec) {
  for (const Bytes& copy : damaged_copies(as_bytes(write(codec, sample(1500))), 400)) {
    accepts([&] { read(codec, as_text(copy)); });
  }
}

void concatenates(const Codec& codec) {
  if (!codec.concatenates()) throw Skip("not claimed");
  std::string raw;
  std::string stream;
  for (const unsigned size : {0U, 700U, 0U, 0U, 1U, 300U, 0U}) {
    raw += sample(size, size);
    stream += write(codec, sample(size, size));
  }
  expect_same(read(codec, stream), raw);
  expect_same(read(codec, stream, 1), raw);
}

void starts_with_magic(const Codec& codec) {
  if (codec.magic().empty()) throw Skip("not claimed");
  Compressor compressor(codec);
  for (const std::string& raw : {sample(1), sample(0), sample(5000), noise(5000)}) {
    const std::string stream = write(compressor, raw);
    expect(stream.empty() || stream.starts_with(as_text(codec.magic())),
           fmt::format("a stream starts with {}", quote(stream, codec.magic().size())));
  }
}

Codec codec_of(const Subject& subject) {
  return Codec(std::make_shared<Configured>(std::make_shared<Component>(strict(*subject.component)),
                                            subject.conf));
}

}  // namespace

std::vector<Check> codec_checks(const Subject& subject) {
  std::vector<Check> checks;
  const auto add = [&](const char* name, void (*work)(const Codec&)) {
    checks.push_back({name, {{"", [&subject, work] { work(codec_of(subject)); }}}});
  };
  add("round trips", bytes_round_trip);
  add("writing in pieces", writes_in_pieces);
  add("reading in pieces", decompresses_in_pieces);
  add("flushing", flushes);
  add("one stream after another", starts_afresh);
  add("several streams at once", keeps_streams_apart);
  add("bounded output", stops_at_enough);
  add("cut input", decompresses_cut_input);
  add("damaged input", decompresses_damaged_input);
  add("FARO_CODEC_CONCATENATES", concatenates);
  add("magic", starts_with_magic);
  add_trials(checks, subject, [](const Subject& trial) {
    const Codec codec = codec_of(trial);
    const std::string raw = sample(few_blocks(codec));
    expect_same(read(codec, write(codec, raw)), raw);
  });
  return checks;
}

}  // namespace faro::cli::check

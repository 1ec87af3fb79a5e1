// Components that each have one fault, which is their name. Those named "sound" have none.

#include <algorithm>
#include <array>
#include <cstdlib>
#include <string>
#include <vector>

#include "faro/kit/codec.h"
#include "faro/kit/plugin.h"
#include "faro/kit/serializer.h"
#include "faro/kit/shuffle.h"

namespace faro {
namespace {

template <std::size_t Size>
struct Fault {
  std::array<char, Size> text{};

  constexpr Fault(const char (&literal)[Size]) { std::copy_n(literal, Size, text.begin()); }
  constexpr std::string_view name() const { return text.data(); }
  constexpr bool is(std::string_view fault) const { return name() == fault; }
};

constexpr std::array kBadTrial{
    Setting{.key = "test.level", .kind = SettingKind::integer, .fallback = "1", .trials = "1,x"}};

// Blocks of "T", a 32-bit size and the bytes. One of size 0 ends the stream.
template <Fault F>
struct Codec {
  static constexpr kit::Info kInfo{
      .name = F.name(), .settings = std::span(kBadTrial).first(F.is("bad-trial") ? 1 : 0)};
  static constexpr std::uint32_t kFlags = FARO_CODEC_CONCATENATES;
  static constexpr std::string_view kMagic = F.is("false-magic") ? "X" : "T";
  static constexpr std::size_t kBlock = 4000;
  static std::size_t block_size(kit::Settings) { return kBlock; }

  struct Compressor {
    explicit Compressor(kit::Settings) {}

    void compress(ByteView input, kit::Then then, kit::Output out) {
      static thread_local std::string shared;
      std::string& held = F.is("shared-state") ? shared : own;
      held += as_text(input);
      if (then == kit::Then::go_on || (then == kit::Then::flush && F.is("no-flush"))) return;
      if (F.is("wrong-byte") && held.size() > kBlock) held[kBlock] ^= 1;
      for (std::size_t at = 0; at < held.size(); at += kBlock) write(held.substr(at, kBlock), out);
      if (then == kit::Then::end) write("", out);
      if (then != kit::Then::end || !F.is("no-reset")) held.clear();
    }

    static void write(const std::string& raw, kit::Output out) {
      out.append(as_bytes("T"));
      // Only at the stream's end: once it is past its room, a later write could land anywhere.
      const std::size_t room = F.is("overrun") && raw.empty() ? 3 : 4;
      store_le(out.room(room), static_cast<std::uint32_t>(raw.size()));
      out.commit(4);
      out.append(as_bytes(raw));
    }

    std::string own;
  };

  struct Decompressor {
    explicit Decompressor(kit::Settings) {}

    void decompress(ByteView input, std::size_t& consumed, std::size_t enough, kit::Output out) {
      const std::size_t before = out.size();
      while (input.size() - consumed >= 5 && (out.size() - before < enough || F.is("unbounded"))) {
        const ByteView block = input.subspan(consumed);
        if (block[0] != 'T' || (ended && F.is("one-stream"))) refuse();
        const auto size = load_le<std::uint32_t>(&block[1]);
        if (F.is("believes-length")) out.room(size);
        if (block.size() - 5 < size) {
          if (F.is("needs-whole-blocks")) refuse();
          return;
        }
        out.append(block.subspan(5, size));
        consumed += 5 + size;
        ended = size == 0;
      }
    }

    [[noreturn]] static void refuse() {
      if (F.is("aborts")) std::abort();
      throw Error(F.is("wrong-status") ? ErrorCode::io : ErrorCode::bad_data,
                  F.is("no-message") ? "" : "a bad block");
    }

    void finish() { ended = false; }

    bool ended = false;
  };
};

// Knows only numbers of 64 bits.
template <Fault F>
struct Serializer {
  static constexpr kit::Info kInfo{.name = F.name()};
  static constexpr std::uint32_t kFlags =
      FARO_SERIALIZER_RELOCATABLE | (F.is("not-describing") ? FARO_SERIALIZER_SELF_DESCRIBING : 0);
  static constexpr std::string_view kHeader{};

  struct Plan {
    explicit Plan(const faro_plan_request& request) {
      const std::int32_t kind = request.type->kind;
      if (kind > FARO_KIND_STAND_IN && F.is("takes-any-kind")) return;
      if (kind != FARO_KIND_I64 || F.is("takes-no-kind")) throw Error(ErrorCode::unsupported, "no");
    }
  };

  struct Encoder {
    explicit Encoder(const Plan&) {}

    void encode(const void* records, std::size_t count, kit::Output out, std::size_t* ends) {
      const std::size_t start = F.is("wrong-ends") ? out.size() : 0;
      for (std::size_t i = 0; i < count; ++i) {
        std::int64_t number = static_cast<const std::int64_t*>(records)[i];
        if (F.is("narrows")) number = static_cast<std::int32_t>(number);
        store_le(out.room(8), number ^ previous);
        out.commit(8);
        if (F.is("dependent-runs")) previous = number;
        if (ends != nullptr) ends[i] = out.size() - start;
      }
    }

    std::int64_t previous = 0;
  };

  struct Decoder {
    explicit Decoder(const Plan&) {}

    void decode(ByteView input, void* records, std::size_t capacity, kit::Progress& progress) {
      const ByteView whole = input;
      for (; progress.produced < capacity && input.size() >= 8; input = input.subspan(8)) {
        std::int64_t& record = static_cast<std::int64_t*>(records)[progress.produced++];
        const std::int64_t number = load_le<std::int64_t>(input.data()) ^ previous;
        if (number != 0 || !F.is("keeps-old-value")) record = number;
        if (F.is("dependent-runs")) previous = number;
      }
      progress.consumed = whole.size() - input.size();
      if (F.is("drops-a-part") && input.size() < 8) progress.consumed = whole.size();
    }
    void finish() { previous = 0; }

    std::int64_t previous = 0;
  };
};

// A string and a file for each partition.
template <Fault F>
class Shuffle {
 public:
  static constexpr kit::Info kInfo{.name = F.name()};

  explicit Shuffle(kit::MapTask task) : task_(task), rows_(task.partitions()) {}

  void write(const faro_rows& rows) {
    for (std::size_t i = 0, start = 0; i < rows.count; start = rows.ends[i++]) {
      std::string& block = rows_[rows.partitions[i] & (F.is("16-bit") ? 0xffff : ~0U)];
      block.insert(F.is("reorders") && i == 16 ? 0 : block.size(),
                   as_text({rows.data + start, rows.ends[i] - start}));
      held_ += rows.ends[i] - start;
    }
    if (F.is("hoards")) return;
    if (F.is("insists")) {
      task_.hold(held_);
    } else if (!task_.try_hold(held_)) {
      finish();
    }
  }

  void spill() {
    if (!F.is("never-spills")) finish();
  }

  void finish() {
    for (std::uint32_t partition = 0; partition < rows_.size(); ++partition) {
      if (rows_[partition].empty() && !F.is("empty-blocks")) continue;
      const ByteView raw = as_bytes(rows_[partition]);
      try {
        task_.write_block(partition, F.is("scatters") ? FARO_OWN_FILE : partition,
                          F.is("no-compress") ? raw : task_.compress(raw));
      } catch (const Error&) {
        if (!F.is("swallows")) throw;
      }
      rows_[partition].clear();
    }
    task_.hold(held_ = 0);
  }

 private:
  kit::MapTask task_;
  std::vector<std::string> rows_;
  std::size_t held_ = 0;
};

template <Fault F>
const faro_registrator* registrator() {
  static const kit::detail::InfoTable kInfo({.name = F.name()});
  static const faro_registrator kTable{
      sizeof kTable, kInfo.get(),
      [](const faro_settings*, faro_classes* classes, faro_error* error) -> faro_status {
        static const faro_type kPoint{.struct_size = sizeof kPoint,
                                      .kind = FARO_KIND_RECORD,
                                      .name = F.is("nameless") ? nullptr : "test.Point"};
        static thread_local std::int32_t calls = 0;
        faro_status status = classes->describe(classes, &kPoint, error);
        if (status == FARO_OK) status = classes->add(classes, "test.Point", 200, error);
        const std::int32_t id = F.is("same-id") ? 200 : F.is("fickle") ? 300 + calls++ : 201;
        if (status == FARO_OK) status = classes->add(classes, "test.Line", id, error);
        return F.is("careless") ? FARO_OK : status;
      }};
  return &kTable;
}

template <Fault F>
const faro_codec* codec() {
  return kit::codec<Codec<F>>();
}
template <Fault F>
const faro_serializer* serializer() {
  return kit::serializer<Serializer<F>>();
}
template <Fault F>
const faro_shuffle* shuffle() {
  return kit::shuffle<Shuffle<F>>();
}

const faro_plugin* components() {
  static const kit::Plugin kPlugin(
      codec<"sound">(), codec<"wrong-byte">(), codec<"overrun">(), codec<"needs-whole-blocks">(),
      codec<"no-flush">(), codec<"no-reset">(), codec<"shared-state">(), codec<"unbounded">(),
      codec<"aborts">(), codec<"believes-length">(), codec<"wrong-status">(), codec<"no-message">(),
      codec<"one-stream">(), codec<"false-magic">(), codec<"bad-trial">(),

      serializer<"sound">(), serializer<"takes-no-kind">(), serializer<"takes-any-kind">(),
      serializer<"narrows">(), serializer<"keeps-old-value">(), serializer<"dependent-runs">(),
      serializer<"drops-a-part">(), serializer<"wrong-ends">(), serializer<"not-describing">(),

      shuffle<"sound">(), shuffle<"reorders">(), shuffle<"no-compress">(),
      shuffle<"empty-blocks">(), shuffle<"16-bit">(), shuffle<"scatters">(), shuffle<"hoards">(),
      shuffle<"insists">(), shuffle<"never-spills">(), shuffle<"swallows">(),

      registrator<"sound">(), registrator<"nameless">(), registrator<"same-id">(),
      registrator<"fickle">(), registrator<"careless">());
  return kPlugin.get();
}

}  // namespace
}  // namespace faro

extern "C" const faro_plugin* faro_plugin_entry(std::uint32_t) { return faro::components(); }

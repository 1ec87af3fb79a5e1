#include "compare/records.h"

#include <algorithm>
#include <array>
#include <utility>

#include "faro/base/text.h"
#include "faro/serde/value.h"
#include "faro/shuffle/batch.h"
#include "inspect/recognise.h"

namespace faro::cli::compare {
namespace {

constexpr std::size_t kMostRecords = 16 * kKiB;
constexpr std::size_t kMostMemory = 16 * kMiB;

Records decode_as(const ShuffleSample& shuffle, const ParsedType& type,
                  const Serializer& serializer, Layout layout) {
  const std::size_t room = std::min(kMostRecords, kMostMemory / type.type().size);
  Records records{type, Plan(serializer, type.type(), layout), Objects(type.type(), room)};
  for (const ShuffleSample::Block& block : shuffle.blocks) {
    Decoder decoder(records.plan);
    ByteView input = block.raw;
    const std::size_t end = decode_into(decoder, input, records.objects, records.count());
    if (end > records.count()) records.block_ends.push_back(end);
    if (end == room) break;
    if (block.whole) decoder.finish(input);
  }
  if (records.count() == 0) throw Error(ErrorCode::unsupported, "its records are too large");
  return records;
}

// The plain type that a C++ program would give to such a value, where there is one.
std::string type_like(const Value& value, std::size_t depth = 0) {
  using Names = std::pair<std::string_view, std::string_view>;
  static constexpr std::array<Names, 14> kTypes{{{"java.lang.String", "string"},
                                                 {"java.lang.Boolean", "bool"},
                                                 {"java.lang.Character", "char16"},
                                                 {"java.lang.Byte", "i8"},
                                                 {"java.lang.Short", "i16"},
                                                 {"java.lang.Integer", "i32"},
                                                 {"java.lang.Long", "i64"},
                                                 {"java.lang.Float", "f32"},
                                                 {"java.lang.Double", "f64"},
                                                 {"[B", "bytes"},
                                                 {"[I", "list<i32>"},
                                                 {"[J", "list<i64>"},
                                                 {"[F", "list<f32>"},
                                                 {"[D", "list<f64>"}}};
  const std::string name = value.class_name();
  if (name.empty()) return "null";
  if (const auto* known = std::ranges::find(kTypes, name, &Names::first); known != kTypes.end()) {
    return std::string(known->second);
  }
  // A specialized tuple has other bytes than the one that a C++ tuple becomes.
  if (!name.starts_with("scala.Tuple") || name.find('$') != std::string::npos || depth == 3) {
    return "dynamic";
  }
  std::vector<std::string> items;
  for (const Value& item : value.items()) items.push_back(type_like(item, depth + 1));
  return "tuple<" + join(items, ",") + ">";
}

// Each row has its size before it, as BE32.
bool fits_rows(const ShuffleSample::Block& block) {
  std::size_t at = 0;
  while (at + 4 <= block.raw.size()) {
    const auto size = load_be<std::uint32_t>(&block.raw[at]);
    if (size % 8 != 0 || block.raw[at] != 0) return false;
    at += 4 + size;
  }
  return at == block.raw.size() || !block.whole;
}

bool is_all_zeros(const ShuffleSample::Block& block) {
  return std::ranges::all_of(block.raw, [](std::uint8_t byte) { return byte == 0; });
}

Digest digest_of(const ShuffleSample& shuffle, const Serializer& serializer) {
  const ParsedType pair("tuple<dynamic,dynamic>");
  const Plan plan(serializer, pair.type(), Layout::key_value);
  const Objects record(pair.type(), 1);
  Digest digest;
  for (const ShuffleSample::Block& block : shuffle.blocks) {
    Decoder decoder(plan);
    ByteView input = block.raw;
    while (decode_into(decoder, input, record, 0) > 0)
      digest.add(faro::to_json(pair.type(), record.at(0)));
    // A misread length looks like a record that goes on beyond the sample, so little may be left.
    if (block.whole || input.size() > std::max(block.raw.size() / 2, 64 * kKiB))
      decoder.finish(input);
  }
  return digest;
}

// Spark's files name no type. Values would do, but only a JVM's serializers store those well.
Records decode_untyped(const ShuffleSample& shuffle, const Serializer& serializer) {
  ByteView first = shuffle.blocks.front().raw;
  const auto decode = [&](const std::string& key, const std::string& value) {
    return decode_as(shuffle, ParsedType("tuple<" + key + "," + value + ">"), serializer,
                     Layout::key_value);
  };
  try {
    Decoder decoder(Plan(serializer, type_of<Value>()));
    const Objects pair(type_of<Value>(), 2);
    decode_into(decoder, first, pair, 0);
    return decode(type_like(*static_cast<const Value*>(pair.at(0))),
                  type_like(*static_cast<const Value*>(pair.at(1))));
  } catch (const Error&) {
    return decode("dynamic", "dynamic");
  }
}

Records decode_sparks(const Call& call, const ShuffleSample& shuffle) {
  if (std::ranges::all_of(shuffle.blocks, is_all_zeros)) {
    throw Error(ErrorCode::unsupported, "it has only a DataFrame's empty rows, or pairs of nulls");
  }
  if (std::ranges::all_of(shuffle.blocks, fits_rows)) {
    throw Error(ErrorCode::unsupported, "a DataFrame's rows do not go through a serializer");
  }
  const Serializer serializer = serializer_of_spark_block(call, shuffle.blocks.front().raw);
  Records records = decode_untyped(shuffle, serializer);
  if (serializer.name() == "kryo") {
    confirm_kryo_reading(call, [&](const Serializer& kryo) { return digest_of(shuffle, kryo); });
  }
  return records;
}

}  // namespace

Records decode_records(const Call& call, const ShuffleSample& shuffle) {
  if (shuffle.blocks.empty()) throw Error(ErrorCode::unsupported, "it has no records");
  if (!shuffle.sidecar) return decode_sparks(call, shuffle);
  const Format format = format_of_sidecar(call, *shuffle.sidecar, {});
  if (!format.plan) throw Error(ErrorCode::unsupported, "its rows are an engine's own");
  return decode_as(shuffle, *format.type, format.plan->serializer(), format.plan->layout());
}

std::size_t decode_into(Decoder& decoder, ByteView& input, const Objects& objects,
                        std::size_t index) {
  for (std::size_t got = 1; got > 0 && index < objects.size(); index += got) {
    got = decoder.decode(input, objects.at(index), std::min(kMaxBatch, objects.size() - index));
  }
  return index;
}

}  // namespace faro::cli::compare

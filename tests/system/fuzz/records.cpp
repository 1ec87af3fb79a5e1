#include "records.h"

#include <algorithm>
#include <deque>

#include "check/samples.h"
#include "faro/base/text.h"
#include "faro/serde/type_text.h"
#include "faro/serde/value.h"

namespace faro::fuzz {
namespace {

using Texts = std::vector<std::string>;

struct Shape {
  const faro_type* type;
  Layout layout = Layout::objects;
};

constexpr std::size_t kValues = 0;
constexpr std::size_t kFromText = 1;

const std::vector<Shape>& shapes() {
  static std::deque<ParsedType> parsed;
  const auto of = [](std::string_view text) { return &parsed.emplace_back(text).type(); };
  const auto compiled = [](std::string_view name) {
    const std::vector<cli::check::SampleType> types = cli::check::sample_types();
    const auto found = std::ranges::find(types, name, &cli::check::SampleType::name);
    require(found != types.end(), "there is a sample type " + quote(name));
    return found->type;
  };
  static const std::vector<Shape> all{
      {compiled("dynamic")},
      {of("tuple<string,map<i32,list<optional<f32>>>,array<u8,2>>")},
      {of("tuple<dynamic,dynamic>"), Layout::key_value},
      {&type_of<std::pair<std::string_view, std::int64_t>>(), Layout::key_value},
      {compiled("tuple")},
      {compiled("key and value"), Layout::key_value},
      {compiled("borrowed string")},
      {compiled("derived record")},
      {compiled("recursive record")},
      {compiled("list of numbers")},
      {compiled("list of tuples")},
      {compiled("map")},
      {compiled("optional")},
      {compiled("stand-in")},
      {of("tuple<i64,f64>"), Layout::key_value},
      {of("tuple<bool,i8,i16,u8,u16,u32,u64,f32,char16,bytes,null>")},
      {of("tuple<list<string>,list<bool>,array<string,2>,optional<optional<i32>>,list<null>>")},
      {of("record(example.Point,uid=1){x:i32,y:i32}")},
      {of("#1=record(example.Node,final,uid=4){next:optional<#1>,name:optional<string>}")},
      {of("list<record(a.B){e:enum(a.E,i8){x=-1,y=1},v:dynamic,w:list<list<f64>>}>")}};
  return all;
}

Bytes write(const Plan& plan, const void* records, std::size_t count) {
  Buffer out;
  out.append(plan.serializer().header());
  Encoder(plan).encode(records, count, out);
  return to_bytes(out.view());
}

struct Reading {
  Texts records;
  bool refused = false;
};

// If there is an `again`, each batch is written to it.
Reading read(const Plan& plan, ByteView stream, std::size_t step, std::size_t capacity,
             Buffer* again = nullptr) {
  const faro_type& type = plan.type();
  const Objects batch(type, type.size > kKiB ? 1 : capacity);
  Decoder decoder(plan);
  Encoder encoder(plan);
  Reading reading;
  const auto take = [&](std::size_t count) {
    for (std::string& text : cli::check::show(type, batch, count))
      reading.records.push_back(std::move(text));
    if (again == nullptr) return;
    try {
      encoder.encode(batch.data(), count, *again);
    } catch (const Error& error) {
      require(false, std::string("what was read can be written: ") + error.what());
    }
    refuses([&] { to_json(type, batch.at(count - 1)); });
  };
  reading.refused = refuses(
      [&] {
        decoder.finish(feed(stream, step, [&](ByteView& rest) {
          while (const std::size_t count = decoder.decode(rest, batch.data(), batch.size()))
            take(count);
        }));
      },
      {ErrorCode::unsupported});
  return reading;
}

// A Value from one serializer may be taken apart, and given to any other.
void use_value(ByteView tape) {
  static const std::vector<Plan> plans{{Serializer(plugins(), {}, "java"), type_of<Value>()},
                                       {Serializer(plugins(), {}, "kryo"), type_of<Value>()}};
  Value value;
  value.assign(tape);
  value.class_name();
  refuses([&] {
    if (value.kind() == Value::Kind::object) {
      value.fields();
      value.items();
    } else if (value.kind() == Value::Kind::map) {
      value.entries();
    } else {
      value.items();
    }
  });
  for (const Plan& plan : plans) {
    Bytes stream;
    if (refuses([&] { stream = write(plan, &value, 1); }, {ErrorCode::unsupported})) continue;
    const Reading reading = read(plan, stream, SIZE_MAX, 1);
    require(!reading.refused && reading.records.size() == 1,
            plan.serializer().name() + " reads a Value that it wrote");
  }
}

void check(const Plan& plan, ByteView stream, std::uint8_t pieces) {
  Buffer again;
  again.append(plan.serializer().header());
  const Reading whole = read(plan, stream, SIZE_MAX, 16, &again);
  const Reading cut = read(plan, stream, 1 + pieces + stream.size() / 16, 1 + pieces % 3);
  require(whole.refused == cut.refused, "a stream is as sound in pieces as it is whole");
  const auto [left, right] = std::ranges::mismatch(whole.records, cut.records);
  const int ended = int{left == whole.records.end()} + int{right == cut.records.end()};
  require(ended >= (whole.refused ? 1 : 2), "a stream has the same records in pieces");
  if (whole.records.empty()) return;

  const Reading second = read(plan, again.view(), SIZE_MAX, 16);
  require(!second.refused, "what was written can be read");
  require(second.records == whole.records, "records come back as they were written");
  if (&plan.type() != &type_of<Value>()) return;
  Value first;
  Decoder(plan).decode(stream, &first, 1);
  use_value(first.bytes());
}

void check_with_text(const Serializer& serializer, ByteView input, std::uint8_t pieces) {
  const std::string_view text = as_text(input).substr(0, as_text(input).find('\n'));
  std::optional<ParsedType> type;
  if (refuses([&] { type.emplace(text); })) return;
  const std::string printed = type_text(type->type());
  require(type_text(ParsedType(printed).type()) == printed, "a type's text gives that type");
  std::optional<Plan> plan;
  if (refuses([&] { plan.emplace(serializer, type->type()); }, {ErrorCode::unsupported})) return;
  refuses([&] { plan->schema(); }, {ErrorCode::unsupported});
  check(*plan, input.subspan(std::min(text.size() + 1, input.size())), pieces);
}

}  // namespace

RecordFormats::RecordFormats(const std::vector<std::string>& formats) {
  for (const std::string& format : formats) {
    const Texts words = split_list(format, ' ');
    Conf conf;
    for (const std::string& setting : std::span(words).subspan(1)) conf.assign(setting);
    serializers_.emplace_back(plugins(), conf, words.front());
  }
}

const Plan& RecordFormats::plan_for(std::size_t format, std::size_t shape) {
  const auto [type, layout] = shapes()[shape];
  return plans_.try_emplace({format, shape}, serializers_[format], *type, layout).first->second;
}

void RecordFormats::run(ByteView input) {
  const std::size_t format = take_byte(input) % serializers_.size();
  const std::size_t shape = take_byte(input) % shapes().size();
  const std::uint8_t pieces = take_byte(input);
  if (shape == kFromText) {
    check_with_text(serializers_[format], input, pieces);
  } else {
    check(plan_for(format, shape), input, pieces);
  }
}

Inputs RecordFormats::written_seeds() const {
  Inputs seeds;
  for (std::size_t format = 0; format < serializers_.size(); ++format) {
    for (unsigned shape = 0; shape < shapes().size(); ++shape) {
      const auto [type, layout] = shapes()[shape];
      const Objects records = cli::check::sample_records(*type, 4, shape);
      const Bytes stream = write({serializers_[format], *type, layout}, records.data(), 4);
      if (shape != kFromText) seeds.push_back(make_input({format, shape, 0}, {stream}));
      if (layout != Layout::objects || shape % serializers_.size() != format) continue;
      const std::string described = type_text(*type) + '\n' + std::string(as_text(stream));
      seeds.push_back(make_input({format, kFromText, 0}, {to_bytes(as_bytes(described))}));
    }
  }
  return seeds;
}

void RecordFormats::add_stream(Inputs& seeds, std::size_t format, const Bytes& stream) {
  for (std::size_t shape = 0; shape < shapes().size(); ++shape) {
    const Objects record(*shapes()[shape].type, 1);
    ByteView rest = stream;
    const auto decode = [&] { Decoder(plan_for(format, shape)).decode(rest, record.data(), 1); };
    if (shape == kValues || (shape != kFromText && !refuses(decode, {ErrorCode::unsupported})))
      seeds.push_back(make_input({format, shape, 0}, {stream}));
  }
}

std::vector<std::string> spark_streams(const std::string& variant) {
  return files_below("tests", "." + variant + ".bin");
}

}  // namespace faro::fuzz

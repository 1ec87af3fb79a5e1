#include "rows.h"

#include <algorithm>
#include <cstring>

#include "faro/kit/stand_ins.h"
#include "faro/serde/type_text.h"
#include "support/process.h"

namespace faro::test {
namespace {

class TypeMaker {
 public:
  explicit TypeMaker(std::minstd_rand& random) : random_(random) {}

  std::string type(int depth) {
    switch (depth == 0 ? random_() % 5 : random_() % 13) {
      case 0:
      case 1:
        return one_of({"null", "bool", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f32",
                       "f64", "char16"});
      case 2:
      case 3: return one_of({"string", "bytes", "i64", "i32", "dynamic"});
      case 4:
        return one_of(
            {"enum(a.Sign,i8){MINUS=-1,PLUS=1}", "enum(a.Text,u32){A_B=0,aB=1,far=70000}"});
      case 5:
      case 6: return "tuple<" + several([&](int) { return type(depth - 1); }) + ">";
      case 7:
      case 8: return record(depth);
      case 9: return "list<" + inner(depth) + ">";
      case 10: return "optional<" + inner(depth) + ">";
      case 11: return "array<" + type(depth - 1) + one_of({",0>", ",1>", ",3>"});
      default: const std::string key = type(0); return "map<" + key + "," + inner(depth) + ">";
    }
  }

 private:
  std::string one_of(const Lines& choices) { return choices[random_() % choices.size()]; }

  template <class Make>
  std::string several(const Make& make) {
    std::string text;
    for (int left = static_cast<int>(random_() % 5); left > 0; --left) {
      text += make(left) + (left > 1 ? "," : "");
    }
    return text;
  }

  std::string inner(int depth) {
    return labels_ > 0 && random_() % 4 == 0 ? "#" + std::to_string(1 + random_() % labels_)
                                             : type(depth - 1);
  }

  std::string record(int depth) {
    const std::string head = "#" + std::to_string(++labels_) + "=record(" +
                             one_of({"a.Row", "b.Record", "c.Outer$in_ner", "List"}) + "){";
    const Lines names{"", "snake_case", "snakeCase", "_1", "union"};
    return head + several([&](int i) { return names[i] + ":" + type(depth - 1); }) + "}";
  }

  std::minstd_rand& random_;
  unsigned labels_ = 0;
};

class Filler {
 public:
  explicit Filler(std::minstd_rand& random) : random_(random) {}

  void fill(const faro_type& type, std::uint8_t* object, int depth) {
    if (type.kind == FARO_KIND_ENUM) {
      std::memcpy(object, &type.fields[random_() % type.field_count]->value, type.size);
    } else if (type.kind == FARO_KIND_TUPLE || type.kind == FARO_KIND_RECORD) {
      for (const faro_field* field : std::span(type.fields, type.field_count)) {
        fill(*field->type, object + field->offset, depth);
      }
    } else if (type.from_stand_in != nullptr) {
      const kit::StandIn stand_in(stand_ins_, type);
      fill(*type.element, stand_in.get(), depth);
      stand_in.give_to(object);
    } else if (type.element != nullptr) {
      fill_elements(type, object, depth);
    } else if (type.assign != nullptr) {
      fill_bytes(type, object);
    } else {
      fill_number(type, object);
    }
  }

 private:
  void fill_elements(const faro_type& type, std::uint8_t* object, int depth) {
    faro_span span{object, type.length};
    if (type.kind != FARO_KIND_ARRAY) {
      span.size = depth == 0 ? 0 : random_() % (type.kind == FARO_KIND_LIST ? 4 : 2);
      if (span.size == 3 && type.element->kind < FARO_KIND_DYNAMIC && random_() % 8 == 0) {
        span.size = 100 + random_() % 200;
      }
      kit::call(type.resize, &type, object, type.size, std::size_t{1}, &span);
      --depth;
    }
    for (std::size_t i = 0; i < span.size; ++i) {
      fill(*type.element, static_cast<std::uint8_t*>(span.data) + i * type.element->size, depth);
    }
  }

  void fill_bytes(const faro_type& type, std::uint8_t* object) {
    std::string bytes(random_() % (random_() % 8 == 0 ? 200 : 19), ' ');
    for (char& c : bytes) c = static_cast<char>('a' + random_() % 26);
    if (type.kind == FARO_KIND_DYNAMIC) bytes = {'\2', static_cast<char>(random_())};  // A Byte.
    const faro_span span{bytes.data(), bytes.size()};
    kit::call(type.assign, &type, object, type.size, std::size_t{1}, &span);
  }

  void fill_number(const faro_type& type, std::uint8_t* object) {
    const auto quarters = static_cast<float>(random_() % 1000) / 4 - 100;
    if (type.kind == FARO_KIND_BOOL) {
      *object = random_() % 2 == 0 ? 0 : 1;
    } else if (type.kind == FARO_KIND_F32) {
      store_le(object, quarters);
    } else if (type.kind == FARO_KIND_F64) {
      store_le(object, double{quarters});
    } else {
      std::generate_n(object, type.size, [&] { return static_cast<std::uint8_t>(random_()); });
    }
  }

  std::minstd_rand& random_;
  kit::StandIns stand_ins_;
};

}  // namespace

Serializer serializer_of(std::string_view name) {
  static const Registry kRegistry = Registry().load({});
  return {kRegistry, {}, name};
}

std::string random_type(std::minstd_rand& random) { return TypeMaker(random).type(3); }

Objects random_rows(const faro_type& type, std::size_t count, std::minstd_rand& random) {
  Objects rows(type, count);
  Filler filler(random);
  for (std::size_t i = 0; i < count; ++i)
    filler.fill(type, static_cast<std::uint8_t*>(rows.at(i)), 3);
  return rows;
}

Lines lines_of(const faro_type& type, const void* rows, std::size_t count) {
  Lines lines;
  for (std::size_t i = 0; i < count; ++i) {
    lines.push_back(to_json(type, static_cast<const char*>(rows) + i * type.size));
  }
  return lines;
}

std::string encode_rows(const Plan& plan, const void* rows, std::size_t count, std::size_t* ends) {
  Buffer out;
  Encoder(plan).encode(rows, count, out, ends);
  return std::string(as_text(out.view()));
}

Lines decode_lines(const Plan& plan, std::string_view stream,
                   const std::vector<std::uint8_t>& pieces, std::size_t batch) {
  Decoder decoder(plan);
  const Objects rows(plan.type(), batch);
  Lines lines;
  Bytes rest;
  for (std::size_t turn = 0; !stream.empty(); ++turn) {
    const std::size_t size = pieces.empty() ? stream.size() : 1 + pieces[turn % pieces.size()];
    const std::string_view piece = stream.substr(0, size);
    stream.remove_prefix(piece.size());
    // Every other turn, the input is not aligned.
    Bytes memory(turn % 2 + rest.size() + piece.size());
    const MutableByteView room = std::span(memory).subspan(turn % 2);
    copy_bytes(room.data(), rest.data(), rest.size());
    copy_bytes(room.data() + rest.size(), piece.data(), piece.size());
    ByteView input = room;
    while (const std::size_t count = decoder.decode(input, rows.data(), batch)) {
      for (std::string& line : lines_of(plan.type(), rows.data(), count)) {
        lines.push_back(std::move(line));
      }
    }
    rest = to_bytes(input);
  }
  decoder.finish(rest);
  return lines;
}

std::string convert(const std::string& conversion, const std::string& schema,
                    std::string_view input, const std::string& option) {
  const TempDir folder;
  const Outcome outcome = run(
      {"capnp", "convert", option, conversion, folder.write("s.capnp", schema), "Record"}, input);
  if (outcome.status != 0) throw Error(ErrorCode::failed, outcome.err + schema);
  return outcome.out;
}

}  // namespace faro::test

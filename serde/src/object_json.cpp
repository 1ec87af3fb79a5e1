#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <vector>

#include "faro/base/text.h"
#include "faro/kit/stand_ins.h"
#include "faro/serde/detail/json.h"
#include "faro/serde/type_text.h"
#include "json_text.h"

namespace faro {
namespace {

constexpr std::size_t kMaxObjectDepth = 5000;

using Object = const std::uint8_t*;

faro_span contents(const faro_type& type, Object object) {
  faro_span span{const_cast<std::uint8_t*>(object), type.length};
  if (type.kind != FARO_KIND_ARRAY) type.view(&type, object, type.size, 1, &span);
  return span;
}

ByteView bytes_of(const faro_type& type, Object object) {
  const faro_span span = contents(type, object);
  return {static_cast<Object>(span.data), span.size};
}

bool can_be_null(const faro_type& type) {
  if (type.kind == FARO_KIND_STAND_IN) return can_be_null(*type.element);
  return type.kind == FARO_KIND_NULL || type.kind == FARO_KIND_OPTIONAL ||
         type.kind == FARO_KIND_DYNAMIC || (type.kind == FARO_KIND_TUPLE && type.field_count == 0);
}

std::string integer_text(const faro_type& type, Object object) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, object, std::min(type.size, sizeof bits));
  if (type.kind > FARO_KIND_I64) return std::to_string(bits);
  const std::size_t unused = 64 - 8 * type.size;
  return std::to_string(static_cast<std::int64_t>(bits << unused) >> unused);
}

void put_constant(std::string& out, const faro_type& type, Object object) {
  for (const faro_field* constant : std::span(type.fields, type.field_count)) {
    if (std::memcmp(object, &constant->value, type.size) != 0) continue;
    out += "{\"enum\":";
    json::put_string(out, type.name);
    out += ",\"name\":";
    json::put_string(out, constant->name);
    out += '}';
    return;
  }
  throw Error(ErrorCode::bad_data,
              fmt::format("the enum {} has no constant {}", quote_if_needed(type.name),
                          integer_text(*type.element, object)));
}

void put_text(std::string& out, ByteView bytes, std::size_t limit) {
  if (is_utf8(as_text(bytes))) return json::put_string(out, as_text(bytes), limit);
  json::put_bytes(out, bytes, limit);
}

/// Not inlined, so that its temporaries are not on the stack once for each level.
[[gnu::noinline]] void put_leaf(std::string& out, const faro_type& type, Object object,
                                std::size_t limit) {
  switch (type.kind) {
    case FARO_KIND_NULL: out += "null"; return;
    case FARO_KIND_BOOL: out += *object != 0 ? "true" : "false"; return;
    case FARO_KIND_F32: return json::put_double(out, load_le<float>(object));
    case FARO_KIND_F64: return json::put_double(out, load_le<double>(object));
    case FARO_KIND_CHAR16: out += "{\"char\":" + integer_text(type, object) + "}"; return;
    case FARO_KIND_STRING: return put_text(out, bytes_of(type, object), limit);
    case FARO_KIND_BYTES: return json::put_bytes(out, bytes_of(type, object), limit);
    case FARO_KIND_DYNAMIC: return detail::append_json(out, bytes_of(type, object), limit);
    case FARO_KIND_ENUM: return put_constant(out, type, object);
    default:
      if (type.kind < FARO_KIND_I8 || type.kind > FARO_KIND_U64) {
        throw Error(ErrorCode::unsupported,
                    fmt::format("faro knows no type of kind {}", type.kind));
      }
      out += integer_text(type, object);
  }
}

/// A record's keys in order, each with its field. One that a later class hides names its own class.
[[gnu::noinline]] std::vector<std::pair<std::string, const faro_field*>> keys_of(
    const faro_type& record) {
  const auto name = [&](std::size_t i) { return std::string_view(record.fields[i]->name); };
  std::vector<std::size_t> order(record.field_count);
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
    return std::pair(name(a), b) < std::pair(name(b), a);
  });

  std::vector<std::pair<std::string, const faro_field*>> keys;
  for (std::size_t i = 0; i < order.size(); ++i) {
    std::string key(name(order[i]));
    if (i > 0 && name(order[i - 1]) == key) {
      const faro_type* owner = &record;
      while (owner->parent != nullptr && order[i] < owner->parent->field_count)
        owner = owner->parent;
      key = fmt::format("{}.{}", owner->name, key);
    }
    keys.emplace_back(std::move(key), record.fields[order[i]]);
  }
  return keys;
}

class ObjectPrinter {
 public:
  ObjectPrinter(std::string& out, std::size_t limit) : out_(out), limit_(limit) {}

  void put(const faro_type& type, Object object) {
    if (++depth_ > kMaxObjectDepth) refuse_depth();
    json::check_size(out_.size(), limit_);
    if (type.kind == FARO_KIND_TUPLE) {
      put_tuple(type, object);
    } else if (type.kind == FARO_KIND_RECORD) {
      put_record(type, object);
    } else if (type.kind == FARO_KIND_ARRAY || type.kind == FARO_KIND_LIST) {
      put_elements(*type.element, contents(type, object));
    } else if (type.kind == FARO_KIND_OPTIONAL) {
      put_optional(*type.element, contents(type, object));
    } else if (type.kind == FARO_KIND_MAP || type.kind == FARO_KIND_STAND_IN) {
      put_converted(type, object);
    } else {
      put_leaf(out_, type, object, limit_);
    }
    --depth_;
  }

 private:
  [[noreturn, gnu::noinline]] static void refuse_depth() {
    throw Error(
        ErrorCode::bad_data,
        fmt::format("an object is nested more than {} deep, or contains itself", kMaxObjectDepth));
  }

  void put_tuple(const faro_type& type, Object object) {
    for (std::size_t i = 0; i < type.field_count; ++i) {
      out_ += i == 0 ? '[' : ',';
      put(*type.fields[i]->type, object + type.fields[i]->offset);
    }
    out_ += type.field_count > 0 ? "]" : "null";
  }

  void put_record(const faro_type& type, Object object) {
    out_ += "{\"class\":";
    json::put_string(out_, type.name);
    out_ += ",\"fields\":{";
    for (const auto& [key, field] : keys_of(type)) {
      if (out_.back() != '{') out_ += ',';
      json::put_string(out_, key);
      out_ += ':';
      put(*field->type, object + field->offset);
    }
    out_ += "}}";
  }

  void put_elements(const faro_type& element, faro_span span) {
    const auto* first = static_cast<Object>(span.data);
    if (element.kind == FARO_KIND_I8) return json::put_bytes(out_, {first, span.size}, limit_);
    out_ += '[';
    for (std::size_t i = 0; i < span.size; ++i) {
      if (i > 0) out_ += ',';
      put(element, first + i * element.size);
    }
    out_ += ']';
  }

  void put_optional(const faro_type& element, faro_span span) {
    if (span.size == 0) {
      out_ += "null";
    } else if (can_be_null(element)) {
      put_elements(element, span);
    } else {
      put(element, static_cast<Object>(span.data));
    }
  }

  void put_converted(const faro_type& type, Object object) {
    const kit::StandIn stand_in(stand_ins_, type);
    stand_in.take_from(object);
    if (type.kind == FARO_KIND_MAP) out_ += "{\"map\":";
    put(*type.element, stand_in.get());
    if (type.kind == FARO_KIND_MAP) out_ += '}';
  }

  std::string& out_;
  std::size_t limit_;
  kit::StandIns stand_ins_;
  std::size_t depth_ = 0;
};

}  // namespace

void detail::append_json(std::string& out, const faro_type& type, const void* object,
                         std::size_t limit) {
  ObjectPrinter(out, limit).put(type, static_cast<Object>(object));
}

std::string to_json(const faro_type& type, const void* object) {
  std::string out;
  detail::append_json(out, type, object, SIZE_MAX);
  return out;
}

}  // namespace faro

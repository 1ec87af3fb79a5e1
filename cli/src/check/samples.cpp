#include "check/samples.h"

#include <fmt/core.h>

#include <array>
#include <cstring>
#include <forward_list>
#include <limits>
#include <random>
#include <string_view>

#include "faro/abi/value.h"
#include "faro/kit/boundary.h"

namespace faro::cli::check {
namespace {

using namespace std::string_view_literals;

// Fills objects through their descriptions alone, so that a type costs no code here.
class Filler {
 public:
  explicit Filler(unsigned seed) : random_(seed) {}

  void fill(const faro_type& type, std::uint8_t* object, std::size_t longest) {
    switch (type.kind) {
      case FARO_KIND_NULL: break;
      case FARO_KIND_BOOL: *object = random_() % 2; break;
      case FARO_KIND_F32: store_le(object, fraction<float>()); break;
      case FARO_KIND_F64: store_le(object, fraction<double>()); break;
      case FARO_KIND_STRING: assign(type, object, text(length(longest))); break;
      case FARO_KIND_BYTES: assign(type, object, noise(length(longest))); break;
      case FARO_KIND_DYNAMIC: assign(type, object, tape()); break;
      case FARO_KIND_ENUM:
        std::memcpy(object, &type.fields[random_() % type.field_count]->value, type.size);
        break;
      case FARO_KIND_TUPLE:
      case FARO_KIND_RECORD:
        for (const faro_field* field : std::span(type.fields, type.field_count)) {
          fill(*field->type, object + field->offset, longest);
        }
        break;
      case FARO_KIND_ARRAY: fill_each(*type.element, {object, type.length}, longest); break;
      case FARO_KIND_OPTIONAL:
        fill_each(*type.element, resize(type, object, random_() % 2), longest);
        break;
      case FARO_KIND_LIST:
        fill_each(*type.element, resize(type, object, length(longest / 16 + longest % 16)),
                  std::min<std::size_t>(longest / 2, 2));
        break;
      case FARO_KIND_MAP:
      case FARO_KIND_STAND_IN: convert(type, object, longest); break;
      default: {
        const std::uint64_t bits = integer(type.size * 8);
        std::memcpy(object, &bits, type.size);
      }
    }
  }

  void fill_each(const faro_type& type, faro_span objects, std::size_t longest) {
    for (std::size_t i = 0; i < objects.size; ++i) {
      fill(type, static_cast<std::uint8_t*>(objects.data) + i * type.size, longest);
    }
  }

 private:
  std::size_t length(std::size_t longest) {
    return random_() % 2 == 0 ? longest : random_() % (longest + 1);
  }

  // Of any magnitude and sign, and often one of the limits.
  std::uint64_t integer(std::size_t width) {
    const std::uint64_t magnitude = random_() >> (64 - width) >> (random_() % width);
    const std::uint64_t bits = random_() % 8 == 0 ? (random_() % 2) << (width - 1) : magnitude;
    return random_() % 2 == 0 ? bits : ~bits;
  }

  template <class Float>
  Float fraction() {
    using Limits = std::numeric_limits<Float>;
    constexpr std::array kSpecial{Float{0},           -Float{0},     Limits::quiet_NaN(),
                                  Limits::infinity(), Limits::max(), Limits::denorm_min()};
    if (random_() % 2 == 0) return kSpecial[random_() % kSpecial.size()];
    return static_cast<Float>(static_cast<std::int64_t>(integer(64))) / 3;
  }

  std::string text(std::size_t characters) {
    constexpr std::array kPieces{"a"sv, "Z"sv, " "sv, "\0"sv, "é"sv, "€"sv, "😀"sv};
    const std::size_t choices = random_() % 2 == 0 ? 3 : kPieces.size();
    std::string text;
    while (characters-- > 0) text += kPieces[random_() % choices];
    return text;
  }

  std::string noise(std::size_t size) {
    std::string bytes(size, '\0');
    for (char& byte : bytes) byte = static_cast<char>(random_());
    return bytes;
  }

  std::string tape() {
    const std::string word = text(random_() % 5);
    std::string string{FARO_VALUE_STRING, static_cast<char>(word.size())};
    string += word;
    std::string number = char{FARO_VALUE_I64} + noise(8);
    switch (random_() % 4) {
      case 0: return {char{FARO_VALUE_NULL}};
      case 1: return number;
      case 2: return string;
      default: return std::string{FARO_VALUE_TUPLE, 2} + string + number;
    }
  }

  static void assign(const faro_type& type, void* object, std::string bytes) {
    // A borrowing object keeps the pointer, and the process ends with its step.
    static thread_local std::forward_list<std::string> lent;
    std::string& kept =
        (type.flags & FARO_TYPE_BORROWS) != 0 ? lent.emplace_front(std::move(bytes)) : bytes;
    const faro_span span{kept.data(), kept.size()};
    kit::call(type.assign, &type, object, type.size, std::size_t{1}, &span);
  }

  static faro_span resize(const faro_type& type, void* object, std::size_t size) {
    faro_span elements{nullptr, size};
    kit::call(type.resize, &type, object, type.size, std::size_t{1}, &elements);
    return elements;
  }

  void convert(const faro_type& type, void* object, std::size_t longest) {
    const Objects stand_in(*type.element, 1);
    fill_each(*type.element, {stand_in.data(), 1}, longest);
    if (type.kind == FARO_KIND_MAP) number_keys(*type.element, stand_in.data());
    kit::call(type.from_stand_in, &type, object, type.size, std::size_t{1}, stand_in.data());
  }

  // The keys of the sample map are of 32 bits, and must differ.
  static void number_keys(const faro_type& list, const void* object) {
    faro_span entries{};
    list.view(&list, object, list.size, 1, &entries);
    auto* key = static_cast<std::uint8_t*>(entries.data);
    for (std::uint32_t i = 0; i < entries.size; ++i, key += list.element->size) {
      store_le(key + list.element->fields[0]->offset, i * 2654435761U);
    }
  }

  std::mt19937_64 random_;
};

void show_one(std::string& text, const faro_type& type, const std::uint8_t* object);

void show_each(std::string& text, const faro_type& type, const void* objects, std::size_t count) {
  text += '[';
  for (std::size_t i = 0; i < count; ++i) {
    show_one(text, type, static_cast<const std::uint8_t*>(objects) + i * type.size);
  }
  text += ']';
}

void show_one(std::string& text, const faro_type& type, const std::uint8_t* object) {
  faro_span span{};
  if (type.view != nullptr) type.view(&type, object, type.size, 1, &span);
  if (type.assign != nullptr) {
    text += fmt::format("{}:{}", span.size,
                        as_text({static_cast<std::uint8_t*>(span.data), span.size}));
  } else if (type.resize != nullptr) {
    show_each(text, *type.element, span.data, span.size);
  } else if (type.to_stand_in != nullptr) {
    const Objects stand_in(*type.element, 1);
    kit::call(type.to_stand_in, &type, object, type.size, std::size_t{1}, stand_in.data());
    show_each(text, *type.element, stand_in.data(), 1);
  } else if (type.kind == FARO_KIND_ARRAY) {
    show_each(text, *type.element, object, type.length);
  } else if (type.kind == FARO_KIND_TUPLE || type.kind == FARO_KIND_RECORD) {
    for (const faro_field* field : std::span(type.fields, type.field_count)) {
      show_one(text, *field->type, object + field->offset);
    }
  } else if (type.kind != FARO_KIND_NULL) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, object, type.size);
    text += fmt::format("{:#x}", bits);
  }
  text += ' ';
}

}  // namespace

Objects sample_records(const faro_type& type, std::size_t count, unsigned seed,
                       std::size_t longest) {
  Objects records(type, count);
  Filler(seed).fill_each(type, {records.data(), count}, longest);
  return records;
}

std::vector<std::string> show(const faro_type& type, const Objects& records, std::size_t count) {
  std::vector<std::string> texts(count);
  for (std::size_t i = 0; i < count; ++i) {
    show_one(texts[i], type, static_cast<const std::uint8_t*>(records.at(i)));
    texts[i].erase(texts[i].find_last_not_of(' ') + 1);
  }
  return texts;
}

}  // namespace faro::cli::check

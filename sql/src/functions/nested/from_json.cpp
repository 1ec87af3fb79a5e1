#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "faro/base/error.h"
#include "faro/base/text.h"
#include "formats/text/time_zone.h"
#include "functions/nested/json_text.h"
#include "functions/nested/json_values.h"
#include "functions/scalar/values.h"
#include "functions/type_rules.h"

namespace faro::sql::dialect {
namespace {

// Each call that takes a value takes all of it. If that does not fit, the call returns false, and
// its caller drops what it wrote.
class JsonConformer {
 public:
  void run(NativeRow& row) {
    settings_.update(row, "from_json");
    row_ = &row;
    reader_.load(row.text(0), JsonReader::Syntax::values);
    if (reader_.at_end()) return row.give_null();
    out_.clear();
    fields_.clear();
    whole_ = true;
    const bool fits = take_root();
    if (settings_.fails_fast && !(fits && whole_))
      row.fail(fmt::format("[MALFORMED_RECORD_IN_PARSING] {} is no {}; see the option mode",
                           quote(row.text(0), 60), settings_.type.text()));
    if (fits) return row.give_text(as_text(out_.view()));
    settings_.type.kind == Kind::record ? row.give_text("{}") : row.give_null();
  }

 private:
  using Token = JsonCursor::Token;

  bool take_root() {
    const DataType& type = settings_.type;
    try {
      if (reader_.peek() == Token::null) return false;
      if (reader_.peek() != Token::object || type.kind != Kind::array ||
          type.children[0].type.kind != Kind::record)
        return take(type);
      out_.append_le('[');
      take_struct(type.children[0].type);
      out_.append_le(']');
      return true;
    } catch (const JsonSyntax&) {
      return false;
    }
  }

  bool take(const DataType& type) {
    const Token token = reader_.peek();
    if (token == Token::null) return put(reader_.take_checked_word());
    if (type.kind == Kind::string) return take_text(token);
    if (token == Token::object && type.kind == Kind::record) return take_struct(type);
    if (token == (type.kind == Kind::map ? Token::object : Token::array) &&
        (type.kind == Kind::map || type.kind == Kind::array))
      return take_entries(type);
    if (token == Token::string) return put_string(reader_.take_string(), type);
    if (token == Token::number) return put_number(reader_.take_checked_word(), type);
    if (token == Token::boolean && type.kind == Kind::boolean)
      return put(reader_.take_checked_word());
    reader_.skip();
    return false;
  }

  bool take_text(Token token) {
    if (token == Token::string) return put_quoted(reader_.take_string());
    copied_.clear();
    reader_.copy(copied_);
    return put_quoted(as_text(copied_.view()));
  }

  // A field that does not fit is left out. Of two with one name, the later counts.
  bool take_struct(const DataType& type) {
    const std::size_t first = fields_.size();
    fields_.resize(first + type.children.size());
    out_.append_le('{');
    reader_.each_member([&](std::string_view key) {
      const auto field = std::ranges::find(type.children, key, &Field::name);
      if (field == type.children.end()) return reader_.skip();
      const std::size_t start = out_.size();
      put_quoted(key);
      out_.append_le(':');
      if (!take(field->type)) {
        whole_ = false;
        return out_.resize(start);
      }
      out_.append_le(',');
      auto& written = fields_[first + static_cast<std::size_t>(field - type.children.begin())];
      std::fill(out_.data() + written.first, out_.data() + written.second, ' ');
      written = {start, out_.size()};
    });
    close_json(out_, '}');
    fields_.resize(first);
    return true;
  }

  bool take_entries(const DataType& type) {
    bool fits = true;
    const auto take_entry = [&] {
      fits = take(type.children.back().type) && fits;
      out_.append_le(',');
    };
    out_.append_le(type.kind == Kind::map ? '{' : '[');
    if (type.kind == Kind::array) {
      reader_.each_element(take_entry);
    } else {
      reader_.each_member([&](std::string_view key) {
        put_quoted(key);
        out_.append_le(':');
        take_entry();
      });
    }
    close_json(out_, type.kind == Kind::map ? '}' : ']');
    return fits;
  }

  bool put(std::string_view text) {
    out_.append(as_bytes(text));
    return true;
  }

  bool put_quoted(std::string_view text) {
    append_json_string(out_, text);
    return true;
  }

  template <class Number>
  bool put_digits(std::optional<Number> number) {
    std::array<char, 32> room;
    return number &&
           put_quoted({room.data(), std::to_chars(room.begin(), room.end(), *number).ptr});
  }

  bool put_integer(std::int64_t value, Kind kind) {
    // Java's parser takes a byte with or without a sign.
    if (kind == Kind::int8 && value > 127 && value < 256) value -= 256;
    const int bits = 8 << (static_cast<int>(kind) - static_cast<int>(Kind::int8));
    const std::int64_t sign = value >> (bits - 1);
    return (sign == 0 || sign == -1) && put_digits(std::optional(value));
  }

  bool put_decimal(std::string_view text, const DataType& type) {
    const std::optional<Numeral> number = Numeral::parse(text);
    const auto digits = number ? number->scaled(type.precision, type.scale, false) : std::nullopt;
    if (!digits) return false;
    out_.append_le('"');
    append_decimal(out_, *digits, type.scale);
    return put("\"");
  }

  bool put_number(std::string_view word, const DataType& type) {
    if (type.kind == Kind::float32) return put_digits(parse_real<float>(word));
    if (type.kind == Kind::float64) return put_digits(parse_real<double>(word));
    if (type.kind == Kind::decimal) return put_decimal(word, type);
    const auto value = is_json_integer(word) ? parse_integer(word) : std::nullopt;
    if (value && is_integral(type)) return put_integer(*value, type.kind);
    return value && type.kind == Kind::timestamp &&
           put_time(checked_micros(divide_down(*value, kSecondsPerDay),
                                   modulo(*value, kSecondsPerDay) * kMicrosPerSecond),
                    type.kind);
  }

  bool put_string(std::string_view text, const DataType& type) {
    if (is_real(type)) {
      return (text == "NaN" || text == "Infinity" || text == "+Infinity" || text == "-Infinity" ||
              text == "+INF" || text == "-INF") &&
             put_number(text, type);
    }
    if (type.kind == Kind::decimal) {
      scratch_ = text;
      std::erase(scratch_, ',');
      return put_decimal(scratch_, type);
    }
    if (!is_datetime(type)) return false;
    const std::optional<std::int64_t> micros = time_of(text, type.kind);
    return micros && put_time(*micros, type.kind);
  }

  std::optional<std::int64_t> time_of(std::string_view text, Kind kind) const {
    const auto& pattern = kind == Kind::date        ? settings_.date
                          : kind == Kind::timestamp ? settings_.timestamp
                                                    : settings_.timestamp_ntz;
    if (pattern) {
      const std::optional<Moment> moment = pattern->parse(text);
      if (!moment || (kind == Kind::timestamp_ntz && moment->offset)) return {};
      if (kind != Kind::timestamp) return moment->micros;
      return moment->offset ? moment->micros - *moment->offset * kMicrosPerSecond
                            : settings_.zone->instant_of(moment->micros);
    }
    if (kind == Kind::date) {
      const std::optional<std::int32_t> days = parse_date(text);
      return days ? std::optional(checked_micros(*days, 0)) : std::nullopt;
    }
    const std::optional<WrittenTime> time = parse_timestamp(text);
    if (!time || (kind == Kind::timestamp_ntz && (!time->days || !time->zone.empty()))) return {};
    if (!time->days) row_->fail("from_json in faro needs a date in the TIMESTAMP " + quote(text));
    const std::int64_t local = checked_micros(time->days.value(), time->micros);
    if (kind == Kind::timestamp_ntz) return local;
    TimeZone* zone = time->zone.empty() ? settings_.zone : find_zone(*row_, time->zone);
    return zone != nullptr ? std::optional(zone->instant_of(local)) : std::nullopt;
  }

  bool put_time(std::int64_t micros, Kind kind) {
    scratch_.clear();
    kind == Kind::date ? append_date(scratch_, divide_down(micros, kMicrosPerDay))
                       : append_timestamp(scratch_, micros);
    if (kind == Kind::timestamp) scratch_ += "+00";
    return put_quoted(std::string_view(scratch_).substr(scratch_.starts_with('+') ? 1 : 0));
  }

  JsonSettings settings_;
  NativeRow* row_ = nullptr;
  JsonReader reader_;
  Buffer out_;
  Buffer copied_;
  std::string scratch_;
  bool whole_ = true;  // No field was left out.
  // Where each field of the open structs lies in out_.
  std::vector<std::pair<std::size_t, std::size_t>> fields_;
};

}  // namespace

bool JsonSettings::update(NativeRow& row, std::string_view function) {
  if (texts_[0] == row.text(1) && texts_[1] == row.text(2) && texts_[2] == row.text(3))
    return false;
  *this = {};
  type = DataType::parse(row.text(1));
  zone = &row.zone(3);
  JsonReader reader;
  reader.load(row.text(2), JsonReader::Syntax::paths);
  reader.each_member([&](std::string_view key) {
    const std::string name(key);
    if (reader.peek() != JsonCursor::Token::string) row.fail("the option " + name + " is null");
    set(row, function, name, reader.take_string());
  });
  for (std::size_t i = 0; i < texts_.size(); ++i) texts_[i] = row.text(i + 1);
  return true;
}

void JsonSettings::set(NativeRow& row, std::string_view function, const std::string& key,
                       std::string_view value) {
  const auto is = [&](std::string_view name) { return equal_ignoring_case(key, name); };
  const auto says = [&](std::string_view word) { return equal_ignoring_case(value, word); };
  if (is("dateFormat")) {
    date.emplace(value, key);
  } else if (is("timestampFormat")) {
    timestamp.emplace(value, key);
  } else if (is("timestampNTZFormat")) {
    timestamp_ntz.emplace(value, key);
  } else if (is("timeZone") && find_zone(row, value) != nullptr) {
    zone = find_zone(row, value);
  } else if (is("mode") && (says("FAILFAST") || says("PERMISSIVE"))) {
    fails_fast = says("FAILFAST");
  } else if (is("ignoreNullFields") && (says("true") || says("false"))) {
    skips_nulls = says("true");
  } else {
    row.fail(fmt::format("faro does not support {} with the option {} set to {}", function,
                         quote(key), quote(value)));
  }
}

void give_conforming_json(NativeRow& row) { state_of<JsonConformer>(row).run(row); }

}  // namespace faro::sql::dialect

#include "formats/text/json_rows.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <unordered_map>

#include "faro/base/text.h"
#include "formats/text/json_records.h"
#include "formats/text/text_rows.h"
#include "formats/text/value_parser.h"

namespace faro::sql {
namespace {

/// Where the values at one place of the records go.
struct JsonTarget {
  JsonTarget(std::string_view own_name, const std::string& parent, ColumnFiller* own_filler)
      : name(own_name),
        path(parent.empty() ? std::string(name) : fmt::format("{}.{}", parent, name)),
        filler(own_filler) {
    if (filler == nullptr) return;
    for (ColumnFiller& child : filler->children()) add(child.name(), &child);
  }

  void add(std::string_view child_name, ColumnFiller* child_filler) {
    by_name.emplace(child_name, children.size());
    children.emplace_back(child_name, path, child_filler);
  }

  // Members mostly come in the same order each time.
  JsonTarget* find(std::string_view key, std::size_t& guess) {
    if (guess < children.size() && children[guess].name == key) return &children[guess];
    const auto found = by_name.find(key);
    return found == by_name.end() ? nullptr : &children[guess = found->second];
  }

  std::string_view name;
  std::string path;
  ColumnFiller* filler;  // Null if the values are not needed.
  std::vector<JsonTarget> children;
  std::unordered_map<std::string_view, std::size_t> by_name;
  std::size_t first_guess = 0;
  std::size_t next_guess = 0;  // Among its parent's children.
  bool seen = false;           // These two are about the object that is being read.
  bool misspelled = false;
  std::vector<std::size_t> key_hashes;
};

class JsonRows final : public TextRows {
 public:
  JsonRows(const SplitRequest& request, const FormatContext& context)
      : TextRows(request, context),
        range_(owned_range(request)),
        records_(text(), text().line_start(range_.start)),
        parser_(request.options, context),
        inferred_(request.options.contains(kFoundInferred)),
        strings_take_all_(!inferred_ || request.options.contains(kFoundMixed)) {
    for (std::size_t i = 0; i < fields().size(); ++i) root_.add(fields()[i]->name, fillers()[i]);
  }

 private:
  using Token = JsonCursor::Token;

  TextWindow& window() override { return records_.window(); }

  template <class Describe>
  void reject_at(const char* at, const JsonTarget& target, const Describe& describe) {
    reject(window().offset_of(at), [&] {
      return fmt::format("{}{}: {}", target.path.empty() ? "" : ", column ",
                         target.path.empty() ? "" : quote(target.path), describe());
    });
  }

  // A field that is left out on purpose is no fault, but one in other letter case would be lost.
  void skip_unknown(JsonTarget& object, std::string_view key) {
    const auto similar = std::ranges::find_if(object.children, [&](const JsonTarget& child) {
      return child.name.size() == key.size() && equal_ignoring_case(child.name, key);
    });
    if (similar != object.children.end()) {
      similar->misspelled = true;
    }
    if (inferred_) {
      reject_at(cursor_.position(), object, [&] {
        return fmt::format(
            "the field {} was not in the sample; give a schema, or set the option samplingRatio "
            "to 1",
            quote(key));
      });
    }
    cursor_.take_value();
  }

  void read_object(JsonTarget& object, std::size_t row) {
    for (JsonTarget& child : object.children) child.seen = child.misspelled = false;
    std::size_t* guess = &object.first_guess;
    cursor_.take_members([&](std::string_view key) {
      JsonTarget* child = object.find(key, *guess);
      if (child == nullptr) return skip_unknown(object, key);
      guess = &child->next_guess;
      if (std::exchange(child->seen, true))
        reject_at(cursor_.position(), *child, [] { return "the object has this name twice"; });
      read_value(*child, row);
    });
    for (const JsonTarget& child : object.children) {
      if (child.seen || child.filler == nullptr) continue;
      child.filler->set_null(row);
      if (child.misspelled)
        reject_at(cursor_.position(), child,
                  [] { return "the file has this name in other letter case; change the schema"; });
    }
  }

  // Spark writes a key that is a date or a timestamp as its number of days or microseconds.
  bool parse_key(std::string_view key, ColumnFiller& keys, std::size_t row) {
    using enum DataType::Kind;
    const DataType::Kind kind = keys.type().kind;
    if (kind < binary || kind > timestamp_ntz) return parser_.parse(key, keys, row);
    if (parse_string(key, keys, row)) return true;
    const auto as_number = [&](auto number) {
      const auto [end, error] = std::from_chars(key.data(), key.data() + key.size(), number);
      keys.set(row, number);
      return error == std::errc() && end == key.data() + key.size();
    };
    return kind == date ? as_number(std::int32_t{}) : kind != binary && as_number(std::int64_t{});
  }

  bool read_map(JsonTarget& map, std::size_t row) {
    bool sound = true;
    map.key_hashes.clear();
    cursor_.take_members([&](std::string_view key) {
      const std::size_t entry = map.filler->element_row(map.key_hashes.size());
      map.key_hashes.push_back(std::hash<std::string_view>()(key));
      ColumnFiller& keys = *map.children[0].filler;
      if (!parse_key(key, keys, entry)) {
        sound = false;
        reject_at(cursor_.position(), map.children[0],
                  [&] { return parser_.misfit(key, keys.type()); });
      }
      read_value(map.children[1], entry);
    });
    std::ranges::sort(map.key_hashes);
    if (std::ranges::adjacent_find(map.key_hashes) != map.key_hashes.end()) {
      sound = false;
      reject_at(cursor_.position(), map, [] { return "the map has a key twice"; });
    }
    if (sound) map.filler->set_elements(row, map.key_hashes.size());
    return sound;
  }

  bool parse_string(std::string_view value, ColumnFiller& filler, std::size_t row) {
    using enum DataType::Kind;
    const DataType::Kind kind = filler.type().kind;
    if (kind == binary) {
      bytes_.clear();
      if (!append_from_base64(bytes_, value)) return false;
      value = as_text(bytes_.view());
    }
    // JSON has no way to write NaN but in quotes.
    const bool may_be_quoted = kind == float32 || kind == float64
                                   ? is_non_finite(value)
                                   : kind > decimal || (kind == decimal && !inferred_);
    return may_be_quoted && parser_.parse(value, filler, row);
  }

  // As in Spark, an integer is a timestamp's seconds since 1970.
  bool parse_word(std::string_view word, ColumnFiller& filler, std::size_t row) {
    if (filler.type().kind <= DataType::Kind::decimal) return parser_.parse(word, filler, row);
    const auto number = Numeral::parse(word);
    if (filler.type().kind != DataType::Kind::timestamp || !number || !number->integral)
      return false;
    // More digits are rather milliseconds.
    const auto micros = number->scaled(17, 6, true);
    if (micros) filler.set(row, static_cast<std::int64_t>(*micros));
    return micros.has_value();
  }

  // Takes the value, and returns whether it fits.
  bool convert(JsonTarget& target, Token token, std::size_t row) {
    using enum DataType::Kind;
    ColumnFiller& filler = *target.filler;
    const DataType::Kind kind = filler.type().kind;
    if (token == Token::string) return parse_string(cursor_.take_string(), filler, row);
    if (token == Token::object && kind == record) {
      read_object(target, row);
      filler.set_valid(row);
    } else if (token == Token::object && kind == map) {
      if (!read_map(target, row)) filler.set_null(row);
    } else if (token == Token::array && kind == array) {
      std::size_t count = 0;
      cursor_.take_elements([&] { read_value(target.children[0], filler.element_row(count++)); });
      filler.set_elements(row, count);
    } else if (const std::string_view value = cursor_.take_value(); token == Token::null) {
      filler.set_null(row);
    } else if (kind == string && strings_take_all_) {
      filler.set_text(row, value);
    } else {
      return token >= Token::number && parse_word(value, filler, row);
    }
    return true;
  }

  void read_value(JsonTarget& target, std::size_t row) {
    if (target.filler == nullptr) return static_cast<void>(cursor_.take_value());
    const Token token = cursor_.peek();
    const char* start = cursor_.position();
    if (convert(target, token, row)) return;
    target.filler->set_null(row);
    reject_at(start, target, [&] {
      const std::string_view value(start, cursor_.position());
      if (token != Token::string) return parser_.misfit(value, target.filler->type());
      return "the string " +
             parser_.misfit(value.substr(1, value.size() - 2), target.filler->type());
    });
  }

  std::optional<std::string_view> read_row(std::size_t row) override {
    const auto record = records_.next(range_.end);
    if (!record) return {};
    try {
      take_json_record(cursor_, *record, [&] { read_object(root_, row); });
    } catch (const JsonSyntax& syntax) {
      for (ColumnFiller* filler : fillers()) {
        if (filler != nullptr) filler->set_null(row);
      }
      reject(window().offset_of(syntax.at), [&] { return records_.describe(syntax, *record); });
    }
    return record;
  }

  ByteRange range_;
  JsonRecords records_;
  ValueParser parser_;
  bool inferred_;
  bool strings_take_all_;
  JsonTarget root_{"", "", nullptr};
  JsonCursor cursor_;
  Buffer bytes_;
};

}  // namespace

std::unique_ptr<ChunkSource> open_json_rows(const SplitRequest& request,
                                            const FormatContext& context) {
  return std::make_unique<JsonRows>(request, context);
}

}  // namespace faro::sql

#include <fmt/core.h>

#include <bit>
#include <set>

#include "faro/base/error.h"
#include "faro/base/text.h"
#include "formats/text/json_records.h"
#include "formats/text/json_rows.h"
#include "formats/text/numbers.h"
#include "formats/text/text_options.h"

namespace faro::sql {
namespace {

constexpr std::size_t kMostJsonFields = 10'000;

/// What was seen at one place of the records.
struct JsonShape {
  using Token = JsonCursor::Token;

  bool has(Token token) const { return (tokens >> static_cast<int>(token) & 1) != 0; }
  void add(Token token) { tokens |= 1U << static_cast<int>(token); }

  unsigned tokens = 0;
  bool has_quoted_nan = false;
  NumberGuess number;
  std::map<std::string, std::unique_ptr<JsonShape>, std::less<>> members;
  std::unique_ptr<JsonShape> element;
};

class JsonInference {
 public:
  JsonInference(Options& options, const FormatContext& context)
      : options_(&options),
        context_(&context),
        mode_(mode_of(options)),
        only_strings_(TextOptions(options).flag("primitivesAsString") == true) {}

  std::optional<std::uint64_t> read(const DataFile& file, std::uint64_t limit) {
    JsonRecords records({file, *options_, *context_}, 0);
    while (const auto record = records.next(limit)) {
      try {
        // A malformed record must add no field.
        if (mode_ != ReadMode::fail_fast)
          take_json_record(cursor_, *record, [&] { cursor_.take_value(); });
        take_json_record(cursor_, *record, [&] { add(root_); });
      } catch (const JsonSyntax& syntax) {
        if (mode_ == ReadMode::fail_fast || fields_ > kMostJsonFields) {
          records.window().fail(records.window().offset_of(syntax.at),
                                records.describe(syntax, *record));
        }
        has_malformed_ = true;
      }
    }
    return records.window().at_end() ? std::optional(records.window().offset()) : std::nullopt;
  }

  Schema schema(const std::string& file) {
    const std::string corrupt = corrupt_column_name(*options_);
    if (has_malformed_ && mode_ == ReadMode::permissive &&
        root_.members.emplace(corrupt, std::make_unique<JsonShape>()).second)
      (*options_)[kFoundCorruptColumn] = corrupt;
    file_ = quote_if_needed(file);
    if (root_.members.empty())
      throw Error(ErrorCode::bad_data, file_ + " has no fields to infer; give a schema");
    return fields_of(root_, "");
  }

 private:
  using Token = JsonCursor::Token;

  JsonShape& member(JsonShape& shape, std::string_view key) {
    if (const auto found = shape.members.find(key); found != shape.members.end())
      return *found->second;
    if (++fields_ > kMostJsonFields)
      cursor_.fail("there are more than 10,000 fields, so give a schema with a MAP,");
    return *shape.members.emplace(key, std::make_unique<JsonShape>()).first->second;
  }

  void add(JsonShape& shape) {
    const Token token = cursor_.peek();
    if (token == Token::object) {
      cursor_.take_members([&](std::string_view key) { add(member(shape, key)); });
    } else if (token == Token::array) {
      if (!shape.element) shape.element = std::make_unique<JsonShape>();
      cursor_.take_elements([&] { add(*shape.element); });
    } else if (token == Token::string) {
      const std::string_view text = cursor_.take_string();
      // So Spark writes these numbers.
      if (text == "NaN" || text == "Infinity" || text == "-Infinity") {
        shape.has_quoted_nan = true;
        return shape.number.add_non_finite();
      }
    } else if (const std::string_view word = cursor_.take_word(); token == Token::number) {
      const auto number = Numeral::parse(word);
      number ? shape.number.add(*number) : shape.number.add_non_finite();
    }
    if (token != Token::null) shape.add(token);
  }

  Schema fields_of(JsonShape& shape, const std::string& prefix) {
    Schema fields;
    std::set<std::string> names;
    for (const auto& [name, inner] : shape.members) {
      if (name.empty() || !is_text(name) || !names.insert(to_lower(name)).second) {
        throw Error(ErrorCode::bad_data,
                    fmt::format("{}: the name {} is empty, has a NUL, or differs from another only "
                                "in letter case; give a schema, with a MAP for such keys",
                                file_, quote(prefix + name)));
      }
      fields.push_back({name, type_of(*inner, prefix + name)});
    }
    return fields;
  }

  DataType type_of(JsonShape& shape, const std::string& path) {
    using enum DataType::Kind;
    if (shape.has_quoted_nan && !shape.has(Token::number)) shape.add(Token::string);
    if (shape.tokens == 0) return {string};
    if (std::popcount(shape.tokens) > 1) {
      if (!only_strings_) {
        warn(*context_, fmt::format("{}: the column {} has values of several types, so it is a "
                                    "STRING with their JSON; give a schema to change that",
                                    file_, quote(path)));
      }
    } else if (shape.has(Token::string)) {
      if (!only_strings_) return {string};
    } else if (shape.has(Token::array)) {
      return DataType::array(type_of(*shape.element, path));
    } else if (!shape.members.empty()) {
      return DataType::record(fields_of(shape, path + "."));
    } else if (!shape.has(Token::object) && !only_strings_) {
      DataType type = shape.has(Token::number) ? shape.number.type(false) : DataType{boolean};
      if (type.kind != string) return type;
    }
    (*options_)[kFoundMixed] = "";
    return {string};
  }

  Options* options_;
  const FormatContext* context_;
  ReadMode mode_;
  bool only_strings_;
  JsonCursor cursor_;
  JsonShape root_;
  std::size_t fields_ = 0;
  bool has_malformed_ = false;
  std::string file_;
};

}  // namespace

Schema infer_json_schema(std::span<const DataFile> files, Options& options,
                         const FormatContext& context) {
  JsonInference inference(options, context);
  read_sample(files, options, std::bind_front(&JsonInference::read, &inference));
  options[kFoundInferred] = "";
  return inference.schema(files[0].path);
}

}  // namespace faro::sql

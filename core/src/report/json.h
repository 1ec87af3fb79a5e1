#pragma once

#include <fmt/core.h>

#include <concepts>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

#include "faro/base/text.h"
#include "faro/serde/type_of.h"
#include "faro/serde/type_text.h"

namespace faro {

/// The text of a JSON value, without any spaces: the History Server ignores a log that has them.
class Json {
 public:
  Json() : text_("null") {}
  template <class Number>
    requires std::is_arithmetic_v<Number>
  Json(Number number) : text_(fmt::format("{}", number)) {}
  Json(const char* text) : Json(std::string(text)) {}
  Json(const std::string& text) {
    const std::string valid = is_utf8(text) ? text : quote(text, text.size());
    text_ = to_json(type_of<std::string>(), &valid);
  }

  static Json object(std::initializer_list<std::pair<std::string_view, Json>> members = {}) {
    Json object = raw("{}");
    for (const auto& [key, value] : members) object.add(key, value);
    return object;
  }
  static Json array() { return raw("[]"); }

  /// To an object, and to an array.
  Json& add(std::string_view key, const Json& value) {
    return append(Json(std::string(key)).text_ + ":" + value.text_);
  }
  Json& add(const Json& element) { return append(element.text_); }

  const std::string& text() const { return text_; }

 private:
  static Json raw(const char* text) {
    Json json;
    json.text_ = text;
    return json;
  }
  Json& append(std::string_view item) {
    const char end = text_.back();
    text_.pop_back();
    if (text_.size() > 1) text_ += ',';
    text_.append(item).push_back(end);
    return *this;
  }

  std::string text_;
};

}  // namespace faro

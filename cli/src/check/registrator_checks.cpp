#include <fmt/core.h>

#include <limits>
#include <map>
#include <set>
#include <span>

#include "check/check.h"
#include "faro/base/text.h"
#include "faro/kit/boundary.h"

namespace faro::cli::check {
namespace {

constexpr std::size_t kNever = std::numeric_limits<std::size_t>::max();

bool is_name(const char* text) { return text != nullptr && *text != '\0' && is_utf8(text); }

void check_shape(const faro_type* type, std::set<const faro_type*>& seen) {
  expect(type != nullptr, "a field or an element has no type");
  if (!seen.insert(type).second) return;
  expect(type->struct_size >= offsetof(faro_type, construct), "a type's `struct_size` is not set");
  expect(type->kind >= FARO_KIND_NULL && type->kind <= FARO_KIND_STAND_IN,
         fmt::format("a type has the unknown kind {}", type->kind));
  const bool named = type->kind == FARO_KIND_RECORD || type->kind == FARO_KIND_ENUM;
  expect(!named || is_name(type->name), "a record or enum has no name");
  expect(type->field_count == 0 || type->fields != nullptr, "a type lacks its `fields`");
  std::set<std::string> constants;
  for (const faro_field* field : std::span(type->fields, type->field_count)) {
    expect(field != nullptr, "a type has fewer fields than its `field_count`");
    expect(!named || is_name(field->name), "a field or a constant has no name");
    if (type->kind == FARO_KIND_ENUM) {
      expect(constants.insert(field->name).second, "an enum repeats a constant");
    } else {
      check_shape(field->type, seen);
    }
  }
  if (type->parent != nullptr) check_shape(type->parent, seen);
  if (type->kind >= FARO_KIND_ARRAY) check_shape(type->element, seen);
}

// Notes a registrator's calls, and fails one of them.
class Classes : faro_classes {
 public:
  explicit Classes(std::size_t failing_call = kNever)
      : faro_classes{sizeof(faro_classes), on_describe, on_add}, failing_call_(failing_call) {}

  std::vector<std::string> run(const Subject& subject) {
    const Configured configured(subject.component, subject.conf);
    std::get<RegisterClasses>(subject.component->table)(*configured.settings(), *this);
    expect(violation_.empty(), violation_);
    return calls_;
  }

 private:
  static faro_status on_describe(faro_classes* table, const faro_type* type, faro_error* error) {
    auto& self = *static_cast<Classes*>(table);
    return self.note(error, [&] {
      check_shape(type, self.types_);
      return fmt::format("describe {} {}", type->kind, type->name != nullptr ? type->name : "");
    });
  }

  static faro_status on_add(faro_classes* table, const char* name, std::int32_t id,
                            faro_error* error) {
    auto& self = *static_cast<Classes*>(table);
    return self.note(error, [&] {
      expect(is_name(name), "`add` got no name");
      expect(id >= FARO_NEXT_CLASS_ID, fmt::format("{} gets the id {}", quote(name), id));
      expect(id == FARO_NEXT_CLASS_ID || self.names_.try_emplace(id, name).first->second == name,
             fmt::format("two classes get the id {}", id));
      return fmt::format("add {} {}", name, id);
    });
  }

  faro_status note(faro_error* error, const std::function<std::string()>& call) {
    if (made_++ == failing_call_) return faro_fail(error, FARO_CANCELLED, "failed on purpose");
    const faro_status status = kit::guard(error, [&] { calls_.push_back(call()); });
    if (status != FARO_OK && violation_.empty()) violation_ = error->message;
    return status;
  }

  std::size_t failing_call_;
  std::size_t made_ = 0;
  std::string violation_;
  std::vector<std::string> calls_;
  std::set<const faro_type*> types_;
  std::map<std::int32_t, std::string> names_;
};

void repeats_itself(const Subject& subject) {
  const std::vector<std::string> first = Classes().run(subject);
  in_two_threads([&](unsigned) {
    expect(Classes().run(subject) == first, "its calls differ from those of the first time");
  });
}

void passes_on_host_errors(const Subject& subject) {
  const std::size_t calls = Classes().run(subject).size();
  for (std::size_t call = 0; call < calls; call += 1 + calls / 20) {
    try {
      Classes(call).run(subject);
    } catch (const Error& error) {
      if (error.code() == ErrorCode::cancelled) continue;
    }
    throw Violation(fmt::format("it does not pass on the failure of its call number {}", call + 1));
  }
}

}  // namespace

std::vector<Check> registrator_checks(const Subject& subject) {
  return {{"names, ids and types", {{"", [&subject] { Classes().run(subject); }}}},
          {"the same calls each time", {{"", [&subject] { repeats_itself(subject); }}}},
          {"errors of the host", {{"", [&subject] { passes_on_host_errors(subject); }}}}};
}

}  // namespace faro::cli::check

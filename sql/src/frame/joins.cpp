// The operators on two DataFrames.

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "faro/base/text.h"
#include "frame/formula.h"
#include "frame/projection.h"
#include "functions/casts.h"
#include "functions/table.h"

namespace faro::sql {
namespace {

void need_one_session(const Frame& left, const Frame& right) {
  if (left.session != right.session) refuse_use("cannot combine the DataFrames of two Sessions");
}

std::string join_kind(const std::string& how) {
  static const std::map<std::string, std::string> kKinds{
      {"inner", "INNER"},    {"cross", "INNER"},      {"left", "LEFT"},     {"leftouter", "LEFT"},
      {"right", "RIGHT"},    {"rightouter", "RIGHT"}, {"outer", "FULL"},    {"full", "FULL"},
      {"fullouter", "FULL"}, {"semi", "SEMI"},        {"leftsemi", "SEMI"}, {"anti", "ANTI"},
      {"leftanti", "ANTI"}};
  std::string word = to_lower(how);
  std::erase(word, '_');
  if (!kKinds.contains(word))
    refuse_use(
        fmt::format("there is no join {}; there are inner, left, right, full, semi, anti and cross",
                    quote(how)));
  return kKinds.at(word);
}

class Join {
 public:
  Join(const DataFrame& left, const DataFrame& right, const std::string& how)
      : kind_(join_kind(how)), left_(side_of(left)), right_(side_of(right)), both_(left_) {
    need_one_session(left_, right_);
    both_.depend_on(right_);
    std::ranges::copy(right_.columns, std::back_inserter(both_.columns));
  }

  Frame on(const Column& condition) { return on(bind_condition(binder(), condition).sql); }

  Frame on_names(const Texts& names) {
    std::vector<std::pair<std::size_t, std::size_t>> keys;
    std::vector<Term> merged;
    std::string condition = "true";
    const Binder binder = this->binder();
    for (const std::string& name : names) {
      const auto [left, right] =
          keys.emplace_back(index_in(left_, name, "the left side"),
                            left_.columns.size() + index_in(right_, name, "the right side"));
      const std::vector pair{binder.column(left), binder.column(right)};
      condition += " AND " + dialect::call_function("=", pair).sql;
      if (kind_ == "FULL") {
        merged.emplace_back(dialect::call_function("coalesce", pair)).name = pair[0].name;
      } else {
        merged.push_back(binder.column(kind_ == "RIGHT" ? right : left));
      }
    }
    std::vector<Attribute> columns = attributes_of(both_, merged);
    Frame joined = on(condition);
    for (std::size_t i = 0; i < joined.columns.size(); ++i) {
      if (std::ranges::any_of(merged,
                              [&](const Term& key) { return binder.passed_column(key) == i; }))
        continue;
      columns.push_back(joined.columns[i]);
      if (std::ranges::any_of(keys,
                              [&](const auto& key) { return key.first == i || key.second == i; }))
        columns.back().reach = Attribute::Reach::join_key;
    }
    joined.columns = std::move(columns);
    return joined;
  }

 private:
  // Each side gets new names, so that a DataFrame can be joined with itself.
  static Frame side_of(const DataFrame& rows) {
    Frame frame = frame_of(rows);
    std::erase_if(frame.columns, [](const Attribute& column) {
      return column.reach == Attribute::Reach::dropped;
    });
    for (Attribute& column : frame.columns) column.sides.push_back(rows.slot().id);
    return frame.nested();
  }

  static std::size_t index_in(const Frame& side, const std::string& name, std::string_view which) {
    try {
      return Binder(side).index_of(name);
    } catch (const Error& error) {
      throw error.within(fmt::format("{} of the join", which));
    }
  }

  Binder binder() { return Binder(both_); }

  Frame on(const std::string& condition) {
    Frame joined = both_;
    joined.from = fmt::format("{} {} JOIN {} ON {}", left_.from, kind_, right_.from,
                              binder().inlined(condition));
    if (kind_ == "SEMI" || kind_ == "ANTI") joined.columns = left_.columns;
    return joined;
  }

  std::string kind_;
  Frame left_;
  Frame right_;
  Frame both_;
};

// Each side has as many terms, whose types are brought together here.
DataFrame combined(Frame left, std::vector<Term> left_terms, Frame right,
                   std::vector<Term> right_terms, std::string_view operation) {
  need_one_session(left, right);
  for (std::size_t i = 0; i < left_terms.size(); ++i) {
    const DataType type = dialect::wider_type(left_terms[i].type, right_terms[i].type);
    for (Term* side : {&left_terms[i], &right_terms[i]}) *side = dialect::coerce(*side, type);
  }
  make_room(left, left_terms);
  make_room(right, right_terms);
  left.columns = attributes_of(left, left_terms);
  right.columns = attributes_of(right, right_terms);
  left.read_from(fmt::format("({}) {} ({})", left.select(), operation, right.select()));
  left.depend_on(right);
  return wrap(std::move(left));
}

DataFrame by_position(const DataFrame& first, const DataFrame& second, std::string_view operation) {
  const Frame left = frame_of(first);
  const Frame right = frame_of(second);
  if (first.columns().size() != second.columns().size())
    refuse_use(
        fmt::format("{} needs as many columns on both sides, but one has {} and the other {}",
                    operation, join(first.columns()), join(second.columns())));
  return combined(left, Binder(left).star({}), right, Binder(right).star({}), operation);
}

}  // namespace

DataFrame DataFrame::join(const DataFrame& right, const Column& condition,
                          const std::string& how) const {
  return wrap(Join(*this, right, how).on(condition));
}

DataFrame DataFrame::join(const DataFrame& right, const Texts& names,
                          const std::string& how) const {
  return wrap(Join(*this, right, how).on_names(names));
}

DataFrame DataFrame::cross_join(const DataFrame& right) const {
  return wrap(Join(*this, right, "cross").on_names(std::vector<std::string>()));
}

DataFrame DataFrame::union_with(const DataFrame& other) const {
  return by_position(*this, other, "UNION ALL");
}
DataFrame DataFrame::intersect(const DataFrame& other) const {
  return by_position(*this, other, "INTERSECT");
}
DataFrame DataFrame::intersect_all(const DataFrame& other) const {
  return by_position(*this, other, "INTERSECT ALL");
}
DataFrame DataFrame::except(const DataFrame& other) const {
  return by_position(*this, other, "EXCEPT");
}
DataFrame DataFrame::except_all(const DataFrame& other) const {
  return by_position(*this, other, "EXCEPT ALL");
}

DataFrame DataFrame::union_by_name(const DataFrame& other, bool allow_missing_columns) const {
  const Frame left = frame_of(*this);
  const Frame right = frame_of(other);
  std::vector<std::string> names = columns();
  for (const std::string& name : other.columns()) {
    if (Binder(left).matches(name).empty()) names.push_back(name);
  }
  const auto terms_of = [&](const Frame& side) {
    const Binder binder(side);
    std::vector<Term> terms;
    terms.reserve(names.size());
    for (const std::string& name : names) {
      terms.push_back(allow_missing_columns && binder.matches(name).empty()
                          ? Term{"NULL", {}, name}
                          : binder.column(binder.index_of(name)));
    }
    return terms;
  };
  return combined(left, terms_of(left), right, terms_of(right), "UNION ALL");
}

}  // namespace faro::sql

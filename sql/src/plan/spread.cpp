#include <algorithm>

#include "plan/cutter.h"

namespace faro::sql {

Spread Spread::hashed(const Trees& keys) {
  Spread spread;
  for (const Json& key : keys) {
    NameSet& equal = spread.keys.emplace_back();
    if (std::string name = column_of(key); !name.empty()) equal.insert(std::move(name));
  }
  return spread;
}

bool Spread::keeps_together(const Trees& expressions) const {
  const auto is_given = [&](const NameSet& key) {
    return std::ranges::any_of(expressions,
                               [&](const Json& given) { return key.contains(column_of(given)); });
  };
  return in_one_task || (!keys.empty() && std::ranges::all_of(keys, is_given));
}

bool Spread::is_hashed_by(const Trees& expressions) const {
  return !keys.empty() &&
         std::ranges::equal(keys, expressions, [](const NameSet& key, const Json& given) {
           return key.contains(column_of(given));
         });
}

Spread Spread::renamed(const Trees& items, const Names& names) const {
  Spread spread{in_one_task, std::vector<NameSet>(keys.size())};
  for (std::size_t item = 0; item < std::min(items.size(), names.size()); ++item) {
    const std::string name = column_of(items[item]);
    for (std::size_t key = 0; key < keys.size(); ++key) {
      if (keys[key].contains(name)) spread.keys[key].insert(names[item]);
    }
  }
  return spread;
}

Json Inputs::add(Source source, const Names& names, bool whole) {
  const Input& input = inputs_.emplace_back(Input{std::ssize(inputs_), std::move(source), whole});
  Json table{{"input", input.number},
             {"alias", "i" + std::to_string(input.number)},
             {"column_name_alias", names}};
  if (input.source.table) {
    table["type"] = "TABLE_FUNCTION";
    table["function"] = call("faro_table", Trees(1, integer(input.number)));
    table["with_ordinality"] = "WITHOUT_ORDINALITY";
  } else {
    table["type"] = "BASE_TABLE";
    table["table_name"] = input.view_name();
    table["qualified_name"]["path"] = Names{input.view_name()};
  }
  return table;
}

const Input* Inputs::find(const Json& table) const {
  const auto number = table.find("input");
  if (number == table.end() || !number->is_number()) return nullptr;
  return &inputs_.at(number->get<std::size_t>());
}

std::vector<Input> Inputs::in(const Json& tree) const {
  std::set<const Input*> found;
  any_part(tree, [&](const Json& part) {
    if (const Input* input = find(part)) found.insert(input);
    return false;
  });
  std::vector<Input> list;
  list.reserve(found.size());
  for (const Input* input : found) list.push_back(*input);
  return list;
}

std::uint64_t shared_bytes(const std::vector<Input>& inputs) {
  std::uint64_t bytes = 0;
  for (const Input& input : inputs) bytes += input.whole ? 0 : input.source.bytes;
  return bytes;
}

}  // namespace faro::sql

#pragma once

#include <cstddef>
#include <deque>
#include <string>
#include <vector>

#include "generic_storage.h"

namespace faro {

/// A type that is read from a text, with all that its description points to.
struct TypeNode : GenericType {
  struct Member {
    std::string name;
    TypeNode* type = nullptr;
    std::int64_t value = 0;
  };

  std::string jvm_class;
  TypeNode* base = nullptr;
  TypeNode* inner = nullptr;
  std::vector<Member> members;  ///< Without those of `base`.
  bool open = true;             ///< Its text has not ended yet.

  // What `lay_out` finds.
  std::vector<faro_field> field_table;
  std::vector<const faro_field*> field_list;
  std::size_t height = 0;  ///< Of tuples, records and arrays that lie directly inside each other.
  std::size_t parts = 1;   ///< Fields and constants, with those of the tuples and records in it.
  std::size_t values = 1;  ///< How many things in an object take room in a stream.
};

/// Completes each node's description. Throws bad_data for types that are beyond the limits.
void lay_out(std::deque<TypeNode>& nodes);

}  // namespace faro

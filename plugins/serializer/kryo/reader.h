#pragma once

#include <cstddef>
#include <vector>

#include "faro/serde/detail/jvm/parser.h"
#include "forms.h"

namespace faro::kryo {

/// Reads any object whose classes the setup knows.
class Reader final : public Parser {
 public:
  Reader(const Setup& setup, std::size_t limit)
      : Parser(limit), setup_(setup), wire_(setup.wire()), forms_(setup) {}

 private:
  void start_record() override { nodes().clear(); }
  void step(Cursor& in) override;
  void roll_back() override { names_.resize(settled_names_); }

  // These are in fields.cpp.
  void read_field(Cursor& in, const Form& form, std::size_t index);
  void read_number(Cursor& in, const Form& form, Kind kind, Coding coding);
  void read_clock(Cursor& in);
  void read_wrapped(Cursor& in, const Form& wrapper);
  std::size_t stated_size(const Form& form);

  void close_object(const Form& form);
  void close_scala_map();
  /// `declared` is null where the value has a tag.
  void read_value(Cursor& in, const Form* declared);
  void read_marked(Cursor& in, const Form& form, bool declared);
  /// Null for null. The class may be one that faro cannot read, unless it is `for_object`.
  const Form* read_tag(Cursor& in, bool for_object = true);
  NodeId read_class(Cursor& in);
  /// Adds the value, and returns it.
  NodeId read_content(Cursor& in, const Form& form);
  NodeId read_leaf(Cursor& in, const Form& form);
  NodeId read_bare_tuple(Cursor& in, const Form& form);
  NodeId read_array(Cursor& in, Kind kind, std::size_t count, Coding coding);

  const Setup& setup_;
  Wire wire_;
  Forms forms_;
  // These two start again with each top-level object.
  std::vector<const Form*> names_;
  std::vector<NodeId> shared_;
  std::size_t settled_names_ = 0;
  std::vector<NodeId> scratch_;
  // How far an incomplete array of varints is known to be there.
  std::size_t scanned_count_ = 0;
  std::size_t scanned_bytes_ = 0;
};

}  // namespace faro::kryo

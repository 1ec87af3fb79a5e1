#pragma once

#include <cstddef>
#include <vector>

#include "faro/kit/detail/jvm/parser.h"
#include "forms.h"

namespace faro::kryo {

/// Reads any object whose classes the setup knows.
class Reader final : public Parser {
 public:
  explicit Reader(const Setup& setup) : setup_(setup), wire_(setup.wire()), forms_(setup) {}

 private:
  void start_record() override { nodes().clear(); }
  void step(Cursor& in) override;
  void roll_back() override { names_.resize(settled_names_); }

  void read_field(Cursor& in, const Form& form, std::size_t index);
  void close_object(const Form& form);
  void close_scala_map();
  /// `declared` is null where the value has a tag.
  void read_value(Cursor& in, const Form* declared);
  const Form* read_tag(Cursor& in);
  /// Adds the value, and returns it.
  NodeId read_content(Cursor& in, const Form& form);
  NodeId read_leaf(Cursor& in, const Form& form);
  NodeId read_bare_tuple(Cursor& in, const Form& form);
  NodeId read_varints(Cursor& in, Kind kind, std::size_t count);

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

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "forms.h"

namespace faro::kryo {

/// Writes top-level objects, each on its own.
class Writer {
 public:
  explicit Writer(const Setup& setup) : setup_(setup), wire_(setup.wire()), forms_(setup) {}

  void write(const Graph& graph, NodeId root, Sink& out);

 private:
  struct Frame {
    NodeId node;
    std::uint32_t next;
    const Form* form;
  };

  void step(Sink& out);

  // These are in fields.cpp.
  void put_field(const Node& object, const Form& form, std::size_t index, Sink& out);
  /// These return false if the field cannot hold the value.
  bool put_number(NodeId id, Coding coding, Sink& out) const;
  bool put_clock(const Node& object, const Form& form, std::size_t index, Sink& out);
  bool put_part(const Node& object, const Form& form, std::size_t index, Sink& out);
  NodeId part_of(const Node& object, const Form& form, std::size_t index) const {
    return graph_->children(object)[object.type->by_name[form.parts[index].rank]];
  }

  [[noreturn]] static void cannot_write(const Form& form, const std::string& reason);
  void check_object(const Node& node, const Form& form) const;
  /// `declared` is null where the value needs a tag.
  void put(NodeId id, const Form* declared, Sink& out);
  void put_null(const Form* declared, Sink& out) const;
  void put_tag(const Form& form, Sink& out);
  void put_content(NodeId id, const Form& form, Sink& out);
  void put_class(const Class& type, Sink& out);
  void put_numbers(NodeId id, Sink& out) const;
  void open(NodeId id, const Form& form, Sink& out);
  /// Like `open`, after the size.
  void enter(NodeId id, const Form& form);

  const Setup& setup_;
  Wire wire_;
  Forms forms_;
  const Graph* graph_ = nullptr;
  CopyBudget budget_;
  std::vector<Frame> frames_;
  std::vector<const Form*> names_;
  // The numbers of shared objects count on through top-level objects, so that they need no
  // clearing.
  std::vector<std::uint64_t> numbers_;
  std::uint64_t first_number_ = 1;
  std::uint64_t next_number_ = 1;
};

}  // namespace faro::kryo

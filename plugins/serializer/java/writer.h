#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "library.h"
#include "wire.h"

namespace faro::java {

/// Writes top-level objects. They share classes until `reset`, but never each other's objects.
class Writer {
 public:
  void write(const Graph& graph, NodeId root, Sink& out);
  /// The stream has a reset here.
  void reset() { first_ = next_; }
  /// Classes that it wrote were freed.
  void forget_classes();

 private:
  /// Handles count on through resets, so that the tables never need clearing.
  using Handle = std::uint64_t;

  struct Frame {
    NodeId node;
    std::uint32_t next;
    const Class* layout;  // Of an object or a tuple.
  };

  void step(Sink& out);
  void put(NodeId id, Sink& out);
  void put_number(NodeId id, Sink& out);
  void put_numbers(NodeId id, Sink& out);
  void put_collection(NodeId id, Sink& out);
  /// Writes the code and the class, and gives the node its handle.
  void start(Code code, const Class& type, NodeId id, Sink& out);
  void put_class(const Class* type, Sink& out);
  void put_descriptor(const Class& type, Sink& out);
  void put_string(std::string_view text, NodeId id, Sink& out);
  /// Writes a reference if the handle is `oldest` or later.
  bool refer(Handle handle, Handle oldest, Sink& out) const;

  const Library& library_ = Library::get();
  const Graph* graph_ = nullptr;
  Handle next_ = 1;
  Handle first_ = 1;         // Since the last reset.
  Handle first_object_ = 1;  // Of this top-level object.
  std::vector<Handle> objects_;
  std::unordered_map<const Class*, Handle> classes_;
  std::unordered_map<std::string_view, Handle> signatures_;
  std::vector<Frame> frames_;
};

}  // namespace faro::java

#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "faro/serde/detail/jvm/parser.h"
#include "wire.h"

namespace faro::java {

/// Reads any object. Its graph keeps all objects since the last reset, which later ones may share.
class Reader final : public Parser {
 public:
  /// If it takes blocks, primitives outside any object are read as a byte array.
  Reader(std::size_t limit, bool takes_blocks) : Parser(limit), takes_blocks_(takes_blocks) {}

  /// Forgets all objects. Call it only between records.
  void reset();

 private:
  /// An object, or a class with what its objects become. Neither while a class is being read.
  struct Handle {
    NodeId node = kNullNode;
    Kind kind = Kind::null;
    const Class* type = nullptr;
  };

  void step(Cursor& in) override;
  void roll_back() override { handles_.resize(settled_); }

  void step_top(Cursor& in);
  void step_data(Cursor& in);
  void close_object();
  void close_collection(Kind kind);

  ByteView read_block(Cursor& in);
  void read_value(Cursor& in);
  void read_object(Cursor& in);
  void read_array(Cursor& in);
  void read_constant(Cursor& in);
  NodeId read_string(Cursor& in);
  const Handle& read_handle(Cursor& in) const;
  NodeId remember(NodeId node);

  Handle read_class(Cursor& in);
  Handle read_descriptors(Cursor& in);
  Definition read_descriptor(Cursor& in, const std::uint8_t* start);
  Definition read_proxy(Cursor& in, const std::uint8_t* start);
  std::string read_name(Cursor& in);

  bool takes_blocks_;
  std::vector<Handle> handles_;
  std::size_t settled_ = 0;          // The handles before this step.
  std::size_t signature_bytes_ = 0;  // Of this step's classes, with shared ones each time.
  std::vector<NodeId> elements_;
};

}  // namespace faro::java

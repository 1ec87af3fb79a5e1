#include <algorithm>
#include <bit>

#include "faro/serde/detail/json.h"
#include "faro/serde/detail/jvm/contents.h"
#include "faro/serde/value.h"
#include "json_text.h"

namespace faro {
namespace {

using json::put_double;
using json::put_string;
using jvm::Kind;

void put_number(std::string& out, const jvm::Node& node) {
  switch (node.kind) {
    case Kind::boolean: out += node.bits != 0 ? "true" : "false"; break;
    case Kind::char16: out += "{\"char\":" + std::to_string(node.bits) + "}"; break;
    case Kind::f32:
      put_double(out, std::bit_cast<float>(static_cast<std::uint32_t>(node.bits)));
      break;
    case Kind::f64: put_double(out, std::bit_cast<double>(node.bits)); break;
    default: out += std::to_string(integer_of(node));
  }
}

void put_leaf(std::string& out, const jvm::Node& node, std::size_t limit) {
  if (node.kind == Kind::null) {
    out += "null";
  } else if (is_number(node.kind)) {
    put_number(out, node);
  } else if (node.kind == Kind::string) {
    put_string(out, node.text(), limit);
  } else if (node.kind == Kind::constant) {
    out += "{\"enum\":";
    put_string(out, node.type->name);
    out += ",\"name\":";
    put_string(out, node.text(), limit);
    out += '}';
  } else if (node.kind == Kind::class_object) {
    out += R"({"class":"java.lang.Class","fields":{"name":)";
    put_string(out, node.type->name);
    out += "}}";
  } else if (node.kind == Kind::block || node.element == Kind::i8) {
    json::put_bytes(out, node.bytes(), limit);
  } else {
    out += '[';
    for (std::size_t i = 0; i < node.size; ++i) {
      if (i > 0) out += ',';
      put_number(out, node.number_at(i));
      json::check_size(out.size(), limit);
    }
    out += ']';
  }
}

/// An object gets an id only if something refers back to it. That is not known where it first
/// appears, so a graph with references is printed a second time.
class JsonPrinter {
 public:
  JsonPrinter(const jvm::Graph& graph, std::string& out, std::size_t limit)
      : graph_(graph), states_(graph.size()), out_(out), limit_(limit) {}

  void print(jvm::NodeId root) {
    const std::size_t before = out_.size();
    walk(root);
    if (has_references_) {
      for (State& state : states_) state = {.needs_id = state.needs_id};
      next_id_ = 0;
      out_.resize(before);
      walk(root);
    }
  }

 private:
  struct State {
    bool needs_id = false;
    bool started = false;
    std::uint32_t open_objects = 0;  // How many objects were open when it started.
    std::uint32_t id = 0;
  };
  struct Frame {
    jvm::NodeId node;
    std::size_t next;
    State before;
  };

  void walk(jvm::NodeId root) {
    budget_ = jvm::CopyBudget(graph_);
    start(root);
    while (!frames_.empty()) {
      json::check_size(out_.size(), limit_);
      const jvm::Node& node = graph_[frames_.back().node];
      const std::size_t index = frames_.back().next++;
      if (index == node.size) {
        finish(node);
      } else if (node.kind == Kind::object) {
        start_slot(node, index);
      } else {
        if (index > 0) out_ += node.kind == Kind::map && index % 2 == 0 ? "],[" : ",";
        start(graph_.children(node)[index]);
      }
    }
  }

  void start(jvm::NodeId id) {
    const jvm::Node& node = graph_[id];
    State& state = states_[id];
    // A shared collection is printed again, unless it contains itself with no object in between.
    if (state.started && (node.kind == Kind::object || state.open_objects == open_objects_)) {
      state.needs_id = has_references_ = true;
      out_ += "{\"ref\":" + std::to_string(state.id) + "}";
      return;
    }
    budget_.spend(node);
    if (!has_children(node.kind)) {
      put_leaf(out_, node, limit_);
      return;
    }
    frames_.push_back({id, 0, state});
    state = {state.needs_id, true, open_objects_, state.needs_id ? next_id_++ : 0};
    const std::string label = state.needs_id ? "\"id\":" + std::to_string(state.id) + "," : "";
    if (node.kind == Kind::object) {
      ++open_objects_;
      out_ += "{\"class\":";
      put_string(out_, node.type->name);
      out_ += "," + label + "\"fields\":{";
    } else if (node.kind == Kind::map) {
      out_ += "{" + label + (node.size > 0 ? "\"map\":[[" : "\"map\":[");
    } else {
      out_ += state.needs_id ? "{" + label + "\"items\":[" : "[";
    }
  }

  // The fields come by name, and then a list of what each class's own code wrote.
  void start_slot(const jvm::Node& object, std::size_t index) {
    const jvm::Class& type = *object.type;
    if (index >= type.by_name.size()) {
      out_ += index == type.by_name.size() ? "},\"data\":[" : ",";
      std::size_t before = index - type.by_name.size();
      const auto slot = std::find_if(type.slots.begin(), type.slots.end(), [&](const auto& each) {
        return each.kind == Kind::data && before-- == 0;
      });
      start(graph_.children(object)[static_cast<std::size_t>(slot - type.slots.begin())]);
      return;
    }
    const jvm::Slot& slot = type.slots[type.by_name[index]];
    if (index > 0) out_ += ',';
    if (index > 0 && type.slots[type.by_name[index - 1]].field->name == slot.field->name) {
      put_string(out_, slot.owner->name + "." + slot.field->name);
    } else {
      put_string(out_, slot.field->name);
    }
    out_ += ':';
    start(graph_.children(object)[type.by_name[index]]);
  }

  void finish(const jvm::Node& node) {
    const Frame& frame = frames_.back();
    State& state = states_[frame.node];
    if (node.kind == Kind::object) {
      --open_objects_;
      out_ += node.size > node.type->by_name.size() ? "]}" : "}}";
    } else {
      if (node.kind == Kind::map && node.size > 0) out_ += ']';
      out_ += node.kind == Kind::map || state.needs_id ? "]}" : "]";
      state = {state.needs_id, frame.before.started, frame.before.open_objects, frame.before.id};
    }
    frames_.pop_back();
  }

  const jvm::Graph& graph_;
  std::vector<State> states_;
  std::vector<Frame> frames_;
  jvm::CopyBudget budget_;
  std::uint32_t open_objects_ = 0;
  std::uint32_t next_id_ = 0;
  bool has_references_ = false;
  std::string& out_;
  std::size_t limit_;
};

}  // namespace

void detail::append_json(std::string& out, ByteView tape, std::size_t limit) {
  jvm::Graph graph;
  const jvm::NodeId root = jvm::read_tape(tape, graph);
  jvm::CopyBudget budget(graph, limit);
  for (jvm::NodeId id = 0; id < graph.size(); ++id) {
    const jvm::Node& node = graph[id];
    if (node.kind == Kind::object && prints_contents(*node.type)) unwrap(graph, id, budget);
  }
  JsonPrinter(graph, out, limit).print(root);
}

std::string to_json(const Value& value) {
  std::string out;
  detail::append_json(out, value.bytes(), SIZE_MAX);
  return out;
}

}  // namespace faro

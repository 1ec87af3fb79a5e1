#pragma once

#include <cstdint>
#include <memory>
#include <typeinfo>
#include <utility>
#include <vector>

#include "faro/base/bytes.h"
#include "faro/base/id.h"

#pragma GCC visibility push(default)

/// Tasks name functions by their index in a table that fills before `main`, in the same order in
/// every process of one binary. Addresses would differ from process to process.
namespace faro {

using FunctionId = Id<struct FunctionTag>;

/// One argument for each partition of a node. It never changes, so copies share it.
using PartitionArguments = std::shared_ptr<const std::vector<Bytes>>;

inline PartitionArguments by_partition(std::vector<Bytes> arguments) {
  return std::make_shared<const std::vector<Bytes>>(std::move(arguments));
}

/// A function and the bytes that it is to be called with.
struct Code {
  FunctionId function;
  std::vector<Bytes> arguments{};  ///< Every job sends them all to each executor that it uses.
  PartitionArguments partition_arguments{};  ///< See Compute::partition_argument.

  friend bool operator==(const Code&, const Code&) = default;
};

namespace detail {

using AnyFunction = void (*)();

FunctionId register_function(AnyFunction function, const char* name) noexcept;
AnyFunction find_function(FunctionId id);

/// `Pointer` must be the type that the function was named with.
template <class Pointer>
Pointer function_at(FunctionId id) {
  return reinterpret_cast<Pointer>(find_function(id));
}

template <auto Function>
struct Registered {
  static inline const FunctionId kId =
      register_function(reinterpret_cast<AnyFunction>(Function), typeid(Registered).name());
};

}  // namespace detail

template <auto Function>
FunctionId function_id() {
  return detail::Registered<Function>::kId;
}

}  // namespace faro

#pragma GCC visibility pop

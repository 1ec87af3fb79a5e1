#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "faro/abi/type.h"
#include "faro/serde/objects.h"
#include "faro/serde/serializer.h"

/// Types of every kind, and values for them.
namespace faro::cli::check {

struct SampleType {
  const char* name;
  const faro_type* type;
  Layout layout = Layout::objects;
};

std::vector<SampleType> sample_types();
/// The type that a self-describing serializer reads any stream as.
const faro_type& dynamic_type();

/// Seeded values, extreme ones among them. No string or list is longer than `longest`, which
/// applies to the outermost one and shrinks with depth.
Objects sample_records(const faro_type& type, std::size_t count, unsigned seed,
                       std::size_t longest = 4);

/// A text for each of the first `count` records, which two share only if they are the same.
std::vector<std::string> show(const faro_type& type, const Objects& records, std::size_t count);

}  // namespace faro::cli::check

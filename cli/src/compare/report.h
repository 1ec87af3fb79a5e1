#pragma once

#include <string>
#include <vector>

#include "compare/advice.h"
#include "compare/codecs.h"
#include "compare/sample.h"
#include "compare/serializers.h"

namespace faro::cli::compare {

/// All that was found. It refers to its caller's data.
struct Report {
  const std::vector<std::string>& paths;
  const Sample& sample;
  const CodecResults& codecs;
  const std::vector<SerializerResults>& serializers;
  const Advice& advice;
  std::string looks_like;  ///< The codec whose magic a plain file starts with, if any.
};

/// What a reader must know to judge the figures, in sentences.
std::vector<std::string> caveats(const Report& report);

std::string to_json(const Report& report);
/// One page that needs no other file and has no script.
std::string to_html(const Report& report);

}  // namespace faro::cli::compare

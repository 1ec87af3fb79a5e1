#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "faro/base/text.h"
#include "support/process.h"

namespace faro::test {

using Texts = std::vector<std::string>;

// Words such as "serializer=kryo" are settings below "spark.".
inline Texts with_settings(Texts arguments, const std::string& settings) {
  for (const std::string& word : split_list(settings, ' '))
    arguments.push_back("--conf=spark." + word);
  return arguments;
}

inline Outcome inspect(Texts arguments, const std::string& settings = "",
                       std::string_view input = {}) {
  arguments.insert(arguments.begin(), "inspect");
  return run_faro(with_settings(arguments, settings), input);
}

inline std::string squeezed(std::string text) {
  const auto both_spaces = [](char a, char b) { return a == ' ' && b == ' '; };
  text.erase(std::unique(text.begin(), text.end(), both_spaces), text.end());
  return text;
}

// The words may be in either stream, with any number of spaces between them.
inline testing::AssertionResult ends(const Outcome& outcome, int status, const Texts& words = {}) {
  const std::string all = squeezed(outcome.out + outcome.err);
  const auto has = [&](const std::string& word) { return all.find(word) != std::string::npos; };
  if (outcome.status == status && std::ranges::all_of(words, has))
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << "status " << outcome.status << ": " << all.substr(0, 2000);
}

inline testing::AssertionResult prints(const Outcome& outcome, const std::string& lines,
                                       int status = 0) {
  if (outcome.status == status && outcome.out == lines) return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << "status " << outcome.status << ": " << outcome.err << outcome.out.substr(0, 500);
}

}  // namespace faro::test

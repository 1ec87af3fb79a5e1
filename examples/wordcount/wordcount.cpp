// Counts the words of text files. docs/install.md shows the ways to build it.
// Usage: wordcount INPUT OUT [--master MASTER] [--conf KEY=VALUE]...

#include <faro/faro.h>

int main(int argc, char** argv) {
  return faro::run(argc, argv, [](faro::Context& sc) {
    if (sc.arguments().size() != 2) {
      throw faro::Error(faro::ErrorCode::invalid_argument, "usage: wordcount INPUT OUT");
    }
    sc.text_file(sc.arguments()[0])
        .flat_map<std::pair<std::string_view, long>>([](std::string_view line, auto& emit) {
          faro::for_each_word(line, [&](std::string_view word) { emit(word, 1); });
        })
        .reduce_by_key(std::plus<>())
        .save_as_text_file(sc.arguments()[1], "\t");
  });
}

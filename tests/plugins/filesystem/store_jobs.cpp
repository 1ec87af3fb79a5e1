// The jobs that the tests of file systems need, and the faro command lacks.
//
// Usage: store_jobs objects IN OBJECTS OUT CHECKPOINTS
//        store_jobs save FORMAT MODE OUT PARTITION_COLUMNS STATEMENT... QUERY

#include "faro/base/text.h"
#include "faro/faro.h"

#ifdef FARO_HAS_SQL
#include "faro/sql/files.h"
#endif

namespace {

void drive(faro::Context& sc) {
  const std::vector<std::string>& words = sc.arguments();
  if (words.at(0) == "objects") {
    sc.set_checkpoint_dir(words.at(4));
    sc.text_file(words.at(1)).checkpoint().save_as_object_file(words.at(2));
    sc.object_file<std::string>(words.at(2)).save_as_text_file(words.at(3));
    return;
  }
#ifdef FARO_HAS_SQL
  const faro::sql::Session session(sc);
  for (std::size_t i = 5; i + 1 < words.size(); ++i) static_cast<void>(session.sql(words[i]));
  session.sql(words.back())
      .write()
      .format(words.at(1))
      .mode(words.at(2))
      .partition_by(faro::split_list(words.at(4)))
      .save(words.at(3));
#endif
}

}  // namespace

int main(int argc, char** argv) { return faro::run(argc, argv, drive); }

#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "faro/base/scratch.h"
#include "faro/core/compute.h"
#include "faro/core/context.h"

namespace faro {

inline constexpr Setting kOutputSync{
    .key = "spark.faro.output.sync",
    .kind = SettingKind::flag,
    .fallback = "true",
    .doc = "Whether a save waits until its output is on the device, and so survives a power cut."};

/// A folder of part files that appears whole or not at all. Attempts write into a hidden folder
/// beside it, and the driver moves only the winners' files into the folder that it then renames.
class OutputFolder {
 public:
  /// Throws if the path exists.
  OutputFolder(Context& context, const std::string& path);
  OutputFolder(const OutputFolder&) = delete;
  OutputFolder& operator=(const OutputFolder&) = delete;
  ~OutputFolder();

  /// Runs a job whose last node has this code, with one more argument for `create_part`. Then it
  /// names each file `part-00000` and so on, with the suffix, and adds `_SUCCESS`.
  void fill(const std::shared_ptr<RddNode>& records, std::string name, Code write,
            std::string_view suffix = {});

  /// The file that this attempt is to write and close.
  static std::unique_ptr<File> create_part(const Compute& compute);

 private:
  Context* context_;
  std::string path_;
  bool sync_;
  std::optional<OwnedFolder> staging_;
};

}  // namespace faro

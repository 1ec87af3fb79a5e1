#pragma once

#include <functional>

#include "faro/io/listing.h"
#include "faro/io/object_parts.h"
#include "faro/registry/registry.h"
#include "faro/serde/type_of.h"
#include "faro/shuffle/batch.h"
#include "faro/shuffle/task_scope.h"

#pragma GCC visibility push(default)

namespace faro {

/// Writes and reads the object files of one type. The references outlive it.
class ObjectFiles {
 public:
  ObjectFiles(const faro_type& type, const Registry& registry, const Conf& conf)
      : type_(&type), registry_(&registry), conf_(&conf) {}

  /// Throws what `write` would for the settings.
  void check_writable() const;
  /// Writes the records that `produce` pushes as a part of a save. It does not close the file.
  void write(WritableFile& file, const ObjectPart& part, const TaskScope& scope,
             const std::function<void(Sink&)>& produce) const;

  /// A partition for each part. Throws if a part has another type, or a folder lacks one.
  FilePartitions list(const FileSystems& systems, const std::vector<std::string>& paths) const;
  /// Pushes the records of the part that one partition's argument names.
  void read(const FileSystems& systems, ByteView argument, const TaskScope& scope, Sink& out) const;

 private:
  const faro_type* type_;
  const Registry* registry_;
  const Conf* conf_;
};

}  // namespace faro

#pragma GCC visibility pop

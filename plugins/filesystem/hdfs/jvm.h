#pragma once

#include <functional>
#include <string>
#include <vector>

#include "java.h"

/// The process's one JVM, which has Hadoop's client on its class path and never ends.
namespace faro::hdfs {

/// Loads it, unless that has been done. The options of the first call hold.
void start_jvm(const std::vector<std::string>& options);

/// Runs `work` on a thread of the JVM's, waits for it, and throws what it threw. The caller's own
/// thread would not do: a task may be on a fiber's stack, which a JVM takes for an overflow.
void in_jvm(const std::function<void(const Java&)>& work);

/// A Java object that outlasts one call of `in_jvm`.
class Kept {
 public:
  Kept() = default;
  Kept(const Kept&) = delete;
  Kept& operator=(const Kept&) = delete;
  /// Closes it too, if it is Closeable, and reports no error.
  ~Kept();

  /// At most once.
  void keep(const Java& java, jobject object) { object_ = java->NewGlobalRef(object); }
  /// Null until then.
  jobject get() const { return object_; }

 private:
  jobject object_ = nullptr;
};

}  // namespace faro::hdfs

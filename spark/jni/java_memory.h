#pragma once

#include <jni.h>

#include <cstddef>

#include "faro/shuffle/embed.h"

namespace faro::jni {

/// Memory hooks that call a WriterMemory. They run on the Java thread that called faro.
class JavaMemory {
 public:
  JavaMemory(JNIEnv* env, jobject memory);
  JavaMemory(const JavaMemory&) = delete;
  JavaMemory& operator=(const JavaMemory&) = delete;
  ~JavaMemory();

  const faro_memory* hooks() const { return &hooks_; }

 private:
  JNIEnv* env() const;
  bool reserve(std::size_t bytes, bool required) const;
  void release(std::size_t bytes) const;

  faro_memory hooks_;
  JavaVM* vm_ = nullptr;
  jmethodID reserve_ = nullptr;
  jmethodID release_ = nullptr;
  jobject memory_ = nullptr;
};

}  // namespace faro::jni

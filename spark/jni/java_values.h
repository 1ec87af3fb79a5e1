#pragma once

#include <jni.h>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

/// Copies between Java's values and C++'s.
namespace faro::jni {

/// Unwinds to the entry point while a Java exception is pending.
struct PendingException {};

void check_pending(JNIEnv* env);

/// Texts come as bytes, since JNI's own strings are not UTF-8.
std::string to_string(JNIEnv* env, jbyteArray text);

/// A byte[][] as a list that ends with NULL.
class TextList {
 public:
  TextList(JNIEnv* env, jobjectArray texts);
  TextList(const TextList&) = delete;
  TextList& operator=(const TextList&) = delete;

  const char* const* get() const { return pointers_.data(); }

 private:
  std::vector<std::string> texts_;
  std::vector<const char*> pointers_;
};

jlongArray to_java(JNIEnv* env, std::span<const std::uint64_t> numbers);

/// In a catch block: makes the C++ exception a pending Java one, through `Native.raise`.
void raise_in_java(JNIEnv* env, jclass native) noexcept;

}  // namespace faro::jni

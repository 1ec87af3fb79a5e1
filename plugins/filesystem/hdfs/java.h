#pragma once

#include <jni.h>

#include <string>
#include <string_view>
#include <type_traits>

#include "faro/base/error.h"

namespace faro::hdfs {

/// A Java exception. Its message is fit for a user.
class JavaError : public Error {
 public:
  enum class Cause : std::uint8_t { missing_file, no_answer, other };

  JavaError(Cause cause, const std::string& message)
      : Error(ErrorCode::io, message), cause_(cause) {}

  Cause cause() const { return cause_; }

 private:
  Cause cause_;
};

/// A method's name and its JNI signature.
struct Method {
  const char* name;
  const char* signature;
};

/// Calls into the JVM from one of its threads, and throws a JavaError for each Java exception.
class Java {
 public:
  explicit Java(JNIEnv* env) : env_(env) {}

  JNIEnv* operator->() const { return env_; }

  template <class Result = jobject, class... Arguments>
  Result call(jobject object, Method method, Arguments... arguments) const {
    jmethodID id = find(object, method);
    if constexpr (std::is_void_v<Result>) {
      env_->CallVoidMethod(object, id, arguments...);
      check();
    } else if constexpr (std::is_same_v<Result, bool>) {
      return checked(env_->CallBooleanMethod(object, id, arguments...)) == JNI_TRUE;
    } else if constexpr (std::is_same_v<Result, jshort>) {
      return checked(env_->CallShortMethod(object, id, arguments...));
    } else if constexpr (std::is_same_v<Result, jint>) {
      return checked(env_->CallIntMethod(object, id, arguments...));
    } else if constexpr (std::is_same_v<Result, jlong>) {
      return checked(env_->CallLongMethod(object, id, arguments...));
    } else {
      return checked(env_->CallObjectMethod(object, id, arguments...));
    }
  }
  template <class Result = jobject, class... Arguments>
  Result call_static(const char* class_name, Method method, Arguments... arguments) const {
    jclass type = find_class(class_name);
    jmethodID id = checked(env_->GetStaticMethodID(type, method.name, method.signature));
    if constexpr (std::is_void_v<Result>) {
      env_->CallStaticVoidMethod(type, id, arguments...);
      check();
    } else {
      return checked(env_->CallStaticObjectMethod(type, id, arguments...));
    }
  }
  template <class... Arguments>
  jobject make(const char* class_name, const char* signature, Arguments... arguments) const {
    jclass type = find_class(class_name);
    jmethodID id = checked(env_->GetMethodID(type, "<init>", signature));
    return checked(env_->NewObject(type, id, arguments...));
  }

  /// Calls `visit` with each element of an array, and then frees the references that it made.
  template <class Visit>
  void for_each(jobject array, Visit visit) const {
    auto* elements = static_cast<jobjectArray>(array);
    for (jsize i = 0, count = env_->GetArrayLength(elements); i < count; ++i) {
      const Frame frame(*this);
      visit(env_->GetObjectArrayElement(elements, i));
    }
  }

  jclass find_class(const char* name) const { return checked(env_->FindClass(name)); }
  bool is(jobject object, const char* class_name) const {
    return env_->IsInstanceOf(object, find_class(class_name)) == JNI_TRUE;
  }
  /// These two convert true UTF-8, which JNI's own is not.
  jobject string(std::string_view text) const;
  std::string text(jobject object) const;

  void check() const;
  template <class Value>
  Value checked(Value value) const {
    check();
    return value;
  }

  /// Frees the local references that are made while it lives.
  class Frame {
   public:
    explicit Frame(const Java& java) : env_(java.env_) { java.checked(env_->PushLocalFrame(32)); }
    Frame(const Frame&) = delete;
    Frame& operator=(const Frame&) = delete;
    ~Frame() { env_->PopLocalFrame(nullptr); }

   private:
    JNIEnv* env_;
  };

 private:
  jmethodID find(jobject object, Method method) const;
  JavaError describe(jobject exception) const;

  JNIEnv* env_;
  mutable bool describing_ = false;
};

}  // namespace faro::hdfs

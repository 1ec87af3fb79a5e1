#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "faro/core/compute.h"
#include "faro/core/rdd.h"
#include "faro/core/to_text.h"

namespace faro {
namespace detail {

using FormatLines = void (*)(const Batch& batch, std::string_view separator, Buffer& out);

/// `write` calls write_lines.
void save_lines(Context& context, const std::shared_ptr<RddNode>& records,
                const std::string& folder, std::string_view separator, FunctionId write);
void write_lines(const Compute& compute, FormatLines format);

template <class T, bool Separated>
void compute_lines(const Compute& compute, Sink&) {
  write_lines(compute, [](const Batch& batch, std::string_view separator, Buffer& out) {
    for (const T& record : batch.as<T>()) {
      if constexpr (Separated) {
        append_fields(out, record, separator);
      } else {
        append_text(out, record);
      }
      out.append_le('\n');
    }
  });
}

}  // namespace detail

template <class T>
void Rdd<T>::save_as_text_file(const std::string& folder) const {
  detail::save_lines(*context_, node_, folder, {}, function_id<detail::compute_lines<T, false>>());
}

template <class T>
void Rdd<T>::save_as_text_file(const std::string& folder, std::string_view separator) const {
  detail::save_lines(*context_, node_, folder, separator,
                     function_id<detail::compute_lines<T, true>>());
}

}  // namespace faro

#include "generic_storage.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <new>
#include <utility>
#include <vector>

#include "faro/base/bytes.h"
#include "faro/kit/boundary.h"
#include "faro/serde/detail/jvm/tape.h"

namespace faro {
namespace {

std::uint8_t* at(const void* objects, std::size_t stride, std::size_t index) {
  return static_cast<std::uint8_t*>(const_cast<void*>(objects)) + index * stride;
}

Allocation& allocation_at(const void* objects, std::size_t stride, std::size_t index) {
  return *reinterpret_cast<Allocation*>(at(objects, stride, index));
}

bool owns(const faro_type* type) {
  return type != nullptr && static_cast<const GenericType*>(type)->owns;
}

/// Calls `visit` with each allocation that some objects own, and its size in bytes. It recurses
/// only inside one object, since allocations can nest deeper than a stack holds.
template <class Visit>
class AllocationWalk {
 public:
  explicit AllocationWalk(Visit visit) : visit_(visit) {}

  void run(const faro_type& type, const void* objects, std::size_t stride, std::size_t count) {
    find(type, objects, stride, count);
    while (!pending_.empty()) {
      const auto [element, allocation] = pending_.back();
      pending_.pop_back();
      find(*element, allocation.data, element->size, allocation.size);
      visit_(allocation.data, allocation.capacity * element->size);
    }
  }

 private:
  void find(const faro_type& type, const void* objects, std::size_t stride, std::size_t count) {
    for (std::size_t i = 0; i < count && owns(&type); ++i) {
      if (type.kind == FARO_KIND_TUPLE || type.kind == FARO_KIND_RECORD) {
        for (const faro_field* field : std::span(type.fields, type.field_count)) {
          find(*field->type, at(objects, stride, i) + field->offset, 0, 1);
        }
      } else if (type.kind == FARO_KIND_ARRAY) {
        find(*type.element, at(objects, stride, i), type.element->size, type.length);
      } else {
        found(type.kind == FARO_KIND_MAP ? type.element->element : type.element,
              allocation_at(objects, stride, i));
      }
    }
  }

  void found(const faro_type* element, const Allocation& allocation) {
    if (allocation.capacity == 0) return;
    if (owns(element)) {
      pending_.emplace_back(element, allocation);
    } else {
      visit_(allocation.data, allocation.capacity * (element != nullptr ? element->size : 1));
    }
  }

  Visit visit_;
  std::vector<std::pair<const faro_type*, Allocation>> pending_;
};

void reserve(Allocation& allocation, std::size_t count, std::size_t item_size) {
  if (allocation.capacity == 0) allocation = {};
  if (count <= allocation.capacity) return;
  const std::size_t capacity = std::max(count, 2 * allocation.size);
  void* const data = reallocarray(allocation.data, capacity, item_size);
  if (data == nullptr) throw std::bad_alloc();
  allocation = {data, allocation.size, capacity};
}

faro_status construct(const faro_type* self, void* memory, std::size_t count, faro_error*) {
  std::fill_n(static_cast<std::uint8_t*>(memory), count * self->size, 0);
  return FARO_OK;
}

void destroy(const faro_type* self, void* objects, std::size_t count) {
  AllocationWalk([](void* data, std::size_t) {
    std::free(data);
  }).run(*self, objects, self->size, count);
}

std::size_t heap_bytes(const faro_type* self, const void* objects, std::size_t stride,
                       std::size_t count) {
  std::size_t bytes = 0;
  AllocationWalk([&](void*, std::size_t size) {
    bytes += size;
  }).run(*self, objects, stride, count);
  return bytes;
}

void view(const faro_type* self, const void* objects, std::size_t stride, std::size_t count,
          faro_span* spans) {
  static constexpr std::uint8_t kNullValue = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const Allocation& allocation = allocation_at(objects, stride, i);
    spans[i] = {allocation.data, allocation.size};
    if (self->kind == FARO_KIND_DYNAMIC && allocation.size == 0)
      spans[i] = {at(&kNullValue, 0, 0), 1};
  }
}

faro_status resize(const faro_type* self, void* objects, std::size_t stride, std::size_t count,
                   faro_span* spans, faro_error* error) {
  return kit::guard(error, [&] {
    const faro_type* element = self->element;
    for (std::size_t i = 0; i < count; ++i) {
      Allocation& allocation = allocation_at(objects, stride, i);
      const std::size_t size = spans[i].size;
      reserve(allocation, size, element->size);
      if (size < allocation.size) {
        destroy(element, at(allocation.data, element->size, size), allocation.size - size);
      } else {
        construct(element, at(allocation.data, element->size, allocation.size),
                  size - allocation.size, error);
      }
      allocation.size = size;
      spans[i].data = allocation.data;
    }
  });
}

faro_status assign(const faro_type* self, void* objects, std::size_t stride, std::size_t count,
                   const faro_span* spans, faro_error* error) {
  return kit::guard(error, [&] {
    for (std::size_t i = 0; i < count; ++i) {
      const ByteView bytes(static_cast<const std::uint8_t*>(spans[i].data), spans[i].size);
      if (self->kind == FARO_KIND_DYNAMIC) jvm::check_tape(bytes);
      Allocation& allocation = allocation_at(objects, stride, i);
      reserve(allocation, bytes.size(), 1);
      copy_bytes(allocation.data, bytes.data(), bytes.size());
      allocation.size = bytes.size();
    }
  });
}

// A map is the list of its entries.
faro_status lend_entries(const faro_type* self, const void* objects, std::size_t stride,
                         std::size_t count, void* stand_ins, faro_error*) {
  destroy(self->element, stand_ins, count);
  for (std::size_t i = 0; i < count; ++i) {
    const Allocation& entries = allocation_at(objects, stride, i);
    allocation_at(stand_ins, sizeof(Allocation), i) = {entries.data, entries.size, 0};
  }
  return FARO_OK;
}

faro_status take_entries(const faro_type*, void* objects, std::size_t stride, std::size_t count,
                         void* stand_ins, faro_error*) {
  for (std::size_t i = 0; i < count; ++i) {
    std::swap(allocation_at(objects, stride, i), allocation_at(stand_ins, sizeof(Allocation), i));
  }
  return FARO_OK;
}

}  // namespace

void add_generic_functions(GenericType& type) {
  type.construct = construct;
  type.destroy = destroy;
  type.heap_bytes = heap_bytes;
  if (type.kind >= FARO_KIND_STRING && type.kind <= FARO_KIND_DYNAMIC) {
    type.view = view;
    type.assign = assign;
  } else if (type.kind == FARO_KIND_OPTIONAL || type.kind == FARO_KIND_LIST) {
    type.view = view;
    type.resize = resize;
  } else if (type.kind == FARO_KIND_MAP) {
    type.to_stand_in = lend_entries;
    type.from_stand_in = take_entries;
  }
}

}  // namespace faro

#include "generic_storage.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <new>
#include <utility>

#include "faro/base/bytes.h"
#include "faro/kit/boundary.h"
#include "faro/kit/jvm/tape.h"

namespace faro {
namespace {

std::uint8_t* at(const void* objects, std::size_t stride, std::size_t index) {
  return static_cast<std::uint8_t*>(const_cast<void*>(objects)) + index * stride;
}

Block& block_at(const void* objects, std::size_t stride, std::size_t index) {
  return *reinterpret_cast<Block*>(at(objects, stride, index));
}

/// Calls `visit` with each block that the objects own, after those inside it, and its items' size.
template <class Visit>
void for_each_block(const faro_type& type, const void* objects, std::size_t stride,
                    std::size_t count, const Visit& visit) {
  if (!static_cast<const GenericType&>(type).owns) return;
  const faro_type* element = type.kind == FARO_KIND_MAP ? type.element->element : type.element;
  for (std::size_t i = 0; i < count; ++i) {
    if (type.kind == FARO_KIND_TUPLE || type.kind == FARO_KIND_RECORD) {
      for (const faro_field* field : std::span(type.fields, type.field_count)) {
        for_each_block(*field->type, at(objects, stride, i) + field->offset, 0, 1, visit);
      }
    } else if (type.kind == FARO_KIND_ARRAY) {
      for_each_block(*element, at(objects, stride, i), element->size, type.length, visit);
    } else if (const Block& block = block_at(objects, stride, i); block.capacity > 0) {
      if (element != nullptr)
        for_each_block(*element, block.data, element->size, block.size, visit);
      visit(block, element != nullptr ? element->size : 1);
    }
  }
}

void reserve(Block& block, std::size_t count, std::size_t item_size) {
  if (block.capacity == 0) block = {};
  if (count <= block.capacity) return;
  const std::size_t capacity = std::max(count, 2 * block.size);
  void* const data = reallocarray(block.data, capacity, item_size);
  if (data == nullptr) throw std::bad_alloc();
  block = {data, block.size, capacity};
}

faro_status construct(const faro_type* self, void* memory, std::size_t count, faro_error*) {
  std::fill_n(static_cast<std::uint8_t*>(memory), count * self->size, 0);
  return FARO_OK;
}

void destroy(const faro_type* self, void* objects, std::size_t count) {
  for_each_block(*self, objects, self->size, count,
                 [](const Block& block, std::size_t) { std::free(block.data); });
}

std::size_t heap_bytes(const faro_type* self, const void* objects, std::size_t stride,
                       std::size_t count) {
  std::size_t bytes = 0;
  for_each_block(*self, objects, stride, count, [&](const Block& block, std::size_t item_size) {
    bytes += block.capacity * item_size;
  });
  return bytes;
}

void view(const faro_type* self, const void* objects, std::size_t stride, std::size_t count,
          faro_span* spans) {
  static constexpr std::uint8_t kNullValue = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const Block& block = block_at(objects, stride, i);
    spans[i] = {block.data, block.size};
    if (self->kind == FARO_KIND_DYNAMIC && block.size == 0) spans[i] = {at(&kNullValue, 0, 0), 1};
  }
}

faro_status resize(const faro_type* self, void* objects, std::size_t stride, std::size_t count,
                   faro_span* spans, faro_error* error) {
  return kit::guard(error, [&] {
    const faro_type* element = self->element;
    for (std::size_t i = 0; i < count; ++i) {
      Block& block = block_at(objects, stride, i);
      const std::size_t size = spans[i].size;
      reserve(block, size, element->size);
      if (size < block.size) {
        destroy(element, at(block.data, element->size, size), block.size - size);
      } else {
        construct(element, at(block.data, element->size, block.size), size - block.size, error);
      }
      block.size = size;
      spans[i].data = block.data;
    }
  });
}

faro_status assign(const faro_type* self, void* objects, std::size_t stride, std::size_t count,
                   const faro_span* spans, faro_error* error) {
  return kit::guard(error, [&] {
    for (std::size_t i = 0; i < count; ++i) {
      const ByteView bytes(static_cast<const std::uint8_t*>(spans[i].data), spans[i].size);
      if (self->kind == FARO_KIND_DYNAMIC) kit::jvm::check_tape(bytes);
      Block& block = block_at(objects, stride, i);
      reserve(block, bytes.size(), 1);
      copy_bytes(block.data, bytes.data(), bytes.size());
      block.size = bytes.size();
    }
  });
}

// A map is the list of its entries.
faro_status lend_entries(const faro_type* self, const void* objects, std::size_t stride,
                         std::size_t count, void* stand_ins, faro_error*) {
  destroy(self->element, stand_ins, count);
  for (std::size_t i = 0; i < count; ++i) {
    const Block& entries = block_at(objects, stride, i);
    block_at(stand_ins, sizeof(Block), i) = {entries.data, entries.size, 0};
  }
  return FARO_OK;
}

faro_status take_entries(const faro_type*, void* objects, std::size_t stride, std::size_t count,
                         void* stand_ins, faro_error*) {
  for (std::size_t i = 0; i < count; ++i) {
    std::swap(block_at(objects, stride, i), block_at(stand_ins, sizeof(Block), i));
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

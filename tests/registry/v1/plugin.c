/* One component of each kind, built on the headers of ABI version 1. Neither those nor this file
 * follow later versions: every faro has to load it, and it has to pass `faro check-plugin`. */
#include "faro/abi/plugin.h"

#include <string.h>

static faro_status append(faro_buffer* out, const void* bytes, size_t size, faro_error* error) {
  const faro_status status = out->reserve(out, size, error);
  if (status != FARO_OK || size == 0) return status;
  memcpy(out->data + out->size, bytes, size);
  out->size += size;
  return FARO_OK;
}

/* The codec copies. */

static faro_status compress(void* state, const uint8_t* input, size_t size, int32_t then,
                            faro_buffer* out, faro_error* error) {
  (void)state, (void)then;
  return append(out, input, size, error);
}

static faro_status decompress(void* state, const uint8_t* input, size_t size, size_t* consumed,
                              size_t enough, faro_buffer* out, faro_error* error) {
  (void)state;
  *consumed = size < enough ? size : enough;
  return append(out, input, *consumed, error);
}

static size_t block_size(const faro_settings* settings) {
  return (size_t)settings->number(settings, "v1.blockSize");
}

/* The serializer copies numbers of 64 bits. */

static faro_status plan(const faro_plan_request* request, void** state, faro_error* error) {
  *state = NULL;
  if (request->type->kind == FARO_KIND_I64 && request->type->size == 8) return FARO_OK;
  return faro_fail(error, FARO_UNSUPPORTED, "only i64");
}

static faro_status open_stream(const void* shared, void** state, faro_error* error) {
  (void)shared, (void)error;
  *state = NULL;
  return FARO_OK;
}

static void close_nothing(void* state) { (void)state; }

static faro_status encode(void* state, const void* records, size_t count, faro_buffer* out,
                          size_t* ends, faro_error* error) {
  (void)state;
  for (size_t i = 0; ends != NULL && i < count; ++i) ends[i] = out->size + 8 * (i + 1);
  return append(out, records, 8 * count, error);
}

static faro_status decode(void* state, const uint8_t* input, size_t size, size_t* consumed,
                          void* records, size_t capacity, size_t* produced, faro_error* error) {
  (void)state, (void)error;
  *produced = size / 8 < capacity ? size / 8 : capacity;
  *consumed = 8 * *produced;
  if (*consumed > 0) memcpy(records, input, *consumed);
  return FARO_OK;
}

/* The shuffle manager makes each row a piece, in a file for its partition. */

static faro_status open_writer(faro_map_task* task, void** state, faro_error* error) {
  *state = task;
  return task->hold(task, 0, error);
}

static faro_status write_rows(void* state, const faro_rows* rows, faro_error* error) {
  faro_map_task* task = state;
  for (size_t i = 0, start = 0; i < rows->count; start = rows->ends[i++]) {
    if (rows->ends[i] == start) continue;
    const uint32_t partition = rows->partitions[i];
    faro_span piece;
    faro_status status =
        task->compress(task, rows->data + start, rows->ends[i] - start, &piece, error);
    if (status != FARO_OK) return status;
    status = task->write_block(task, partition, partition, piece.data, piece.size, error);
    if (status != FARO_OK) return status;
  }
  return FARO_OK;
}

static faro_status nothing_is_held(void* state, faro_error* error) {
  (void)state, (void)error;
  return FARO_OK;
}

static faro_status register_classes(const faro_settings* settings, faro_classes* classes,
                                    faro_error* error) {
  static const faro_type number = {sizeof number, FARO_KIND_I32};
  static const faro_field x = {sizeof x, "x", &number};
  static const faro_field* const fields[] = {&x, NULL};
  static const faro_type point = {.struct_size = sizeof point,
                                  .kind = FARO_KIND_RECORD,
                                  .name = "v1.Point",
                                  .fields = fields,
                                  .field_count = 1};
  (void)settings;
  const faro_status status = classes->describe(classes, &point, error);
  return status != FARO_OK ? status : classes->add(classes, point.name, FARO_NEXT_CLASS_ID, error);
}

static const faro_setting setting = {.struct_size = sizeof setting,
                                     .key = "v1.blockSize",
                                     .kind = FARO_SETTING_SIZE,
                                     .fallback = "3",
                                     .min = 1,
                                     .unit = "k",
                                     .trials = "1,5"};
static const faro_setting* const settings[] = {&setting, NULL};
static const faro_info info = {sizeof info, "v1", "first", "Frozen", settings};

static const faro_codec codec = {.struct_size = sizeof codec,
                                 .info = &info,
                                 .flags = FARO_CODEC_CONCATENATES,
                                 .compress = compress,
                                 .decompress = decompress,
                                 .block_size = block_size};
static const faro_serializer serializer = {.struct_size = sizeof serializer,
                                           .info = &info,
                                           .flags = FARO_SERIALIZER_RELOCATABLE,
                                           .plan = plan,
                                           .free_plan = close_nothing,
                                           .open_encoder = open_stream,
                                           .encode = encode,
                                           .close_encoder = close_nothing,
                                           .open_decoder = open_stream,
                                           .decode = decode,
                                           .close_decoder = close_nothing};
static const faro_shuffle shuffle = {.struct_size = sizeof shuffle,
                                     .info = &info,
                                     .open_writer = open_writer,
                                     .write = write_rows,
                                     .spill = nothing_is_held,
                                     .finish = nothing_is_held,
                                     .close_writer = close_nothing};
static const faro_registrator registrator = {sizeof registrator, &info, register_classes};

const faro_plugin* faro_plugin_entry(uint32_t host_version) {
  static const faro_codec* const codecs[] = {&codec, NULL};
  static const faro_serializer* const serializers[] = {&serializer, NULL};
  static const faro_shuffle* const shuffles[] = {&shuffle, NULL};
  static const faro_registrator* const registrators[] = {&registrator, NULL};
  static const faro_plugin plugin = {sizeof plugin, 1, codecs, serializers, shuffles, registrators};
  return host_version >= 1 ? &plugin : NULL;
}

/* A codec that copies, and whose setting makes it change a byte or drop one. */
#include <faro/abi/plugin.h>
#include <string.h>

static faro_status append(const uint8_t* input, size_t size, faro_buffer* out, faro_error* error) {
  const faro_status status = size > 0 ? out->reserve(out, size, error) : FARO_OK;
  if (size == 0 || status != FARO_OK) return status;
  memcpy(out->data + out->size, input, size);
  out->size += size;
  return FARO_OK;
}

static faro_status open_compressor(const faro_settings* settings, void** state, faro_error* error) {
  (void)error;
  *state = (void*)settings->text(settings, "test.lossy.fault");
  return FARO_OK;
}

static faro_status compress(void* state, const uint8_t* input, size_t size, int32_t then,
                            faro_buffer* out, faro_error* error) {
  (void)then;
  const faro_status status = append(input, size, out, error);
  if (size == 0 || status != FARO_OK) return status;
  if (strcmp(state, "changes") == 0) out->data[out->size - 1] ^= 1;
  if (strcmp(state, "drops") == 0) --out->size;
  return FARO_OK;
}

static faro_status decompress(void* state, const uint8_t* input, size_t size, size_t* consumed,
                              size_t enough, faro_buffer* out, faro_error* error) {
  (void)state;
  *consumed = size < enough ? size : enough;
  return append(input, *consumed, out, error);
}

static const faro_setting fault = {.struct_size = sizeof(faro_setting),
                                   .key = "test.lossy.fault",
                                   .fallback = "none",
                                   .trials = "changes,drops"};
static const faro_setting* const declared[] = {&fault, NULL};
static const faro_info info = {
    .struct_size = sizeof(faro_info), .name = "lossy", .settings = declared};
static const faro_codec codec = {.struct_size = sizeof(faro_codec),
                                 .info = &info,
                                 .open_compressor = open_compressor,
                                 .compress = compress,
                                 .decompress = decompress};
static const faro_codec* const codecs[] = {&codec, NULL};
static const faro_plugin plugin = {
    .struct_size = sizeof(faro_plugin), .abi_version = FARO_ABI_VERSION, .codecs = codecs};

const faro_plugin* faro_plugin_entry(uint32_t host_version) {
  (void)host_version;
  return &plugin;
}

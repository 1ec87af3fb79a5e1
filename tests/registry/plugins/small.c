/* A codec that takes the name of a built-in one. The build sets VERSION and DECOMPRESS. */
#include <faro/abi/plugin.h>

static faro_status decline(void* state, const uint8_t* input, size_t size, int32_t then,
                           faro_buffer* out, faro_error* error) {
  (void)state, (void)input, (void)size, (void)then, (void)out;
  return faro_fail(error, FARO_UNSUPPORTED, "the small plugin declines");
}

__attribute__((unused)) static faro_status refuse(void* state, const uint8_t* input, size_t size,
                                                  size_t* consumed, size_t enough, faro_buffer* out,
                                                  faro_error* error) {
  (void)consumed, (void)enough;
  return decline(state, input, size, FARO_END, out, error);
}

const faro_plugin* faro_plugin_entry(uint32_t host_version) {
  static const faro_info info = {sizeof info, "lz4", "small, Tiny"};
  static const faro_codec codec = {
      .struct_size = sizeof codec, .info = &info, .compress = decline, .decompress = DECOMPRESS};
  static const faro_codec* const codecs[] = {&codec, NULL};
  static const faro_plugin plugin = {sizeof plugin, VERSION, codecs};
  (void)host_version;
  return &plugin;
}

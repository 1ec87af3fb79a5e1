/* A run-length codec, as a faro plugin in plain C. docs/plugins.md walks through it.
 *
 *     cc -O2 -shared -fPIC -I "$FARO/registry/include" rle.c -o rle.so
 *
 * A stream is packets. A first byte n below 128 is followed by n + 1 bytes, which stand for
 * themselves. Any other is followed by one byte, which stands for n - 125 of its kind.
 */
#include <faro/abi/plugin.h>
#include <string.h>

enum { LONGEST_LITERAL = 128, SHORTEST_RUN = 3, LONGEST_RUN = 130, RUN_BIAS = 125 };

static size_t run_at(const uint8_t* at, const uint8_t* end) {
  size_t length = 1;
  while (length < LONGEST_RUN && at + length < end && at[length] == at[0]) ++length;
  return length;
}

/* It holds nothing back, so it needs no state, and whatever `then` asks for is done. */
static faro_status compress(void* state, const uint8_t* input, size_t size, int32_t then,
                            faro_buffer* out, faro_error* error) {
  (void)state, (void)then;
  if (size == 0) return FARO_OK;
  const faro_status status = out->reserve(out, size + size / LONGEST_LITERAL + 1, error);
  if (status != FARO_OK) return status;

  for (const uint8_t* end = input + size; input < end;) {
    size_t length = run_at(input, end);
    if (length >= SHORTEST_RUN) {
      out->data[out->size++] = (uint8_t)(length + RUN_BIAS);
      out->data[out->size++] = *input;
    } else {
      while (length < LONGEST_LITERAL && input + length < end &&
             run_at(input + length, end) < SHORTEST_RUN) {
        ++length;
      }
      out->data[out->size++] = (uint8_t)(length - 1);
      memcpy(out->data + out->size, input, length);
      out->size += length;
    }
    input += length;
  }
  return FARO_OK;
}

static faro_status decompress(void* state, const uint8_t* input, size_t size, size_t* consumed,
                              size_t enough, faro_buffer* out, faro_error* error) {
  (void)state;
  const size_t before = out->size;
  for (*consumed = 0; *consumed < size && out->size - before < enough;) {
    const uint8_t* packet = input + *consumed;
    const int literal = packet[0] < LONGEST_LITERAL;
    const size_t length = (size_t)(literal ? packet[0] + 1 : packet[0] - RUN_BIAS);
    const size_t stored = literal ? 1 + length : 2;
    /* The host offers an incomplete packet again, or reports that the stream is cut short. */
    if (stored > size - *consumed) break;

    const faro_status status = out->reserve(out, length, error);
    if (status != FARO_OK) return status;
    if (literal) {
      memcpy(out->data + out->size, packet + 1, length);
    } else {
      memset(out->data + out->size, packet[1], length);
    }
    out->size += length;
    *consumed += stored;
  }
  return FARO_OK;
}

static const faro_info info = {
    .struct_size = sizeof(faro_info), .name = "rle", .summary = "Run-length packets"};

static const faro_codec codec = {.struct_size = sizeof(faro_codec),
                                 .info = &info,
                                 .flags = FARO_CODEC_CONCATENATES,
                                 .compress = compress,
                                 .decompress = decompress};

static const faro_codec* const codecs[] = {&codec, NULL};

static const faro_plugin plugin = {
    .struct_size = sizeof(faro_plugin), .abi_version = FARO_ABI_VERSION, .codecs = codecs};

const faro_plugin* faro_plugin_entry(uint32_t host_version) {
  (void)host_version;
  return &plugin;
}

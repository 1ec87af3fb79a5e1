/* A host that is built on the embedding API of release 1.0. Neither that header nor this file
 * follows later releases. It passes a struct of each kind that a lone instance takes, and prints
 * what comes back. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "faro/shuffle/embed.h"

static faro_error error = {.struct_size = sizeof error};

static void check(faro_status status) {
  if (status == FARO_OK) return;
  fprintf(stderr, "%s\n", error.message);
  exit(1);
}

static int32_t reserve(void* held, size_t bytes, int32_t required) {
  (void)required;
  *(size_t*)held += bytes;
  return 1;
}

static void release(void* held, size_t bytes) { *(size_t*)held -= bytes; }

static void print_rows(faro_instance* faro, const faro_output* output) {
  const faro_span status = {(void*)output->map_status, output->map_status_size};
  const faro_reader_options options = {sizeof options, 7, FARO_FORMAT_ROWS, 0, 2, 3, 1, &status, 1};
  faro_reader* reader;
  check(faro_reader_open(faro, &options, &reader, &error));
  for (;;) {
    const faro_chunk* chunk;
    check(faro_reader_next(reader, &chunk, &error));
    if (chunk == NULL) break;
    for (size_t i = 0, start = 0; i < chunk->count; start = chunk->ends[i++]) {
      printf("map %" PRIu32 ", partition %" PRIu32 ": %.*s\n", chunk->map, chunk->partition,
             (int)(chunk->ends[i] - start), (const char*)chunk->data + start);
    }
    faro_chunk_release(chunk);
  }
  faro_metrics metrics = {.struct_size = sizeof metrics};
  check(faro_reader_metrics(reader, &metrics, &error));
  printf("read %" PRIu64 " rows in %" PRIu64 " blocks\n", metrics.rows, metrics.local_blocks);
  faro_reader_close(reader);
}

int main(void) {
  size_t held = 0;
  const faro_memory memory = {sizeof memory, &held, reserve, release};
  const char* const settings[] = {"spark.io.compression.codec=zstd", NULL};
  const faro_options options = {sizeof options, settings, NULL, NULL, &memory};
  faro_instance* faro;
  check(faro_open(&options, &faro, &error));

  const faro_writer_options map = {sizeof map, 7, 3, 2, FARO_FORMAT_ROWS};
  const size_t ends[] = {5, 9};
  const uint32_t partitions[] = {1, 0};
  const faro_row_batch rows = {sizeof rows, "applepear", 9, ends, partitions, 2};
  faro_writer* writer;
  const faro_output* output;
  check(faro_writer_open(faro, &map, &writer, &error));
  check(faro_writer_write_rows(writer, &rows, &error));
  printf("the writer holds %s\n", held > 0 ? "memory" : "nothing");
  check(faro_writer_commit(writer, &output, &error));

  faro_map_info info = {.struct_size = sizeof info};
  check(faro_map_status_info(output->map_status, output->map_status_size, &info, &error));
  printf("shuffle %" PRIu32 " has %" PRIu64 " rows\n", info.shuffle, info.rows);
  print_rows(faro, output);

  faro_writer_close(writer);
  faro_close(faro);
  printf("%zu bytes are left\n", held);
  return 0;
}

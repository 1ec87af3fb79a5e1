/* A shuffle between two processes. Each writes half of the numbers from 1 to 1,000,000, and reads
 * one partition: the even numbers, or the odd ones. docs/embedding.md says how to build it. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "faro/shuffle/embed.h"

enum { PROCESSES = 2, NUMBERS_EACH = 500000, BATCH = 1000 };

static faro_error error = {.struct_size = sizeof error};

static void fail(const char* message) {
  fprintf(stderr, "two_processes: %s\n", message);
  exit(1);
}

static void check(faro_status status) {
  if (status != FARO_OK) fail(error.message);
}

static void write_numbers(faro_writer* writer, uint64_t first) {
  uint64_t numbers[BATCH];
  size_t ends[BATCH];
  uint32_t partitions[BATCH];
  const faro_row_batch rows = {sizeof rows, numbers, sizeof numbers, ends, partitions, BATCH};
  for (uint64_t next = first; next < first + NUMBERS_EACH;) {
    for (size_t i = 0; i < BATCH; ++i) {
      numbers[i] = next++;
      ends[i] = (i + 1) * sizeof numbers[i];
      partitions[i] = (uint32_t)(numbers[i] % PROCESSES);
    }
    check(faro_writer_write_rows(writer, &rows, &error));
  }
}

static void sum_partition(faro_instance* faro, uint32_t partition, const faro_span* statuses) {
  const faro_reader_options options = {.struct_size = sizeof options,
                                       .first_partition = partition,
                                       .partition_count = 1,
                                       .map_count = PROCESSES,
                                       .map_statuses = statuses,
                                       .map_status_count = PROCESSES};
  faro_reader* reader;
  check(faro_reader_open(faro, &options, &reader, &error));
  uint64_t count = 0;
  uint64_t sum = 0;
  for (;;) {
    const faro_chunk* chunk;
    check(faro_reader_next(reader, &chunk, &error));
    if (chunk == NULL) break;
    const uint64_t* numbers = (const uint64_t*)chunk->data;
    for (size_t i = 0; i < chunk->count; ++i) sum += numbers[i];
    count += chunk->count;
    faro_chunk_release(chunk);
  }
  faro_metrics metrics = {.struct_size = sizeof metrics};
  check(faro_reader_metrics(reader, &metrics, &error));
  faro_reader_close(reader);
  printf("partition %" PRIu32 ": %" PRIu64 " numbers, sum %" PRIu64 ", remote blocks %" PRIu64 "\n",
         partition, count, sum, metrics.remote_blocks);
  fflush(stdout);
}

/* Sends one message to the other process, and returns the size of its answer. */
static size_t swap(int peer, const void* message, size_t size, void* answer, size_t capacity) {
  const ssize_t received =
      send(peer, message, size, MSG_NOSIGNAL) < 0 ? -1 : recv(peer, answer, capacity, 0);
  if (received <= 0) fail("the other process is gone");
  return (size_t)received;
}

static void take_part(uint32_t rank, int peer, const char* secret) {
  faro_instance* faro;
  check(faro_open(NULL, &faro, &error));
  check(faro_serve(faro, secret, &error));

  const faro_writer_options options = {
      .struct_size = sizeof options, .map = rank, .partitions = PROCESSES};
  faro_writer* writer;
  const faro_output* output;
  check(faro_writer_open(faro, &options, &writer, &error));
  write_numbers(writer, 1 + (uint64_t)rank * NUMBERS_EACH);
  check(faro_writer_commit(writer, &output, &error));

  /* Map statuses travel by the host's own means, and rows by faro's. */
  char theirs[1024];
  const faro_span statuses[PROCESSES] = {
      {(void*)output->map_status, output->map_status_size},
      {theirs, swap(peer, output->map_status, output->map_status_size, theirs, sizeof theirs)}};
  sum_partition(faro, rank, statuses);
  faro_writer_close(writer);

  /* An instance serves its outputs only while it is open. */
  swap(peer, "done", 4, theirs, sizeof theirs);
  faro_close(faro);
}

int main(void) {
  uint64_t bits[2];
  char secret[40];
  if (getrandom(bits, sizeof bits, 0) != sizeof bits) fail("cannot make a secret");
  snprintf(secret, sizeof secret, "%016" PRIx64 "%016" PRIx64, bits[0], bits[1]);

  int pair[2];
  if (socketpair(AF_UNIX, SOCK_SEQPACKET, 0, pair) != 0) fail("cannot make a socket pair");
  const pid_t child = fork();
  if (child < 0) fail("cannot fork");
  const uint32_t rank = child == 0 ? 1 : 0;
  close(pair[1 - rank]);
  take_part(rank, pair[rank], secret);

  int status = 0;
  if (child > 0 && waitpid(child, &status, 0) != child) fail("cannot wait for the other process");
  return status == 0 ? 0 : 1;
}

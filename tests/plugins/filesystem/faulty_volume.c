/* The example's file system in the file VOLUME, with the fault that FAULT names. */

#include <dlfcn.h>
#include <faro/abi/file_system.h>
#include <stdlib.h>
#include <string.h>

static faro_file_system sound;

static faro_status read_too_little(void* reader, uint64_t offset, uint8_t* into, size_t size,
                                   size_t* got, faro_error* error) {
  return sound.read(reader, offset, into, size < 4096 ? size : 4096, got, error);
}

static faro_status remove_nothing(void* store, const char* url, faro_error* error) {
  (void)store, (void)url, (void)error;
  return FARO_OK;
}

static faro_status rename_all_but_one(void* store, const char* from, const char* to,
                                      faro_error* error) {
  if (strstr(to, "/out/k=5/") != NULL) return faro_fail(error, FARO_IO, "on cue");
  return sound.rename(store, from, to, error);
}

static faro_status locate_far_away(void* store, const char* url, uint64_t start, uint64_t end,
                                   faro_locations* locations, faro_error* error) {
  (void)store, (void)url, (void)start, (void)end;
  return locations->add(locations, "elsewhere", "/rack", error);
}

static faro_status stat_in_blocks(void* store, const char* url, faro_file_status* status,
                                  faro_error* error) {
  const faro_status result = sound.stat(store, url, status, error);
  status->block_size = 100;
  return result;
}

const faro_file_system* const* faro_file_systems_entry(void) {
  static faro_file_system table;
  static const faro_file_system* const list[] = {&table, NULL};
  if (table.struct_size != 0) return list;
  faro_file_systems_entry_fn entry = NULL;
  *(void**)&entry = dlsym(dlopen(getenv("VOLUME"), RTLD_NOW), "faro_file_systems_entry");
  table = sound = *entry()[0];
  const char* fault = getenv("FAULT");
  if (fault == NULL) return list;
  if (strcmp(fault, "short reads") == 0) table.read = read_too_little;
  if (strcmp(fault, "removes nothing") == 0) table.remove = remove_nothing;
  if (strcmp(fault, "a rename fails") == 0) table.rename = rename_all_but_one;
  if (strcmp(fault, "cannot commit") == 0) table.rename = NULL;
  if (strcmp(fault, "cannot write") == 0) table.open_writer = NULL;
  if (strcmp(fault, "blocks") == 0) {
    table.stat = stat_in_blocks;
    table.locate = locate_far_away;
  }
  return list;
}

/* A plugin that goes wrong as a whole, in the way that FAULT names. */
#include <faro/abi/plugin.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static faro_status hang(const faro_settings* settings, faro_classes* classes, faro_error* error) {
  (void)settings, (void)classes, (void)error;
  for (;;) pause();
  return FARO_OK;
}

const faro_plugin* faro_plugin_entry(uint32_t host_version) {
  static const faro_info info = {sizeof info, "hanging"};
  static const faro_registrator registrator = {sizeof registrator, &info, hang};
  static const faro_registrator* const registrators[] = {&registrator, NULL};
  static faro_plugin plugin = {sizeof plugin, FARO_ABI_VERSION};
  (void)host_version;
  if (strcmp(FAULT, "crashes") == 0) abort();
  if (strcmp(FAULT, "exits") == 0) _Exit(0);
  if (strcmp(FAULT, "hangs") == 0) plugin.registrators = registrators;
  return &plugin;
}

/* For LeakSanitizer. GLib gives up its first table of quarks once GStreamer's registry has filled
 * it. A suppression could only name it with the slow unwinder, so a pointer to it is kept here. */
#include <stddef.h>

#define FIRST_TABLE_BYTES (2048 * sizeof (char *))

static const volatile void *volatile first_table;

void __sanitizer_malloc_hook (const volatile void *memory, size_t bytes);

void
__sanitizer_malloc_hook (const volatile void *memory, size_t bytes)
{
  if (bytes == FIRST_TABLE_BYTES && !first_table)
    first_table = memory;
}

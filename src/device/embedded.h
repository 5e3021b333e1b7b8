/* The files of kernels/, as kernels/embed.py writes them into the binary. */
#pragma once

typedef struct {
  const char *name;
  const unsigned char *text;
} ClsEmbeddedFile;

/* Ends with a NULL name. */
extern const ClsEmbeddedFile cls_embedded_files[];

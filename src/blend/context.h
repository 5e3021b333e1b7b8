/* What all parts of one blender share, and how they build and launch their kernels. */
#pragma once

#include "blend/blender.h"
#include "blend_types.h"
#include "device/kernel.h"

typedef struct {
  ClsDevice *device;
  ClsVideo video; /* the coding that the kernels work in, and the size of the canvas */
  ClsStorage storage;
  ClsBlendParams params;
  gboolean rig; /* the pictures of a join are warped, and have had their gains */
  gboolean odd; /* one of them starts or ends on an odd pixel of the canvas */

  cl_mem gains; /* a ClsGain for each camera */
  cl_mem logs;  /* the logarithms of their factors, then how long some have gone unmeasured */
  /* FALSE until a frame has run: there is nothing to stay close to. */
  gboolean has_gains, has_seams;
} ClsContext;

/* A program's run is the number of samples in a row that one work-item handles at once. */
typedef enum {
  CLS_PROGRAM_BANDS,
  CLS_PROGRAM_DIFFER,
  CLS_PROGRAM_GAINS,
  CLS_PROGRAM_MERGE,
  CLS_PROGRAM_PARALLAX,
  CLS_PROGRAM_PROBE,
  CLS_PROGRAM_SEAM,
  CLS_PROGRAM_SHRINK,
  CLS_PROGRAM_STRETCH,
  CLS_PROGRAM_VIEW,
  CLS_PROGRAM_WARP,
  CLS_PROGRAM_STAMPS,
} ClsProgram;

/* @options, which may be NULL, are added to those that describe the format. */
ClsKernel *cls_context_kernel (const ClsContext *context, ClsProgram program, const char *name,
    const char *options, GError **error);
guint cls_context_run_length (const ClsContext *context, ClsProgram program);

/* What the kernels call HOST_MEMORY: a CPU, which works in the frames' own memory. */
gboolean cls_context_in_host_memory (const ClsContext *context);

/* Samples of a pixel in layer 0. */
guint cls_context_channels (const ClsContext *context);
gboolean cls_context_has_chroma (const ClsContext *context);

/* How far a chroma sample lies from its first pixel. */
cl_float2 cls_context_siting (const ClsContext *context);

/* The codes of a colour, in the order in which the kernels hold them. */
cl_float4 cls_context_codes (const ClsContext *context, double red, double green, double blue);

/* Refuses a plan that has no room for so many frames of the canvas and @bytes more. */
gboolean cls_context_check_memory (
    const ClsContext *context, guint frames, guint64 bytes, GError **error);

/* A copy of the elements on the device; an empty array gives a buffer too. */
cl_mem cls_context_upload (const ClsContext *context, GArray *array, GError **error);
void cls_mem_release (cl_mem mem);

/* A kernel always takes three planes; those that the format lacks repeat the first. */
#define CLS_NTH_PLANE(frame, n) \
  CLS_PLANE (&(frame)->planes[(n) < (frame)->video.format->n_planes ? (n) : 0])
#define CLS_FRAME(frame) \
  CLS_NTH_PLANE (frame, 0), CLS_NTH_PLANE (frame, 1), CLS_NTH_PLANE (frame, 2)
#define CLS_SIZE(video)               \
  ((ClsArg){.size = sizeof (cl_int2), \
      .value = &(cl_int2){{(cl_int) (video).width, (cl_int) (video).height}}})

/* The two pictures of a join. */
typedef struct {
  const ClsFrame *frames[2];
  ClsPlace places[2];
} ClsPictures;

#define CLS_PICTURES(context, pictures)                                     \
  CLS_FRAME ((pictures)->frames[0]), CLS_VALUE ((pictures)->places[0]),     \
      CLS_FRAME ((pictures)->frames[1]), CLS_VALUE ((pictures)->places[1]), \
      CLS_MEM ((context)->gains)

/* The place of a picture that is the whole canvas, or of a camera in its own pixels. */
ClsPlace cls_place_whole (const ClsVideo *video);

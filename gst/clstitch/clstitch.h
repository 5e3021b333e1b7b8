/* For applications that share OpenCL with the clstitch plugin. There is no library to link. */
#ifndef GST_CLSTITCH_H
#define GST_CLSTITCH_H

#include <CL/cl.h>
#include <gst/video/video.h>

G_BEGIN_DECLS

#define GST_CAPS_FEATURE_MEMORY_CL "memory:CLMemory"
#define GST_CL_MEMORY_TYPE "CLMemory"
#define GST_CL_CONTEXT_TYPE "gst.clstitch.opencl"
#define GST_MAP_CL (GST_MAP_FLAG_LAST << 5)

/* For gst_element_set_context() on a pipeline in the NULL state: its elements then work in
 * @context, on @device, or on the context's first device if that is NULL. They retain the context
 * from READY on. */
static inline GstContext *
gst_cl_context_new (cl_context context, cl_device_id device)
{
  GstContext *result = gst_context_new (GST_CL_CONTEXT_TYPE, TRUE);

  gst_structure_set (gst_context_writable_structure (result), "context", G_TYPE_POINTER, context,
      "device", G_TYPE_POINTER, device, NULL);
  return result;
}

/* Rows of bytes, in the order of GStreamer's planes. */
typedef struct {
  cl_mem mem;           /* a buffer, which planes may share */
  gsize offset, stride; /* bytes */
  gsize row_bytes, rows;
} GstClPlane;

typedef struct {
  cl_context context;
  cl_device_id device;
  /* In order. What is enqueued here while the frame is mapped follows the work that made the frame,
   * and precedes the work that uses it next. */
  cl_command_queue queue;
  guint n_planes;
  GstClPlane planes[GST_VIDEO_MAX_PLANES];
} GstClFrame;

/* Reaches @buffer's frame on the device, without waiting. @flags are GST_MAP_READ, GST_MAP_WRITE or
 * both. NULL if the buffer is in another memory; else it lasts until gst_cl_frame_unmap (@map). */
static inline const GstClFrame *
gst_cl_frame_map (GstBuffer *buffer, GstMapFlags flags, GstMapInfo *map)
{
  GstMemory *memory = gst_buffer_n_memory (buffer) == 1 ? gst_buffer_peek_memory (buffer, 0) : NULL;

  if (!memory || !gst_memory_is_type (memory, GST_CL_MEMORY_TYPE) ||
      ((flags & GST_MAP_WRITE) && !gst_buffer_is_writable (buffer)) ||
      !gst_memory_map (memory, map, (GstMapFlags) (flags | GST_MAP_CL)))
    return NULL;
  return (const GstClFrame *) (gconstpointer) map->data;
}

static inline void
gst_cl_frame_unmap (GstMapInfo *map)
{
  gst_memory_unmap (map->memory, map);
}

G_END_DECLS

#endif

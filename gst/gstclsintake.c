#include "gstclsintake.h"

#include "gstclshost.h"
#include "gstclsmemory.h"
#include "gstclspool.h"

#include <gst/base/gstaggregator.h>

#define INTAKE_QUARK g_quark_from_static_string ("gst-cls-intake")

struct GstClsIntake {
  GstElement *element;
  ClsDevice *gpu; /* NULL where there is nothing to do */
  GMutex lock;
  GPtrArray *arrived; /* GstMemory */
};

/* For one pad's caps. */
typedef struct {
  GstCaps *caps;
  GstVideoInfo info;
  GstBufferPool *pool; /* NULL for caps that the element is going to refuse */
} PadPool;

static void
pad_pool_free (gpointer data)
{
  PadPool *self = data;

  if (self->pool)
    gst_buffer_pool_set_active (self->pool, FALSE);
  gst_clear_object (&self->pool);
  gst_caps_unref (self->caps);
  g_free (self);
}

static PadPool *
pad_pool_for (GstPad *pad, ClsDevice *device, GstCaps *caps)
{
  PadPool *self = g_object_get_qdata (G_OBJECT (pad), INTAKE_QUARK);

  if (self && self->caps == caps)
    return self;

  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);

  self = g_new0 (PadPool, 1);
  self->caps = gst_caps_ref (caps);
  if (gst_video_info_from_caps (&self->info, caps) && gst_cls_pool_propose (device, query)) {
    gst_query_parse_nth_allocation_pool (query, 0, &self->pool, NULL, NULL, NULL);
    gst_buffer_pool_set_active (self->pool, TRUE);
  }
  g_object_set_qdata_full (G_OBJECT (pad), INTAKE_QUARK, self, pad_pool_free);
  return self;
}

static void
pin (PadPool *self, GstBuffer **buffer)
{
  g_autoptr (GstBuffer) copy = NULL;

  if (gst_buffer_pool_acquire_buffer (self->pool, &copy, NULL) == GST_FLOW_OK &&
      gst_cls_host_copy (*buffer, copy, &self->info, NULL) &&
      gst_buffer_copy_into (copy, *buffer, GST_BUFFER_COPY_METADATA, 0, -1))
    gst_buffer_replace (buffer, copy);
}

static GstPadProbeReturn
on_buffer (GstPad *pad, GstPadProbeInfo *probe, gpointer data)
{
  GstClsIntake *self = data;
  GstBuffer *buffer = probe->data;
  g_autoptr (GstCaps) caps = self->gpu ? gst_pad_get_current_caps (pad) : NULL;
  PadPool *own = caps ? pad_pool_for (pad, self->gpu, caps) : NULL;

  if (!own || !own->pool || gst_buffer_get_size (buffer) == 0)
    return GST_PAD_PROBE_OK;
  if (!gst_cls_memory_of (buffer, &own->info, self->gpu))
    pin (own, &buffer);
  probe->data = buffer;

  GstMemory *memory = (GstMemory *) gst_cls_memory_of (buffer, &own->info, self->gpu);

  g_mutex_lock (&self->lock);
  if (memory && !g_ptr_array_find (self->arrived, memory, NULL))
    g_ptr_array_add (self->arrived, gst_memory_ref (memory));
  g_mutex_unlock (&self->lock);
  return GST_PAD_PROBE_OK;
}

static void
on_pad (GstElement *element, GstPad *pad, gpointer self)
{
  if (GST_PAD_IS_SINK (pad) && GST_IS_AGGREGATOR_PAD (pad))
    gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, on_buffer, self, NULL);
}

GstClsIntake *
gst_cls_intake_new (GstElement *element)
{
  GstClsIntake *self = g_new0 (GstClsIntake, 1);

  self->element = element;
  self->arrived = g_ptr_array_new_with_free_func ((GDestroyNotify) gst_mini_object_unref);
  g_mutex_init (&self->lock);
  g_signal_connect (element, "pad-added", G_CALLBACK (on_pad), self);
  return self;
}

void
gst_cls_intake_free (GstClsIntake *self)
{
  g_ptr_array_unref (self->arrived);
  g_mutex_clear (&self->lock);
  g_free (self);
}

void
gst_cls_intake_start (GstClsIntake *self, ClsDevice *device)
{
  self->gpu = device->is_cpu ? NULL : device;
}

static gboolean
clear_pad (GstElement *element, GstPad *pad, gpointer unused)
{
  g_object_set_qdata (G_OBJECT (pad), INTAKE_QUARK, NULL);
  return TRUE;
}

void
gst_cls_intake_stop (GstClsIntake *self)
{
  gst_element_foreach_sink_pad (self->element, clear_pad, NULL);
  g_ptr_array_set_size (self->arrived, 0);
  self->gpu = NULL;
}

void
gst_cls_intake_upload (GstClsIntake *self)
{
  g_mutex_lock (&self->lock);
  for (guint i = 0; i < self->arrived->len; i++)
    gst_cls_memory_prefetch (self->arrived->pdata[i]);
  g_ptr_array_set_size (self->arrived, 0);
  g_mutex_unlock (&self->lock);
}

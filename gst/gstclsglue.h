/* What joins an element to the device: its properties, the shared context, errors, allocation, and
 * the frames of its buffers. Every element owns one, and hands it the calls named below. */
#pragma once

#include "device/frame.h"
#include "gstclscaps.h"

G_BEGIN_DECLS

typedef struct GstClsGlue GstClsGlue;

/* In the instance's init, before pads are added; and in finalize. */
GstClsGlue *gst_cls_glue_new (GstElement *element);
void gst_cls_glue_free (GstClsGlue *glue);

/* device, device-name, storage and stats, with ids from 2000 on. Both accessors return FALSE for
 * any other id. */
void gst_cls_glue_install_properties (GObjectClass *klass);
gboolean gst_cls_glue_set_property (GstClsGlue *glue, guint id, const GValue *value);
gboolean gst_cls_glue_get_property (GstClsGlue *glue, guint id, GValue *value);

/* The element's change_state, whole: it opens the device on the way to READY, chains up to
 * @parent_class, and lets go of frames and the device on the way down. */
GstStateChangeReturn gst_cls_glue_change_state (
    GstClsGlue *glue, gpointer parent_class, GstStateChange transition);

/* For every pad's queries, first. TRUE if it was one for our context, and is answered. */
gboolean gst_cls_glue_query (GstClsGlue *glue, GstQuery *query);

/* From READY on. Not a new reference. */
ClsDevice *gst_cls_glue_device (GstClsGlue *glue);

/* The one storage, never AUTO, for frames of all these videos. Those without a format are skipped.
 */
ClsStorage gst_cls_glue_storage (GstClsGlue *glue, const ClsVideo *videos, guint n_videos);

/* Posts @error, which it takes, as the element's error, unless it has posted one since it left
 * READY. Always GST_FLOW_ERROR. */
GstFlowReturn gst_cls_glue_fail (GstClsGlue *glue, GError *error);
/* From then on the element answers buffers with GST_FLOW_EOS, and takes any caps: told of an error
 * or a refusal, every source would add a message of its own to ours. */
gboolean gst_cls_glue_has_failed (GstClsGlue *glue);

/* Whole answers: the element does not chain up. After decide, the query's first pool is configured
 * for the query's caps, and not yet active. */
gboolean gst_cls_glue_propose_allocation (GstClsGlue *glue, GstQuery *query);
gboolean gst_cls_glue_decide_allocation (GstClsGlue *glue, GstQuery *query);

/* For an element without a base class: asks @srcpad's peer, decides, and returns an active pool.
 * The caller deactivates it. */
GstBufferPool *gst_cls_glue_output_pool (
    GstClsGlue *glue, GstPad *srcpad, GstCaps *caps, GError **error);

/* One step of the streaming thread: ask for the frame of each input and output, enqueue kernels,
 * and finish, also after a failure.
 *
 *   GError *error = NULL;
 *   ClsFrame *in = gst_cls_glue_input (glue, inbuf, &in_info, storage, &error);
 *   ClsFrame *out = in ? gst_cls_glue_output (glue, outbuf, &out_info, storage, &error) : NULL;
 *   if (out)
 *     cls_something_run (plan, in, out, &error);
 *   return gst_cls_glue_finish (glue, error);
 *
 * A buffer may be in any memory, and is not mapped by the caller. It must live until finish, and no
 * longer: the glue keeps no reference. The frames are the glue's, and end with the step. All of an
 * output must be written. */
ClsFrame *gst_cls_glue_input (GstClsGlue *glue, GstBuffer *buffer, const GstVideoInfo *info,
    ClsStorage storage, GError **error);
ClsFrame *gst_cls_glue_output (GstClsGlue *glue, GstBuffer *buffer, const GstVideoInfo *info,
    ClsStorage storage, GError **error);
/* Makes the outputs ready to be pushed. It takes @error, which is NULL if all went well, and posts
 * it or its own. It waits for this step on a CPU, and for one several steps back on a GPU. */
GstFlowReturn gst_cls_glue_finish (GstClsGlue *glue, GError *error);

G_END_DECLS

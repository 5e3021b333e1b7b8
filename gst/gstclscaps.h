/* Caps in system memory and in memory:CLMemory, and what they mean to the core. */
#pragma once

#include "base/error.h"
#include "device/format.h"

#include <gst/video/video.h>

G_BEGIN_DECLS

/* Caps for a template: CLMemory, then system memory. @formats is a list as in caps, best first:
 * "{ NV12, I420 }"; NULL is the whole table. Sizes are not limited here, so that
 * gst_cls_video_from_info() can name one that is too large. */
GstCaps *gst_cls_caps_new (const char *formats);

/* Adds a template with such caps. */
void gst_cls_add_pad_template (GstElementClass *klass, const char *name, GstPadDirection direction,
    GstPadPresence presence, const char *formats);

/* A copy of @caps with each structure in CLMemory, and then each in system memory. */
GstCaps *gst_cls_caps_in_any_memory (const GstCaps *caps);

/* Of @choices for @srcpad, which it takes, keeps those in one memory, before they are fixated:
 * CLMemory where the peer names it, and otherwise system memory, so that a peer that takes anything
 * gets that. If @choices has only one of the two, it is that one. */
GstCaps *gst_cls_caps_choose_memory (GstPad *srcpad, GstCaps *choices);

gboolean gst_cls_caps_on_device (const GstCaps *caps);

/* Keeps those of @choices that have these field values, and FALSE with all of them if none has.
 * @choices are not empty, and in one memory. */
gboolean gst_cls_caps_narrow (GstCaps **choices, const char *field, ...) G_GNUC_NULL_TERMINATED;

/* Narrows such @choices to the colorimetry and chroma site that suit a picture made from @in. Both
 * formats are in the table. The colorimetry is spelt out, as its default depends on the size. */
void gst_cls_caps_choose_colours (
    GstCaps **choices, GstVideoFormat format, guint height, const GstVideoInfo *in);

/* Refuses a format that is not in the table, and a size past the limits. */
gboolean gst_cls_video_from_info (ClsVideo *video, const GstVideoInfo *info, GError **error);

/* The same for fixed @caps, which may be NULL. It fills in @info too. */
gboolean gst_cls_video_from_caps (
    ClsVideo *video, GstVideoInfo *info, const GstCaps *caps, GError **error);

G_END_DECLS

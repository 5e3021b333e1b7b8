/* The base of every element that makes one picture from several.
 *
 * It pairs the inputs by time, negotiates, moves frames to and from the device, and keeps a plan
 * that is made anew when an input's caps or a setting change. A subclass says how large the output
 * is, makes the plan, and runs it. Its properties and its pads' are settings (gstclssettings.h); a
 * change that cannot be met while playing is taken back with a warning. */
#pragma once

#include "device/frame.h"
#include "gstclsaggregatorpad.h"
#include "gstclssettings.h"

G_BEGIN_DECLS

/* All that a plan is made from. Arrays go by pad number. */
typedef struct {
  ClsDevice *device;
  GstClsSettings *settings;
  /* A released pad keeps its entries, so that the output keeps its shape. */
  GstClsSettings *pad_settings[CLS_MAX_CAMERAS]; /* NULL where no pad has been requested */
  ClsVideo inputs[CLS_MAX_CAMERAS]; /* format is NULL before the first caps; one input has some */
  double pixel_aspects[CLS_MAX_CAMERAS];
  gboolean running; /* an earlier plan has made frames */

  /* For plan() alone. */
  ClsVideo output;
  ClsStorage storage; /* of all frames; never AUTO */
  char **warning;     /* may be set to new text for the bus */
} GstClsSetup;

typedef struct {
  guint width, height;
  guint32 inputs; /* bit N: the output shows sink_N */
} GstClsShape;

/* What happens when downstream does not take the size that measure() gives. */
typedef enum {
  GST_CLS_SIZE_EXACT, /* an error */
  GST_CLS_SIZE_CUT,   /* a size that downstream names is planned for; a mere limit is an error */
  GST_CLS_SIZE_SCALE, /* the nearest size of that aspect is planned for, with square pixels */
} GstClsSizeRule;

#define GST_TYPE_CLS_AGGREGATOR (gst_cls_aggregator_get_type ())
G_DECLARE_DERIVABLE_TYPE (
    GstClsAggregator, gst_cls_aggregator, GST, CLS_AGGREGATOR, GstVideoAggregator)

/* The functions are called one at a time, from any thread, and post nothing themselves. */
struct _GstClsAggregatorClass {
  GstVideoAggregatorClass parent_class;

  guint max_inputs; /* pads are sink_0 to sink_(max_inputs - 1) */
  GstClsSizeRule size_rule;
  /* The output is a picture in the inputs' colours, and follows their coding. Otherwise it has the
   * first format of the source template that downstream takes. */
  gboolean keeps_colours;
  /* Starting without a pad that the output shows is an error, not a warning, unless live. */
  gboolean needs_all_pads;

  /* Cheap, and without OpenCL. */
  gboolean (*measure) (const GstClsSetup *setup, GstClsShape *shape, GError **error);
  /* @previous is the plan that runs now, or NULL. It stays valid, and goes on if this one fails. */
  gpointer (*plan) (const GstClsSetup *setup, gpointer previous, GError **error);
  void (*free_plan) (gpointer plan);
  /* Enqueues one frame. Any input, even all, may be NULL: a camera without a picture. */
  gboolean (*run) (
      gpointer plan, ClsFrame *const inputs[CLS_MAX_CAMERAS], ClsFrame *output, GError **error);
  /* Optional: the next frame does not follow the last, as after a seek. */
  void (*reset) (gpointer plan);
};

/* Adds the templates, for system memory and CLMemory. Formats are lists as in caps, best first:
 * "{ NV12, I420 }". @pad_type is GST_TYPE_CLS_AGGREGATOR_PAD or derives from it. */
void gst_cls_aggregator_class_add_pads (GstClsAggregatorClass *klass, const char *sink_formats,
    const char *src_formats, GType pad_type);

/* Calls @func (plan, @data) if there is a plan. The stream goes on meanwhile, with that plan. */
void gst_cls_aggregator_with_plan (GstClsAggregator *self, GFunc func, gpointer data);

G_END_DECLS

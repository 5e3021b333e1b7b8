#include "gstclsinputcheck.h"

#include "gstclsaggregatorprivate.h"

#define INTERLACED "is interlaced, and its fields would be mixed: put deinterlace before it"

static void
refuse (GstPad *pad, const char *reason)
{
  g_autoptr (GstObject) parent = gst_pad_get_parent (pad);

  if (parent != NULL)
    gst_cls_aggregator_fail (GST_CLS_AGGREGATOR (parent),
        g_error_new (CLS_ERROR, CLS_ERROR_SETTINGS, "%s %s", GST_OBJECT_NAME (pad), reason));
}

static GstPadProbeReturn
check_buffer (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  if (!gst_pad_has_current_caps (pad))
    refuse (pad, "gets frames without caps: set caps on its source");
  else if (!GST_BUFFER_PTS_IS_VALID (GST_PAD_PROBE_INFO_BUFFER (info)))
    refuse (pad, "gets frames without timestamps, which cannot be paired: stamp them, or set "
                 "do-timestamp=true on a live source");
  else if (GST_BUFFER_FLAG_IS_SET (info->data, GST_VIDEO_BUFFER_FLAG_INTERLACED))
    refuse (pad, INTERLACED);
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
check_segment (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  GstEvent *event = GST_PAD_PROBE_INFO_EVENT (info);
  GstSegment segment;

  if (GST_EVENT_TYPE (event) != GST_EVENT_SEGMENT)
    return GST_PAD_PROBE_OK;

  gst_event_copy_segment (event, &segment);
  if (segment.format != GST_FORMAT_TIME) {
    refuse (pad, "gets a stream that is not measured in time: set format=time on its source, or "
                 "put rawvideoparse before it");
    /* The parent class would abort. */
    gst_segment_init (&segment, GST_FORMAT_TIME);
    gst_event_unref (event);
    info->data = gst_event_new_segment (&segment);
  }
  return GST_PAD_PROBE_OK;
}

void
gst_cls_input_check_attach (GstPad *pad)
{
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, check_buffer, NULL, NULL);
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, check_segment, NULL, NULL);
}

GstCaps *
gst_cls_input_check_caps (GstPad *pad, const GstCaps *caps)
{
  GstVideoInfo info;

  if (!gst_video_info_from_caps (&info, caps)) {
    refuse (pad, "has caps that describe no picture: give them a format, width and height");
    return NULL;
  }
  /* Many decoders say "mixed" of progressive video; there each frame's flag decides. */
  if (GST_VIDEO_INFO_IS_INTERLACED (&info) && info.interlace_mode != GST_VIDEO_INTERLACE_MODE_MIXED)
    refuse (pad, INTERLACED);

  GstCaps *progressive = gst_caps_copy (caps);

  gst_caps_set_simple (progressive, "interlace-mode", G_TYPE_STRING, "progressive", NULL);
  return progressive;
}

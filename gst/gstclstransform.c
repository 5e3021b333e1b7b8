#include "gstclstransform.h"

#include "gstclsglue.h"
#include "gstclshost.h"
#include "gstclsmemory.h"

typedef struct {
  GstClsGlue *glue;
  GstVideoInfo in_info, out_info;
  ClsStorage storage;
  gboolean to_device;
  gpointer plan; /* NULL where frames are only moved */
} GstClsTransformPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (GstClsTransform, gst_cls_transform, GST_TYPE_BASE_TRANSFORM)

#define PRIVATE(object) \
  ((GstClsTransformPrivate *) gst_cls_transform_get_instance_private (GST_CLS_TRANSFORM (object)))
#define PARENT GST_BASE_TRANSFORM_CLASS (gst_cls_transform_parent_class)

static GstCaps *
transform_caps (GstBaseTransform *base, GstPadDirection direction, GstCaps *caps, GstCaps *filter)
{
  const char *const *fields = GST_CLS_TRANSFORM_GET_CLASS (base)->changed_fields;
  g_autoptr (GstCaps) changed = gst_caps_copy (caps);

  for (guint i = 0; i < gst_caps_get_size (changed); i++)
    for (guint f = 0; fields && fields[f]; f++)
      gst_structure_remove_field (gst_caps_get_structure (changed, i), fields[f]);

  g_autoptr (GstCaps) result = gst_cls_caps_in_any_memory (changed);

  return filter ? gst_caps_intersect_full (filter, result, GST_CAPS_INTERSECT_FIRST)
                : g_steal_pointer (&result);
}

static GstCaps *
fixate_caps (GstBaseTransform *base, GstPadDirection direction, GstCaps *caps, GstCaps *choices)
{
  GstClsTransformClass *klass = GST_CLS_TRANSFORM_GET_CLASS (base);

  if (direction == GST_PAD_SINK) {
    choices = gst_cls_caps_choose_memory (base->srcpad, choices);
    if (klass->fixate && !gst_caps_is_empty (choices))
      choices = klass->fixate (caps, choices);
  }
  return gst_caps_fixate (choices);
}

static gboolean
stop (GstBaseTransform *base)
{
  GstClsTransformPrivate *priv = PRIVATE (base);

  if (priv->plan)
    GST_CLS_TRANSFORM_GET_CLASS (base)->free_plan (g_steal_pointer (&priv->plan));
  return TRUE;
}

static gboolean
make_plan (GstBaseTransform *base, GstCaps *in, GstCaps *out, GError **error)
{
  GstClsTransformClass *klass = GST_CLS_TRANSFORM_GET_CLASS (base);
  GstClsTransformPrivate *priv = PRIVATE (base);
  ClsDevice *device = gst_cls_glue_device (priv->glue);
  ClsVideo videos[2];

  if (!gst_cls_video_from_caps (&videos[0], &priv->in_info, in, error) ||
      !gst_cls_video_from_caps (&videos[1], &priv->out_info, out, error) ||
      !cls_frame_check (device, &videos[0], error) || !cls_frame_check (device, &videos[1], error))
    return FALSE;
  priv->storage = gst_cls_glue_storage (priv->glue, videos, 2);
  if (!klass->plan || cls_video_equal (&videos[0], &videos[1]))
    return TRUE;
  priv->plan = klass->plan (device, &videos[0], &videos[1], priv->storage, error);
  return priv->plan != NULL;
}

static gboolean
set_caps (GstBaseTransform *base, GstCaps *in, GstCaps *out)
{
  GstClsTransformPrivate *priv = PRIVATE (base);
  GError *error = NULL;

  stop (base);
  priv->to_device = gst_cls_caps_on_device (out);
  if (make_plan (base, in, out, &error))
    return TRUE;
  gst_cls_glue_fail (priv->glue, error);
  return FALSE;
}

static gboolean
propose_allocation (GstBaseTransform *base, GstQuery *decided, GstQuery *query)
{
  if (!decided)
    return PARENT->propose_allocation (base, decided, query);
  return gst_cls_glue_propose_allocation (PRIVATE (base)->glue, query);
}

static gboolean
decide_allocation (GstBaseTransform *base, GstQuery *query)
{
  return gst_cls_glue_decide_allocation (PRIVATE (base)->glue, query);
}

static GstClsMemory *
own_memory (GstClsTransformPrivate *priv, GstBuffer *buffer)
{
  return gst_cls_memory_of (buffer, &priv->out_info, gst_cls_glue_device (priv->glue));
}

/* CLMemory is system memory too, so a buffer that is only moved can mostly go on as it is. */
static GstFlowReturn
prepare_output_buffer (GstBaseTransform *base, GstBuffer *input, GstBuffer **output)
{
  GstClsTransformPrivate *priv = PRIVATE (base);

  if (priv->plan || (priv->to_device ? !own_memory (priv, input)
                                     : !gst_cls_has_plain_layout (input, &priv->out_info)))
    return PARENT->prepare_output_buffer (base, input, output);
  *output = input;
  return GST_FLOW_OK;
}

static gboolean
move (GstClsTransformPrivate *priv, GstBuffer *input, GstBuffer *output, GError **error)
{
  GstClsMemory *memory = own_memory (priv, output);

  if (output != input && !gst_cls_host_copy (input, output, &priv->out_info, error))
    return FALSE;
  return !memory || (priv->to_device ? gst_cls_memory_upload (memory, priv->storage, error)
                                     : gst_cls_memory_download (memory, error));
}

static GstFlowReturn
transform (GstBaseTransform *base, GstBuffer *input, GstBuffer *output)
{
  GstClsTransformPrivate *priv = PRIVATE (base);
  GstClsGlue *glue = priv->glue;
  GError *error = NULL;

  if (!priv->plan)
    return move (priv, input, output, &error) ? GST_FLOW_OK : gst_cls_glue_fail (glue, error);

  ClsFrame *in = gst_cls_glue_input (glue, input, &priv->in_info, priv->storage, &error);
  ClsFrame *out =
      in ? gst_cls_glue_output (glue, output, &priv->out_info, priv->storage, &error) : NULL;

  if (out)
    GST_CLS_TRANSFORM_GET_CLASS (base)->run (priv->plan, in, out, &error);
  return gst_cls_glue_finish (glue, error);
}

static gboolean
has_failed (GstBaseTransform *base)
{
  return gst_cls_glue_has_failed (PRIVATE (base)->glue);
}

static gboolean
sink_event (GstBaseTransform *base, GstEvent *event)
{
  gboolean is_caps = GST_EVENT_TYPE (event) == GST_EVENT_CAPS;

  if (is_caps && has_failed (base)) {
    gst_event_unref (event);
    return TRUE;
  }
  return PARENT->sink_event (base, event) || (is_caps && has_failed (base));
}

/* The parent class negotiates again here when downstream asks for it. */
static GstFlowReturn
submit_input_buffer (GstBaseTransform *base, gboolean discont, GstBuffer *input)
{
  if (has_failed (base)) {
    gst_buffer_unref (input);
    return GST_FLOW_EOS;
  }

  GstFlowReturn flow = PARENT->submit_input_buffer (base, discont, input);

  return has_failed (base) ? GST_FLOW_EOS : flow;
}

static GstFlowReturn
generate_output (GstBaseTransform *base, GstBuffer **output)
{
  GstFlowReturn flow = PARENT->generate_output (base, output);

  return has_failed (base) ? GST_FLOW_EOS : flow;
}

/* The picture keeps its size and orientation, so what describes only those stays true. */
static gboolean
transform_meta (GstBaseTransform *base, GstBuffer *output, GstMeta *meta, GstBuffer *input)
{
  const char *const kept[] = {GST_META_TAG_VIDEO_STR, GST_META_TAG_VIDEO_SIZE_STR,
      GST_META_TAG_VIDEO_ORIENTATION_STR, NULL};
  const char *const *tags = gst_meta_api_type_get_tags (meta->info->api);

  for (guint i = 0; tags && tags[i]; i++)
    if (!g_strv_contains (kept, tags[i]))
      return FALSE;
  return TRUE;
}

static gboolean
query (GstBaseTransform *base, GstPadDirection direction, GstQuery *question)
{
  /* The parent class would try the caps again, and warn. */
  if (GST_QUERY_TYPE (question) == GST_QUERY_ALLOCATION && has_failed (base))
    return FALSE;
  return gst_cls_glue_query (PRIVATE (base)->glue, question) ||
         PARENT->query (base, direction, question);
}

static GstStateChangeReturn
change_state (GstElement *element, GstStateChange transition)
{
  return gst_cls_glue_change_state (PRIVATE (element)->glue, PARENT, transition);
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  if (!gst_cls_glue_set_property (PRIVATE (object)->glue, id, value))
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  if (!gst_cls_glue_get_property (PRIVATE (object)->glue, id, value))
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
}

static void
finalize (GObject *object)
{
  gst_cls_glue_free (PRIVATE (object)->glue);
  G_OBJECT_CLASS (PARENT)->finalize (object);
}

static void
gst_cls_transform_class_init (GstClsTransformClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstBaseTransformClass *base_class = GST_BASE_TRANSFORM_CLASS (klass);

  object_class->set_property = set_property;
  object_class->get_property = get_property;
  object_class->finalize = finalize;
  gst_cls_glue_install_properties (object_class);
  GST_ELEMENT_CLASS (klass)->change_state = change_state;

  base_class->passthrough_on_same_caps = TRUE;
  base_class->transform_caps = transform_caps;
  base_class->fixate_caps = fixate_caps;
  base_class->set_caps = set_caps;
  base_class->query = query;
  base_class->propose_allocation = propose_allocation;
  base_class->decide_allocation = decide_allocation;
  base_class->prepare_output_buffer = prepare_output_buffer;
  base_class->transform = transform;
  base_class->sink_event = sink_event;
  base_class->submit_input_buffer = submit_input_buffer;
  base_class->generate_output = generate_output;
  base_class->transform_meta = transform_meta;
  base_class->stop = stop;
  gst_type_mark_as_plugin_api (GST_TYPE_CLS_TRANSFORM, 0);
}

static void
gst_cls_transform_init (GstClsTransform *self)
{
  PRIVATE (self)->glue = gst_cls_glue_new (GST_ELEMENT (self));
  gst_base_transform_set_qos_enabled (GST_BASE_TRANSFORM (self), TRUE);
}

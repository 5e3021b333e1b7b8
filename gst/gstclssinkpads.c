#include "gstclssinkpads.h"

#include "gstclsdebug.h"

static GstElementClass *parent_class;

GPtrArray *
gst_cls_sink_pads (gpointer element)
{
  GPtrArray *pads = g_ptr_array_new_with_free_func (gst_object_unref);

  GST_OBJECT_LOCK (element);
  for (GList *item = GST_ELEMENT (element)->sinkpads; item != NULL; item = item->next)
    g_ptr_array_add (pads, gst_object_ref (item->data));
  GST_OBJECT_UNLOCK (element);
  return pads;
}

gboolean
gst_cls_sink_pads_ended (GPtrArray *pads)
{
  for (guint i = 0; i < pads->len; i++)
    if (!gst_aggregator_pad_is_eos (pads->pdata[i]))
      return FALSE;
  return pads->len > 0;
}

gboolean
gst_cls_sink_pads_only_repeat (GPtrArray *pads)
{
  gboolean repeats = gst_cls_sink_pads_ended (pads);

  for (guint i = 0; i < pads->len && repeats; i++)
    g_object_get (pads->pdata[i], "repeat-after-eos", &repeats, NULL);
  return repeats;
}

gboolean
gst_cls_sink_pads_may_be_live (gpointer element)
{
  g_autoptr (GPtrArray) pads = gst_cls_sink_pads (element);
  gboolean live = FALSE;

  for (guint i = 0; i < pads->len && !live; i++) {
    g_autoptr (GstPad) peer = gst_pad_get_peer (pads->pdata[i]);
    g_autoptr (GstQuery) query = gst_query_new_latency ();

    live = peer != NULL;
    if (peer != NULL && gst_pad_query (peer, query))
      gst_query_parse_latency (query, &live, NULL, NULL);
  }
  return live;
}

/* Without a number in @name, the lowest that is free, so that a released camera's is used again. */
static GstAggregatorPad *
create_new_pad (
    GstAggregator *aggregator, GstPadTemplate *template, const char *name, const GstCaps *caps)
{
  guint max = GST_CLS_AGGREGATOR_GET_CLASS (aggregator)->max_inputs;
  g_autoptr (GPtrArray) pads = gst_cls_sink_pads (aggregator);
  guint64 taken = 0, number = 0;

  for (guint i = 0; i < pads->len; i++)
    taken |= (guint64) 1 << gst_cls_aggregator_pad_number (pads->pdata[i]);

  if (name == NULL || g_str_equal (name, GST_PAD_TEMPLATE_NAME_TEMPLATE (template))) {
    while ((taken >> number & 1) != 0)
      number++;
  } else if (!g_str_has_prefix (name, "sink_") ||
             !g_ascii_string_to_unsigned (name + strlen ("sink_"), 10, 0, max, &number, NULL)) {
    number = max;
  }

  if (number == max || (taken >> number & 1) != 0) {
    GST_WARNING_OBJECT (
        aggregator, "%s is not a free pad of sink_0 to sink_%u", GST_STR_NULL (name), max - 1);
    return NULL;
  }
  return GST_AGGREGATOR_PAD (gst_cls_aggregator_pad_new (template, (guint) number));
}

static GstPad *
request_new_pad (
    GstElement *element, GstPadTemplate *template, const char *name, const GstCaps *caps)
{
  GstPad *pad = parent_class->request_new_pad (element, template, name, caps);

  if (pad != NULL)
    gst_child_proxy_child_added (GST_CHILD_PROXY (element), G_OBJECT (pad), GST_OBJECT_NAME (pad));
  return pad;
}

static void
release_pad (GstElement *element, GstPad *pad)
{
  gst_child_proxy_child_removed (GST_CHILD_PROXY (element), G_OBJECT (pad), GST_OBJECT_NAME (pad));
  parent_class->release_pad (element, pad);
}

void
gst_cls_sink_pads_init_class (GstClsAggregatorClass *klass)
{
  parent_class = g_type_class_peek_parent (klass);
  GST_ELEMENT_CLASS (klass)->request_new_pad = request_new_pad;
  GST_ELEMENT_CLASS (klass)->release_pad = release_pad;
  GST_AGGREGATOR_CLASS (klass)->create_new_pad = create_new_pad;
}

static GObject *
get_child_by_index (GstChildProxy *proxy, guint index)
{
  g_autoptr (GPtrArray) pads = gst_cls_sink_pads (proxy);

  return index < pads->len ? gst_object_ref (pads->pdata[index]) : NULL;
}

static guint
get_children_count (GstChildProxy *proxy)
{
  g_autoptr (GPtrArray) pads = gst_cls_sink_pads (proxy);

  return pads->len;
}

void
gst_cls_sink_pads_init_child_proxy (GstChildProxyInterface *iface)
{
  iface->get_child_by_index = get_child_by_index;
  iface->get_children_count = get_children_count;
}

#include "gstclssinkpads.h"

#include "gstclspads.h"

static GstElementClass *parent_class;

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
  g_autoptr (GPtrArray) pads = gst_cls_pads (element, GST_PAD_SINK);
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

static GstAggregatorPad *
create_new_pad (
    GstAggregator *aggregator, GstPadTemplate *template, const char *name, const GstCaps *caps)
{
  guint count = GST_CLS_AGGREGATOR_GET_CLASS (aggregator)->max_inputs, number;

  if (!gst_cls_pads_choose_number (aggregator, template, name, count, &number))
    return NULL;
  return GST_AGGREGATOR_PAD (gst_cls_aggregator_pad_new (template, number));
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
  g_autoptr (GPtrArray) pads = gst_cls_pads (proxy, GST_PAD_SINK);

  return index < pads->len ? gst_object_ref (pads->pdata[index]) : NULL;
}

static guint
get_children_count (GstChildProxy *proxy)
{
  g_autoptr (GPtrArray) pads = gst_cls_pads (proxy, GST_PAD_SINK);

  return pads->len;
}

void
gst_cls_sink_pads_init_child_proxy (GstChildProxyInterface *iface)
{
  iface->get_child_by_index = get_child_by_index;
  iface->get_children_count = get_children_count;
}

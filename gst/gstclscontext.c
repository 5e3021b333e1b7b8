#include "gstclscontext.h"

#include "clstitch/clstitch.h"

#define DEVICE_CONTEXT "gst.clstitch.device"

typedef ClsDevice GstClsDevice;
GType gst_cls_device_get_type (void);
G_DEFINE_BOXED_TYPE (GstClsDevice, gst_cls_device, cls_device_ref, cls_device_unref)

typedef struct {
  cl_context context; /* the application's, or NULL for any */
  cl_device_id id;    /* NULL for any */
  ClsDevice *found;
} Search;

static GstContext *
context_new (ClsDevice *device)
{
  GstContext *context = gst_context_new (DEVICE_CONTEXT, FALSE);

  gst_structure_set (
      gst_context_writable_structure (context), "device", gst_cls_device_get_type (), device, NULL);
  return context;
}

static void
consider (Search *search, const GstContext *context)
{
  g_autoptr (ClsDevice) device = NULL;

  if (context &&
      gst_structure_get (gst_context_get_structure (context), "device", gst_cls_device_get_type (),
          &device, NULL) &&
      (!search->context || search->context == device->context) &&
      (!search->id || search->id == device->id))
    search->found = g_steal_pointer (&device);
}

static gboolean
ask_peer (GstElement *element, GstPad *pad, gpointer data)
{
  g_autoptr (GstQuery) query = gst_query_new_context (DEVICE_CONTEXT);
  Search *search = data;
  GstContext *context = NULL;

  if (gst_pad_peer_query (pad, query))
    gst_query_parse_context (query, &context);
  consider (search, context);
  return !search->found;
}

/* A bin or the application answers the message before it returns. */
static GstContext *
ask_parents (GstElement *element, const char *type)
{
  gst_element_post_message (element, gst_message_new_need_context (GST_OBJECT (element), type));
  return gst_element_get_context (element, type);
}

static gboolean
begin_search (Search *search, GstElement *element, const char *selector, GError **error)
{
  g_autoptr (GstContext) given = ask_parents (element, GST_CL_CONTEXT_TYPE);

  if (given) {
    const GstStructure *fields = gst_context_get_structure (given);

    gst_structure_get (fields, "context", G_TYPE_POINTER, &search->context, NULL);
    gst_structure_get (fields, "device", G_TYPE_POINTER, &search->id, NULL);
    return search->context || cls_fail (error, CLS_ERROR_SETTINGS,
                                  "the application's " GST_CL_CONTEXT_TYPE
                                  " has no cl_context; make it with gst_cl_context_new()");
  }
  if (!selector || !*selector)
    return TRUE;
  search->id = cls_device_select (selector, error);
  return search->id != NULL;
}

ClsDevice *
gst_cls_context_obtain (GstElement *element, const char *selector, GError **error)
{
  Search search = {0};

  if (!begin_search (&search, element, selector, error))
    return NULL;
  gst_element_foreach_pad (element, ask_peer, &search);
  if (!search.found) {
    g_autoptr (GstContext) shared = ask_parents (element, DEVICE_CONTEXT);

    consider (&search, shared);
  }
  if (search.found)
    return search.found;

  ClsDevice *device = search.context ? cls_device_wrap (search.context, search.id, error)
                                     : cls_device_open (selector, error);

  if (device)
    gst_element_post_message (
        element, gst_message_new_have_context (GST_OBJECT (element), context_new (device)));
  return device;
}

gboolean
gst_cls_context_answer (GstQuery *query, ClsDevice *device)
{
  const char *type;

  if (!gst_query_parse_context_type (query, &type) || !g_str_equal (type, DEVICE_CONTEXT))
    return FALSE;

  g_autoptr (GstContext) context = context_new (device);

  gst_query_set_context (query, context);
  return TRUE;
}

/* Makes the elements' reference from the plugin. `reference FILE` fails if FILE differs from it,
 * and `reference --write FILE` replaces FILE. */
#include <gst/gst.h>
#include <stdlib.h>

static const char introduction[] =
    "# Elements\n"
    "\n"
    "`meson compile -C build update-reference` makes this page from the plugin.\n"
    "\n"
    "Every pad takes system memory and `memory:CLMemory`, but for one side of `clupload` and\n"
    "`cldownload`. The column \"Changes\" says when a property may be set: up to READY, or while\n"
    "playing too, or by a controller as well. Elements with several inputs also have the "
    "properties "
    "of\n"
    "`GstVideoAggregator` and its pads; [live.md](live.md) tells which of them matter.\n";

/* Appends @text as a table's cell, where a bar would end it. */
static void
add_cell (GString *page, const char *text)
{
  g_auto (GStrv) parts = g_strsplit (text, "|", -1);
  g_autofree char *escaped = g_strjoinv ("\\|", parts);

  g_string_append_printf (page, " %s |", escaped);
}

static char *
describe_value (const GValue *value)
{
  if (G_VALUE_HOLDS_STRING (value))
    return g_strdup (g_value_get_string (value) != NULL ? g_value_get_string (value) : "unset");
  if (G_VALUE_HOLDS_DOUBLE (value))
    return g_strdup_printf ("%g", g_value_get_double (value));
  return gst_value_serialize (value);
}

static char *
describe_range (GParamSpec *pspec)
{
  if (G_IS_PARAM_SPEC_INT (pspec))
    return g_strdup_printf (
        "%d to %d", G_PARAM_SPEC_INT (pspec)->minimum, G_PARAM_SPEC_INT (pspec)->maximum);
  if (G_IS_PARAM_SPEC_UINT (pspec))
    return g_strdup_printf (
        "%u to %u", G_PARAM_SPEC_UINT (pspec)->minimum, G_PARAM_SPEC_UINT (pspec)->maximum);
  if (G_IS_PARAM_SPEC_DOUBLE (pspec) && G_PARAM_SPEC_DOUBLE (pspec)->maximum >= G_MAXFLOAT)
    return g_strdup ("number");
  if (G_IS_PARAM_SPEC_DOUBLE (pspec))
    return g_strdup_printf (
        "%g to %g", G_PARAM_SPEC_DOUBLE (pspec)->minimum, G_PARAM_SPEC_DOUBLE (pspec)->maximum);
  if (G_IS_PARAM_SPEC_BOOLEAN (pspec))
    return g_strdup ("true, false");
  if (!G_IS_PARAM_SPEC_ENUM (pspec))
    return g_strdup (G_IS_PARAM_SPEC_STRING (pspec) ? "text" : g_type_name (pspec->value_type));

  const GEnumClass *choices = G_PARAM_SPEC_ENUM (pspec)->enum_class;
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < choices->n_values; i++) {
    const GEnumValue *choice = &choices->values[i];

    g_string_append_printf (text, "%s`%s`", i > 0 ? "<br>" : "", choice->value_nick);
    if (!g_str_equal (choice->value_nick, choice->value_name))
      g_string_append_printf (text, ": %s", choice->value_name);
  }
  return g_string_free (text, FALSE);
}

static const char *
describe_changes (const GParamSpec *pspec)
{
  if ((pspec->flags & G_PARAM_WRITABLE) == 0)
    return "read only";
  if ((pspec->flags & GST_PARAM_CONTROLLABLE) != 0)
    return "controller";
  return (pspec->flags & GST_PARAM_MUTABLE_PLAYING) != 0 ? "playing" : "READY";
}

static int
compare_pspecs (const void *a, const void *b)
{
  return strcmp ((*(GParamSpec *const *) a)->name, (*(GParamSpec *const *) b)->name);
}

/* Those that the plugin defines: what GStreamer's classes add differs between its versions. */
static void
add_properties (GString *page, GType type, const char *prefix)
{
  g_autoptr (GTypeClass) klass = g_type_class_ref (type);
  guint count;
  g_autofree GParamSpec **pspecs = g_object_class_list_properties (G_OBJECT_CLASS (klass), &count);

  qsort (pspecs, count, sizeof *pspecs, compare_pspecs);
  for (guint i = 0; i < count; i++) {
    GParamSpec *pspec = pspecs[i];

    if (!g_str_has_prefix (g_type_name (pspec->owner_type), "GstCl"))
      continue;

    g_autofree char *range = describe_range (pspec);
    g_autofree char *initial = (pspec->flags & G_PARAM_WRITABLE) != 0
                                   ? describe_value (g_param_spec_get_default_value (pspec))
                                   : g_strdup ("");

    g_string_append_printf (page, "| %s`%s` |", prefix, pspec->name);
    add_cell (page, range);
    add_cell (page, initial);
    add_cell (page, describe_changes (pspec));
    add_cell (page, g_param_spec_get_blurb (pspec));
    g_string_append_c (page, '\n');
  }
}

static void
add_pad (GString *page, GstPadTemplate *template)
{
  const GValue *formats =
      gst_structure_get_value (gst_caps_get_structure (template->caps, 0), "format");

  g_string_append_printf (page, "| `%s` | %s | ", template->name_template,
      template->presence == GST_PAD_REQUEST ? "on request" : "always");
  for (guint i = 0; i < gst_value_list_get_size (formats); i++)
    g_string_append_printf (page, "%s%s", i > 0 ? ", " : "",
        g_value_get_string (gst_value_list_get_value (formats, i)));
  g_string_append (page, " |\n");
}

static void
add_element (GString *page, GstElementFactory *factory)
{
  g_autoptr (GstElement) element = gst_object_ref_sink (gst_element_factory_create (factory, NULL));
  GList *templates = gst_element_get_pad_template_list (element);

  g_string_append_printf (page, "\n## %s\n\n%s.\n\n| Pad | Exists | Formats |\n|---|---|---|\n",
      GST_OBJECT_NAME (factory),
      gst_element_factory_get_metadata (factory, GST_ELEMENT_METADATA_DESCRIPTION));
  for (GList *item = templates; item != NULL; item = item->next)
    add_pad (page, item->data);

  g_string_append (
      page, "\n| Property | Values | Default | Changes | Meaning |\n|---|---|---|---|---|\n");
  add_properties (page, G_OBJECT_TYPE (element), "");
  for (GList *item = templates; item != NULL; item = item->next)
    if (GST_PAD_TEMPLATE_GTYPE (item->data) != G_TYPE_NONE)
      add_properties (page, GST_PAD_TEMPLATE_GTYPE (item->data), "pad ");
}

static gint
compare_names (gconstpointer a, gconstpointer b)
{
  return strcmp (GST_OBJECT_NAME (a), GST_OBJECT_NAME (b));
}

int
main (int argc, char **argv)
{
  g_autoptr (GString) page = g_string_new (introduction);
  g_autoptr (GError) error = NULL;
  g_autofree char *text = NULL;
  const char *path = argv[argc - 1];

  gst_init (NULL, NULL);

  GList *factories = g_list_sort (
      gst_registry_get_feature_list_by_plugin (gst_registry_get (), "clstitch"), compare_names);

  if (argc < 2 || factories == NULL) {
    g_printerr ("usage: reference [--write] FILE, with the plugin on GST_PLUGIN_PATH\n");
    return EXIT_FAILURE;
  }
  for (GList *item = factories; item != NULL; item = item->next)
    add_element (page, item->data);
  gst_plugin_feature_list_free (factories);

  if (g_str_equal (argv[1], "--write") ? !g_file_set_contents (path, page->str, -1, &error)
                                       : !g_file_get_contents (path, &text, NULL, &error)) {
    g_printerr ("%s\n", error->message);
    return EXIT_FAILURE;
  }
  if (text != NULL && !g_str_equal (text, page->str)) {
    g_printerr ("%s is out of date: run meson compile -C build update-reference\n", path);
    return EXIT_FAILURE;
  }
  return EXIT_SUCCESS;
}

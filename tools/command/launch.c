#include "command/launch.h"

#include "base/error.h"

#include <string.h>

typedef struct {
  char *word; /* or the name of a property */
  char *text; /* NULL for a plain word */
} Word;

struct ClsLaunchLine {
  GArray *words;
};

static void
word_clear (gpointer word)
{
  g_free (((Word *) word)->word);
  g_free (((Word *) word)->text);
}

ClsLaunchLine *
cls_launch_new (void)
{
  ClsLaunchLine *self = g_new (ClsLaunchLine, 1);
  self->words = g_array_new (FALSE, FALSE, sizeof (Word));
  g_array_set_clear_func (self->words, word_clear);
  return self;
}

void
cls_launch_free (ClsLaunchLine *self)
{
  g_array_unref (self->words);
  g_free (self);
}

void
cls_launch_add (ClsLaunchLine *self, const char *format, ...)
{
  va_list args;
  va_start (args, format);
  g_autofree char *line = g_strdup_vprintf (format, args);
  va_end (args);

  g_auto (GStrv) words = g_strsplit (line, " ", -1);
  for (char **word = words; *word; word++)
    if (**word)
      g_array_append_vals (self->words, &(Word){g_strdup (*word), NULL}, 1);
}

void
cls_launch_set (ClsLaunchLine *self, const char *property, const char *text)
{
  g_array_append_vals (self->words, &(Word){g_strdup (property), g_strdup (text)}, 1);
}

static gboolean
is_plain (const char *word)
{
  return !word[strspn (word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_./=,:+")];
}

static void
append_for_shell (GString *line, const char *word)
{
  g_autofree char *quoted =
      is_plain (word) || g_str_equal (word, "!") ? g_strdup (word) : g_shell_quote (word);
  g_string_append_printf (line, " %s", quoted);
}

/* property=text as gst-launch-1.0 reads it, which is after the shell has. */
static char *
assignment (const Word *word, GError **error)
{
  if (!g_utf8_validate (word->text, -1, NULL) || g_str_has_suffix (word->text, "\\")) {
    cls_fail (error, CLS_ERROR_SETTINGS,
        "gst-launch-1.0 cannot take the name %s, which is not UTF-8 or ends in a backslash. "
        "Rename it, or leave --print-pipeline out.",
        word->text);
    return NULL;
  }
  if (*word->text && is_plain (word->text))
    return g_strconcat (word->word, "=", word->text, NULL);

  GString *out = g_string_new (word->word);
  g_string_append (out, "=\"");
  for (const char *c = word->text; *c; c++) {
    if (*c == '"' || *c == '\\')
      g_string_append_c (out, '\\');
    g_string_append_c (out, *c);
  }
  return g_string_free (g_string_append_c (out, '"'), FALSE);
}

char *
cls_launch_to_shell (const ClsLaunchLine *self, const GPtrArray *plugins, GError **error)
{
  /* With -e, Ctrl-C leaves a playable file. */
  g_autoptr (GString) line = g_string_new ("gst-launch-1.0 -e");
  for (guint i = 0; i < plugins->len; i++) {
    g_autofree char *option = g_strconcat ("--gst-plugin-load=", plugins->pdata[i], NULL);
    append_for_shell (line, option);
  }
  for (guint i = 0; i < self->words->len; i++) {
    const Word *word = &g_array_index (self->words, Word, i);
    g_autofree char *text = word->text ? assignment (word, error) : g_strdup (word->word);
    if (!text)
      return NULL;
    append_for_shell (line, text);
  }
  return g_strdup (line->str);
}

GstElement *
cls_launch_build (const ClsLaunchLine *self, GError **error)
{
  const Word *words = (const Word *) self->words->data;
  g_autofree const char **argv = g_new0 (const char *, self->words->len + 1);
  for (guint i = 0, n = 0; i < self->words->len; i++)
    if (!words[i].text)
      argv[n++] = words[i].word;
  GstElement *pipeline = gst_parse_launchv_full (argv, NULL, GST_PARSE_FLAG_FATAL_ERRORS, error);
  if (!pipeline)
    return NULL;

  const char *name = NULL;
  for (guint i = 0; i < self->words->len; i++) {
    if (words[i].text) {
      g_autoptr (GstElement) element = gst_bin_get_by_name (GST_BIN (pipeline), name);
      g_object_set (element, words[i].word, words[i].text, NULL);
    } else if (g_str_has_prefix (words[i].word, "name=")) {
      name = words[i].word + strlen ("name=");
    }
  }
  return gst_object_ref_sink (pipeline);
}

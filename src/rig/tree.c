#include "rig/tree.h"

#include "rig/text.h"

#include <string.h>
#include <yaml.h>

#define MAX_DEPTH 32
#define MAX_NODES 1000000

typedef struct {
  ClsNode *node;
  const ClsNode **tail; /* where its next child goes */
  gboolean is_map;
  const char *key; /* in a map, the key that waits for its value */
  guint key_line;
  const char *anchor;
} Level;

typedef struct {
  ClsTree *tree;
  Level levels[MAX_DEPTH + 1]; /* the first holds the root */
  guint depth;
  GHashTable *anchors;
  GString *text; /* of the XML element being read */
} Builder;

static ClsNode *
add_node (Builder *self, const char *key, guint line, GError **error)
{
  Level *level = &self->levels[self->depth];

  if (self->tree->nodes->len == MAX_NODES) {
    cls_fail_at (
        error, self->tree->name, line, "more than %d values; this is no calibration", MAX_NODES);
    return NULL;
  }

  ClsNode *node = g_new (ClsNode, 1);

  *node = (ClsNode){.key = key, .line = line};
  g_ptr_array_add (self->tree->nodes, node);
  *level->tail = node;
  level->tail = &node->next;
  return node;
}

static gboolean
descend (Builder *self, Level level, GError **error)
{
  if (self->depth == MAX_DEPTH)
    return cls_fail_at (
        error, self->tree->name, level.node->line, "nested more than %d deep", MAX_DEPTH);
  level.tail = &level.node->first;
  self->levels[++self->depth] = level;
  return TRUE;
}

static const char *
keep (Builder *self, const void *text)
{
  return text ? g_string_chunk_insert (self->tree->strings, text) : NULL;
}

/* An anchor is known only once its node is whole, so no node can hold itself. */
static void
remember (Builder *self, const char *anchor, ClsNode *node)
{
  if (anchor)
    g_hash_table_insert (self->anchors, (gpointer) anchor, node);
}

static gboolean
add_yaml_value (Builder *self, const yaml_event_t *event, GError **error)
{
  Level *level = &self->levels[self->depth];
  guint line = (guint) event->start_mark.line + 1;

  if (level->is_map && !level->key) {
    if (event->type != YAML_SCALAR_EVENT)
      return cls_fail_at (error, self->tree->name, line, "a key must be a plain word");
    level->key = keep (self, event->data.scalar.value);
    level->key_line = line;
    return TRUE;
  }

  ClsNode *node = level->is_map
                      ? add_node (self, g_steal_pointer (&level->key), level->key_line, error)
                      : add_node (self, "", line, error);

  if (!node)
    return FALSE;
  if (event->type == YAML_SCALAR_EVENT) {
    node->text = keep (self, event->data.scalar.value);
    remember (self, keep (self, event->data.scalar.anchor), node);
    return TRUE;
  }
  if (event->type == YAML_ALIAS_EVENT) {
    const ClsNode *target = g_hash_table_lookup (self->anchors, event->data.alias.anchor);

    if (!target)
      return cls_fail_at (error, self->tree->name, line, "*%.40s has no anchor before it",
          (const char *) event->data.alias.anchor);
    node->text = target->text;
    node->first = target->first;
    return TRUE;
  }

  gboolean is_map = event->type == YAML_MAPPING_START_EVENT;
  const char *anchor =
      keep (self, is_map ? event->data.mapping_start.anchor : event->data.sequence_start.anchor);

  return descend (self, (Level){.node = node, .is_map = is_map, .anchor = anchor}, error);
}

static gboolean
read_yaml_event (Builder *self, const yaml_event_t *event, GError **error)
{
  switch (event->type) {
    case YAML_SCALAR_EVENT:
    case YAML_ALIAS_EVENT:
    case YAML_SEQUENCE_START_EVENT:
    case YAML_MAPPING_START_EVENT:
      return add_yaml_value (self, event, error);
    case YAML_SEQUENCE_END_EVENT:
    case YAML_MAPPING_END_EVENT:
      g_assert (self->depth > 0); /* libyaml ends only what it has started */
      remember (self, self->levels[self->depth].anchor, self->levels[self->depth].node);
      self->depth--;
      return TRUE;
    default:
      return TRUE;
  }
}

/* What is hard to see, or pasted in by mistake, on the line that libyaml names or the one before.
 */
static const char *
likely_cause (const char *text, guint line)
{
  static const char *const causes[][2] = {
      {"\t", "; indent with spaces, not tabs"},
      {"\xc2\xa0", "; there is a no-break space where a plain one belongs"},
      {"```", "; take the ``` lines out"},
  };

  for (guint i = 1; i <= line && *text; i++) {
    gssize length = (gssize) strcspn (text, "\n");

    for (guint j = 0; i + 1 >= line && j < G_N_ELEMENTS (causes); j++)
      if (g_strstr_len (text, length, causes[j][0]))
        return causes[j][1];
    text += length + (text[length] == '\n');
  }
  return "";
}

static gboolean
fail_yaml (const yaml_parser_t *parser, const char *text, const char *name, GError **error)
{
  const char *problem = parser->problem ? parser->problem : "out of memory";
  guint line = 1;

  if (parser->error == YAML_READER_ERROR) {
    for (gsize i = 0; i < parser->problem_offset && text[i]; i++)
      line += text[i] == '\n';
    return cls_fail_at (error, name, line, "not valid YAML in UTF-8: %s", problem);
  }
  line += (guint) parser->problem_mark.line;
  return cls_fail_at (
      error, name, line, "not valid YAML: %s%s", problem, likely_cause (text, line));
}

/* Reads the first document. */
static gboolean
read_yaml (Builder *self, char *text, GError **error)
{
  gboolean good = TRUE, done = FALSE;
  yaml_parser_t parser;

  /* OpenCV's "%YAML:1.0" is not YAML, and no directive matters here: they become comments. */
  for (char *c = text; *c; c++)
    if (*c == '%' && (c == text || c[-1] == '\n'))
      *c = '#';

  yaml_parser_initialize (&parser);
  yaml_parser_set_input_string (&parser, (const unsigned char *) text, strlen (text));
  while (good && !done) {
    yaml_event_t event;

    good = yaml_parser_parse (&parser, &event) ? read_yaml_event (self, &event, error)
                                               : fail_yaml (&parser, text, self->tree->name, error);
    done = event.type == YAML_DOCUMENT_END_EVENT || event.type == YAML_STREAM_END_EVENT;
    yaml_event_delete (&event);
  }
  yaml_parser_delete (&parser);
  return good;
}

static guint
xml_line (GMarkupParseContext *context)
{
  int line;

  g_markup_parse_context_get_position (context, &line, NULL);
  return (guint) line;
}

static void
xml_start (GMarkupParseContext *context, const char *element, const char **names,
    const char **values, gpointer data, GError **error)
{
  Builder *self = data;
  /* OpenCV calls the items of a list "_". */
  ClsNode *node = add_node (
      self, g_str_equal (element, "_") ? "" : keep (self, element), xml_line (context), error);

  g_string_truncate (self->text, 0);
  if (node)
    descend (self, (Level){.node = node}, error);
}

static void
xml_text (
    GMarkupParseContext *context, const char *text, gsize length, gpointer data, GError **error)
{
  g_string_append_len (((Builder *) data)->text, text, (gssize) length);
}

static void
xml_end (GMarkupParseContext *context, const char *element, gpointer data, GError **error)
{
  Builder *self = data;
  ClsNode *node = self->levels[self->depth--].node;

  if (!node->first)
    node->text = keep (self, g_strstrip (g_strdelimit (self->text->str, "\"", ' ')));
}

static gboolean
read_xml (Builder *self, const char *text, GError **error)
{
  static const GMarkupParser callbacks = {xml_start, xml_end, xml_text, NULL, NULL};
  g_autoptr (GMarkupParseContext) context = g_markup_parse_context_new (&callbacks, 0, self, NULL);
  g_autoptr (GError) cause = NULL;

  if (g_markup_parse_context_parse (context, text, -1, &cause) &&
      g_markup_parse_context_end_parse (context, &cause))
    return TRUE;
  if (cause->domain == G_MARKUP_ERROR)
    return cls_fail_at (
        error, self->tree->name, xml_line (context), "not valid XML: %.200s", cause->message);
  g_propagate_error (error, g_steal_pointer (&cause));
  return FALSE;
}

ClsTree *
cls_tree_parse (char *text, const char *name, GError **error)
{
  g_autoptr (ClsTree) tree = g_new0 (ClsTree, 1);
  g_autoptr (GHashTable) anchors = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GString) element_text = g_string_new (NULL);
  Builder self = {.tree = tree, .anchors = anchors, .text = element_text};

  self.levels[0].tail = &tree->root;
  tree->name = name;
  tree->nodes = g_ptr_array_new_with_free_func (g_free);
  tree->strings = g_string_chunk_new (4096);
  if (!(text[strspn (text, " \t\n")] == '<' ? read_xml (&self, text, error)
                                            : read_yaml (&self, text, error)))
    return NULL;
  if (!tree->root) {
    cls_fail_at (error, name, 1, "the file holds nothing but comments");
    return NULL;
  }
  return g_steal_pointer (&tree);
}

void
cls_tree_free (ClsTree *tree)
{
  g_ptr_array_unref (tree->nodes);
  g_string_chunk_free (tree->strings);
  g_free (tree);
}

const ClsNode *
cls_node_child (const ClsNode *node, const char *key)
{
  for (const ClsNode *child = node ? node->first : NULL; child; child = child->next)
    if (g_ascii_strcasecmp (child->key, key) == 0)
      return child;
  return NULL;
}

/* Appends the numbers of a scalar. Each item of a list must bring one, which bounds the walk. */
static gboolean
append (const ClsNode *node, double *numbers, guint max, guint *n)
{
  int more = node->text ? cls_text_numbers (node->text, " \t\n", numbers + *n, max - *n) : -1;

  *n += (guint) MAX (more, 0);
  return more > 0;
}

int
cls_tree_numbers (
    const ClsTree *tree, const ClsNode *node, double *numbers, guint min, guint max, GError **error)
{
  const ClsNode *data = cls_node_child (node, "data");
  const ClsNode *list = data ? data : node, *bad = NULL;
  const ClsNode *rows = cls_node_child (node, "rows"), *columns = cls_node_child (node, "cols");
  double shape[2];
  guint n = 0, n_shape = 0;

  if (list->text && !append (list, numbers, max, &n))
    bad = list;
  for (const ClsNode *item = list->first; item && !bad; item = item->next) {
    if (!item->first && !append (item, numbers, max, &n))
      bad = item;
    for (const ClsNode *inner = item->first; inner && !bad; inner = inner->next)
      if (!append (inner, numbers, max, &n))
        bad = inner;
  }

  if (bad && bad->text && n < max)
    cls_fail_at (error, tree->name, bad->line,
        "%.40s has \"%.40s\" where it needs numbers such as -12.5, at most %u", node->key,
        bad->text, max);
  else if (bad || n < min)
    cls_fail_at (error, tree->name, node->line, "%.40s has too %s numbers; it needs %s%u",
        node->key, bad ? "many" : "few",
        min == max ? ""
        : bad      ? "at most "
                   : "at least ",
        bad ? max : min);
  else if (rows && !data)
    cls_fail_at (
        error, tree->name, node->line, "%.40s has no data; is the file cut short?", node->key);
  else if (rows && columns && append (rows, shape, 1, &n_shape) &&
           append (columns, shape, 2, &n_shape) && shape[0] * shape[1] != n)
    cls_fail_at (error, tree->name, list->line, "%.40s is %g by %g, but has %u numbers", node->key,
        shape[0], shape[1], n);
  else
    return (int) n;
  return -1;
}

/* A YAML, JSON or XML file as one kind of tree. */
#pragma once

#include <glib.h>

typedef struct ClsNode ClsNode;

struct ClsNode {
  const char *key;  /* "" in a list */
  const char *text; /* NULL for a map or a list */
  guint line;
  /* A YAML alias shares its children with its anchor: a walk must bound its own steps. */
  const ClsNode *first, *next;
};

typedef struct {
  const char *name; /* of the file; not owned */
  const ClsNode *root;
  GPtrArray *nodes;
  GStringChunk *strings;
} ClsTree;

/* @text is from cls_text_clean(), and is changed. */
ClsTree *cls_tree_parse (char *text, const char *name, GError **error);
void cls_tree_free (ClsTree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ClsTree, cls_tree_free)

/* NULL if there is none, or @node is NULL. */
const ClsNode *cls_node_child (const ClsNode *node, const char *key);

/* Reads a number, a list, a list of lists or a matrix with "data". Returns how many numbers, which
 * is from @min to @max, or -1 with an error. */
int cls_tree_numbers (const ClsTree *tree, const ClsNode *node, double *numbers, guint min,
    guint max, GError **error);

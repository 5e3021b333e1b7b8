/* Tells the kinds of rig file apart. */
#include "rig/camchain.h"
#include "rig/text.h"

#include <string.h>

static ClsRig *
parse_project (const char *text, const char *name, GError **error)
{
  g_autoptr (ClsProject) project = cls_project_parse (text, -1, name, error);
  g_autoptr (GError) cause = NULL;
  ClsRig *rig = project ? cls_rig_new_from_project (project, &cause) : NULL;

  if (cause)
    cls_fail_at (error, name, 0, "%s", cause->message);
  return rig;
}

/* The first line that is not blank or a comment. */
static const char *
first_statement (const char *text)
{
  for (text += strspn (text, " \t\n"); *text == '#'; text += strspn (text, " \t\n"))
    text += strcspn (text, "\n");
  return text;
}

ClsRig *
cls_rig_parse (const char *text, gssize length, const char *name, GError **error)
{
  g_autofree char *clean = cls_text_clean (text, length, name, error);

  if (!clean)
    return NULL;

  const char *start = first_statement (clean);

  if (*start == '{' && !strstr (start, "cam0")) {
    cls_fail_at (error, name, 1,
        "JSON, as PTGui 11 and later save it, is not supported; use a text project of PTGui 10 or "
        "earlier, or a Hugin project");
    return NULL;
  }
  if (*start && (strchr ("%<{-`", *start) || start[strcspn (start, ": \t\n")] == ':'))
    return cls_camchain_parse (clean, name, error);
  return parse_project (clean, name, error);
}

ClsRig *
cls_rig_load (const char *path, GError **error)
{
  gssize length;
  g_autofree char *text = cls_text_load (path, &length, error);

  return text ? cls_rig_parse (text, length, path, error) : NULL;
}

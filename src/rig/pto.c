#include "rig/pto.h"

#include <string.h>

#define BLANKS " \t"
#define MAX_CROP 1e6

#define OWN(member) offsetof (ClsImage, member), 0
#define LENS(member) offsetof (ClsImage, member), offsetof (ClsImage, lens_group)
#define STACK(member) offsetof (ClsImage, member), offsetof (ClsImage, stack_group)

/* clang-format off */
const ClsPtoVariable cls_pto_variables[] = {
  { "v", LENS (fov) },
  { "Eev", OWN (exposure) }, { "Er", OWN (red) }, { "Eb", OWN (blue) },
  { "r", STACK (roll) }, { "p", STACK (pitch) }, { "y", STACK (yaw) },
  { "TrX", STACK (translation[0]) }, { "TrY", STACK (translation[1]) },
  { "TrZ", STACK (translation[2]) }, { "Tpy", STACK (plane_yaw) }, { "Tpp", STACK (plane_pitch) },
  { "a", LENS (a) }, { "b", LENS (b) }, { "c", LENS (c) },
  { "d", LENS (d) }, { "e", LENS (e) }, { "g", LENS (g) }, { "t", LENS (t) },
  { "Va", LENS (vignetting[0]) }, { "Vb", LENS (vignetting[1]) },
  { "Vc", LENS (vignetting[2]) }, { "Vd", LENS (vignetting[3]) },
  { "Vx", LENS (vignetting_shift[0]) }, { "Vy", LENS (vignetting_shift[1]) },
  { NULL, 0, 0 },
};
/* clang-format on */

gboolean
cls_pto_next (ClsPtoLine *line)
{
  char *at = line->rest + strspn (line->rest, BLANKS);
  gsize letters = 0;

  if (*at == '\0' || *at == '#')
    return FALSE;
  while (g_ascii_isalpha (*at) && letters < sizeof line->key - 1)
    line->key[letters++] = *at++;
  line->key[letters] = '\0';

  gboolean quoted = *at == '"';
  char *end = at + quoted + strcspn (at + quoted, quoted ? "\"" : BLANKS);

  line->value = at + quoted;
  line->cut = quoted && *end == '\0';
  if (line->cut)
    return cls_pto_fail (
        line, "the quote after %s is not closed; is the file cut short?", line->key);
  line->rest = *end ? end + 1 : end;
  *end = '\0';
  return TRUE;
}

gboolean
cls_pto_is (const ClsPtoLine *line, const char *key)
{
  return strcmp (line->key, key) == 0;
}

gboolean
cls_pto_number (ClsPtoLine *line, double *number)
{
  return cls_text_numbers (line->value, "", number, 1) == 1 ||
         cls_pto_fail (line, "\"%s%.40s\" needs a number such as -12.5", line->key, line->value);
}

gboolean
cls_pto_whole (ClsPtoLine *line, guint min, guint max, guint *number)
{
  double value;

  if (cls_text_numbers (line->value, "=", &value, 1) != 1 || !cls_is_whole (value, min, max))
    return cls_pto_fail (
        line, "\"%s%.40s\" needs a whole number from %u to %u", line->key, line->value, min, max);
  *number = (guint) value;
  return TRUE;
}

gboolean
cls_pto_crop (ClsPtoLine *line, ClsCrop *crop)
{
  double edges[4];
  gboolean good = cls_text_numbers (line->value, ",", edges, 4) == 4;

  for (guint i = 0; good && i < 4; i++)
    good = edges[i] >= -MAX_CROP && edges[i] <= MAX_CROP;
  if (good) {
    *crop = (ClsCrop){(int) edges[0], (int) edges[1], (int) edges[2], (int) edges[3]};
    good = cls_crop_is_set (crop) || !(crop->left || crop->right || crop->top || crop->bottom);
  }
  return good || cls_pto_fail (line,
                     "the crop \"%s%.40s\" needs left,right,top,bottom around at least one pixel",
                     line->key, line->value);
}

gboolean
cls_pto_take (ClsPtoLine *line, const char *word)
{
  gsize length = strlen (word);

  if (strncmp (line->rest, word, length) != 0 || !strchr (" \t", line->rest[length]))
    return FALSE;
  line->rest += length;
  return TRUE;
}

#include "gstclsplanner.h"

#include "gstclsaggregatorprivate.h"
#include "gstclsdebug.h"
#include "gstclsoutputcaps.h"
#include "gstclspads.h"

/* gst-launch requests a pad only when the decodebin before it has found its stream. */
#define PAD_WAIT (5 * G_TIME_SPAN_SECOND)

struct GstClsPlanner {
  GstClsAggregator *element;
  GstClsGlue *glue;

  GMutex lock;         /* over the subclass's functions, and the fields below */
  GstClsPlan *current; /* written under the element's object lock too */
  gboolean running;    /* current is from real caps, not from a guess */
  gint64 pad_deadline;
};

#define CLASS(self) GST_CLS_AGGREGATOR_GET_CLASS ((self)->element)

GstClsPlan *
gst_cls_planner_current (GstClsPlanner *self)
{
  GST_OBJECT_LOCK (self->element);
  GstClsPlan *plan = self->current != NULL ? gst_cls_plan_ref (self->current) : NULL;
  GST_OBJECT_UNLOCK (self->element);

  return plan;
}

/* Takes @plan. */
static void
set_current (GstClsPlanner *self, GstClsPlan *plan)
{
  GstClsPlan *old = self->current;

  GST_OBJECT_LOCK (self->element);
  self->current = plan;
  GST_OBJECT_UNLOCK (self->element);
  g_clear_pointer (&old, gst_cls_plan_unref);
}

GstClsPlanner *
gst_cls_planner_new (GstClsAggregator *element, GstClsGlue *glue)
{
  GstClsPlanner *self = g_new (GstClsPlanner, 1);

  *self = (GstClsPlanner){.element = element, .glue = glue};
  g_mutex_init (&self->lock);
  return self;
}

void
gst_cls_planner_clear (GstClsPlanner *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  set_current (self, NULL);
  self->running = FALSE;
  self->pad_deadline = 0;
}

void
gst_cls_planner_free (GstClsPlanner *self)
{
  gst_cls_planner_clear (self);
  g_mutex_clear (&self->lock);
  g_free (self);
}

/* What is known now, with each pad's caps as @caps_of gives them. NULL if there are none. */
static GstClsPlan *
gather (GstClsPlanner *self, GPtrArray *pads, GstCaps *(*caps_of) (GstClsAggregatorPad *pad))
{
  g_autoptr (GstClsPlan) plan =
      self->running ? gst_cls_plan_combine (self->current, self->current) : gst_cls_plan_new ();
  gboolean has_caps = FALSE;

  g_clear_pointer (&plan->setup.settings, gst_cls_settings_unref);
  plan->setup.settings = gst_cls_settings_current (self->element);
  plan->pads = 0;

  for (guint i = 0; i < pads->len; i++) {
    guint number = gst_cls_aggregator_pad_number (pads->pdata[i]);
    GstCaps *caps = caps_of (pads->pdata[i]);

    plan->pads |= 1U << number;
    /* The application may still be setting up a pad that it has added while playing. */
    if (caps == NULL && self->running)
      continue;
    has_caps = has_caps || caps != NULL;
    gst_caps_take (&plan->input_caps[number], caps);
    g_clear_pointer (&plan->setup.pad_settings[number], gst_cls_settings_unref);
    plan->setup.pad_settings[number] = gst_cls_settings_current (pads->pdata[i]);
  }
  return has_caps || self->running ? g_steal_pointer (&plan) : NULL;
}

static gboolean
measure (GstClsPlanner *self, GstClsPlan *plan, GError **error)
{
  GstVideoInfo info;

  plan->setup.device = gst_cls_glue_device (self->glue);
  plan->setup.running = self->running;
  for (guint i = 0; i < CLS_MAX_CAMERAS; i++) {
    if (plan->input_caps[i] == NULL)
      continue;
    if (!gst_cls_video_from_caps (&plan->setup.inputs[i], &info, plan->input_caps[i], error)) {
      g_prefix_error (error, "sink_%u: ", i);
      return FALSE;
    }
    plan->setup.pixel_aspects[i] = (double) info.par_n / info.par_d;
  }
  return CLASS (self)->measure (&plan->setup, &plan->shape, error);
}

/* Completes a measured @plan. Nothing outside it changes. */
static gboolean
build (GstClsPlanner *self, GstClsPlan *plan, GError **error)
{
  GstClsSetup *setup = &plan->setup;
  ClsVideo videos[CLS_MAX_CAMERAS + 1];
  GstVideoInfo info;

  plan->output_caps = gst_cls_output_caps_choose (
      CLASS (self), GST_AGGREGATOR_SRC_PAD (self->element), plan->input_caps, &plan->shape, error);
  if (plan->output_caps == NULL ||
      !gst_cls_video_from_caps (&setup->output, &info, plan->output_caps, error))
    return FALSE;

  for (guint i = 0; i < CLS_MAX_CAMERAS; i++)
    videos[i] = setup->inputs[i];
  videos[CLS_MAX_CAMERAS] = setup->output;
  setup->storage = gst_cls_glue_storage (self->glue, videos, G_N_ELEMENTS (videos));

  if (self->current != NULL && gst_cls_plan_same_setup (plan, self->current)) {
    plan->work = g_atomic_rc_box_acquire (self->current->work);
    return TRUE;
  }

  GST_INFO_OBJECT (self->element, "planning for %" GST_PTR_FORMAT, plan->output_caps);

  plan->work = g_atomic_rc_box_new0 (GstClsWork);
  plan->work->free = CLASS (self)->free_plan;
  setup->warning = &plan->work->warning;
  plan->work->data =
      CLASS (self)->plan (setup, self->running ? self->current->work->data : NULL, error);
  return plan->work->data != NULL;
}

static guint32
missing_pads (const GstClsPlan *plan)
{
  return plan->shape.inputs & ~plan->pads;
}

static guint32
spare_pads (const GstClsPlan *plan)
{
  guint32 with_caps = 0;

  for (guint i = 0; i < CLS_MAX_CAMERAS; i++)
    with_caps |= plan->input_caps[i] != NULL ? 1U << i : 0;
  return with_caps & plan->pads & ~plan->shape.inputs;
}

/* Sets @warning where the output can do without the pad. */
static gboolean
check_pads (
    GstClsPlanner *self, const GstClsPlan *plan, gboolean live, char **warning, GError **error)
{
  guint32 missing = missing_pads (plan) & ~(self->running ? self->current->shape.inputs : 0);
  guint32 spare = spare_pads (plan) & ~(self->running ? spare_pads (self->current) : 0);

  if (missing != 0 && CLASS (self)->needs_all_pads && (self->running || !live))
    return cls_fail (error, CLS_ERROR_SETTINGS,
        "sink_%d is not linked, and the output needs every input up to sink_%d: link it",
        g_bit_nth_lsf (missing, -1), g_bit_nth_msf (plan->shape.inputs, -1));
  if (missing != 0)
    *warning = g_strdup_printf ("sink_%d is not linked, so its part of the output stays empty",
        g_bit_nth_lsf (missing, -1));
  else if (spare != 0)
    *warning = g_strdup_printf (
        "nothing says where sink_%d looks, so the output leaves it out", g_bit_nth_lsf (spare, -1));
  return TRUE;
}

/* The new inputs with the settings that have run so far, if that works where @refused did not. */
static GstClsPlan *
fall_back (GstClsPlanner *self, const GstClsPlan *refused)
{
  g_autoptr (GstClsPlan) plan = gst_cls_plan_combine (refused, self->current);

  if (gst_cls_plan_same_settings (refused, self->current) || !measure (self, plan, NULL) ||
      !build (self, plan, NULL))
    return NULL;
  return g_steal_pointer (&plan);
}

/* Gives the properties the values of the current plan again. */
static void
take_back (GstClsPlanner *self, const GstClsSetup *refused)
{
  g_autoptr (GstClsPlan) good = gst_cls_planner_current (self);
  g_autoptr (GPtrArray) pads = gst_cls_pads (self->element, GST_PAD_SINK);

  gst_cls_settings_revert (self->element, refused->settings, good->setup.settings);
  for (guint i = 0; i < pads->len; i++) {
    guint number = gst_cls_aggregator_pad_number (pads->pdata[i]);

    if (refused->pad_settings[number] != NULL)
      gst_cls_settings_revert (
          pads->pdata[i], refused->pad_settings[number], good->setup.pad_settings[number]);
  }
}

static gboolean
expects_pad (GstClsPlanner *self, const GstClsPlan *plan, gboolean live)
{
  if (self->running || live || missing_pads (plan) == 0)
    return FALSE;
  if (self->pad_deadline == 0)
    self->pad_deadline = g_get_monotonic_time () + PAD_WAIT;
  return g_get_monotonic_time () < self->pad_deadline;
}

/* @refused gets the plan whose settings were not taken, if there is one. */
static GstClsPlanResult
update (GstClsPlanner *self, gboolean live, GstClsPlan **refused, char **warning, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  g_autoptr (GPtrArray) pads = gst_cls_pads (self->element, GST_PAD_SINK);
  g_autoptr (GstClsPlan) plan = gather (self, pads, gst_cls_aggregator_pad_caps);

  if (plan == NULL)
    return GST_CLS_NO_INPUT;

  gboolean measured = measure (self, plan, error);

  if (measured && expects_pad (self, plan, live))
    return GST_CLS_PAD_EXPECTED;
  if (measured && check_pads (self, plan, live, warning, error) && build (self, plan, error)) {
    if (*warning == NULL &&
        (!self->running || g_strcmp0 (plan->work->warning, self->current->work->warning) != 0))
      *warning = g_strdup (plan->work->warning);
    set_current (self, g_steal_pointer (&plan));
    self->running = TRUE;
    return GST_CLS_PLANNED;
  }

  g_clear_pointer (warning, g_free);
  if (!self->running || g_error_matches (*error, CLS_ERROR, CLS_ERROR_DEVICE))
    return GST_CLS_PLAN_FAILED;

  GstClsPlan *old = fall_back (self, plan);

  if (old == NULL)
    return GST_CLS_PLAN_FAILED;
  set_current (self, old);
  *refused = g_steal_pointer (&plan);
  *warning = g_strdup_printf ("%s. The settings stay as they were", (*error)->message);
  g_clear_error (error);
  return GST_CLS_PLANNED;
}

GstClsPlanResult
gst_cls_planner_update (GstClsPlanner *self, gboolean live)
{
  g_autofree char *warning = NULL;
  g_autoptr (GstClsPlan) refused = NULL;
  GError *error = NULL;
  GstClsPlanResult result = update (self, live, &refused, &warning, &error);

  /* Without the lock, because a handler may call back. */
  if (refused != NULL)
    take_back (self, &refused->setup);
  if (error != NULL)
    gst_cls_aggregator_fail (self->element, error);
  if (warning != NULL)
    GST_ELEMENT_WARNING (self->element, RESOURCE, SETTINGS, ("%s", warning), (NULL));
  return result;
}

void
gst_cls_planner_warm_up (GstClsPlanner *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (self->running || self->current != NULL)
    return;

  g_autoptr (GPtrArray) pads = gst_cls_pads (self->element, GST_PAD_SINK);
  g_autoptr (GstClsPlan) plan = gather (self, pads, gst_cls_aggregator_pad_guess_caps);
  g_autoptr (GError) error = NULL;

  if (plan != NULL && measure (self, plan, &error) && build (self, plan, &error) &&
      gst_cls_plan_rehearse (plan, CLASS (self), &error))
    set_current (self, g_steal_pointer (&plan));
  if (error != NULL)
    GST_INFO_OBJECT (self->element, "no warm-up: %s", error->message);
}

#include "gstclsplan.h"

static void
work_clear (gpointer data)
{
  GstClsWork *work = data;

  if (work->data != NULL)
    work->free (work->data);
  g_free (work->warning);
}

static void
plan_clear (gpointer data)
{
  GstClsPlan *plan = data;

  if (plan->work != NULL)
    g_atomic_rc_box_release_full (plan->work, work_clear);
  gst_clear_caps (&plan->output_caps);
  g_clear_pointer (&plan->setup.settings, gst_cls_settings_unref);
  for (guint i = 0; i < CLS_MAX_CAMERAS; i++) {
    g_clear_pointer (&plan->setup.pad_settings[i], gst_cls_settings_unref);
    gst_clear_caps (&plan->input_caps[i]);
  }
}

GstClsPlan *
gst_cls_plan_new (void)
{
  return g_atomic_rc_box_new0 (GstClsPlan);
}

GstClsPlan *
gst_cls_plan_ref (GstClsPlan *plan)
{
  return g_atomic_rc_box_acquire (plan);
}

void
gst_cls_plan_unref (GstClsPlan *plan)
{
  g_atomic_rc_box_release_full (plan, plan_clear);
}

GstClsPlan *
gst_cls_plan_combine (const GstClsPlan *inputs, const GstClsPlan *settings)
{
  GstClsPlan *plan = gst_cls_plan_new ();

  plan->pads = inputs->pads;
  plan->setup.settings = gst_cls_settings_ref (settings->setup.settings);
  for (guint i = 0; i < CLS_MAX_CAMERAS; i++) {
    gst_caps_replace (&plan->input_caps[i], inputs->input_caps[i]);
    if (settings->setup.pad_settings[i] != NULL)
      plan->setup.pad_settings[i] = gst_cls_settings_ref (settings->setup.pad_settings[i]);
  }
  return plan;
}

gboolean
gst_cls_plan_same_settings (const GstClsPlan *a, const GstClsPlan *b)
{
  for (guint i = 0; i < CLS_MAX_CAMERAS; i++)
    if (!gst_cls_settings_equal (a->setup.pad_settings[i], b->setup.pad_settings[i]))
      return FALSE;
  return gst_cls_settings_equal (a->setup.settings, b->setup.settings);
}

gboolean
gst_cls_plan_same_setup (const GstClsPlan *a, const GstClsPlan *b)
{
  for (guint i = 0; i < CLS_MAX_CAMERAS; i++)
    if (!cls_video_equal (&a->setup.inputs[i], &b->setup.inputs[i]) ||
        a->setup.pixel_aspects[i] != b->setup.pixel_aspects[i])
      return FALSE;
  return cls_video_equal (&a->setup.output, &b->setup.output) &&
         a->setup.storage == b->setup.storage && gst_cls_plan_same_settings (a, b);
}

/* Once with every camera, and once without the first, which may take other kernels. */
gboolean
gst_cls_plan_rehearse (const GstClsPlan *plan, const GstClsAggregatorClass *klass, GError **error)
{
  const GstClsSetup *setup = &plan->setup;
  g_autoptr (GPtrArray) frames = g_ptr_array_new_with_free_func ((GDestroyNotify) cls_frame_free);
  g_autoptr (ClsFrame) output =
      cls_frame_new (setup->device, &setup->output, setup->storage, error);
  ClsFrame *inputs[CLS_MAX_CAMERAS] = {NULL}, *frame = NULL;

  if (output == NULL)
    return FALSE;
  for (guint i = 0; i < CLS_MAX_CAMERAS; i++) {
    if (setup->inputs[i].format == NULL)
      continue;
    if (frame == NULL || !cls_video_equal (&frame->video, &setup->inputs[i])) {
      frame = cls_frame_new (setup->device, &setup->inputs[i], setup->storage, error);
      if (frame == NULL)
        return FALSE;
      g_ptr_array_add (frames, frame);
    }
    inputs[i] = frame;
  }

  gboolean ok = klass->run (plan->work->data, inputs, output, error);

  inputs[g_bit_nth_lsf (plan->shape.inputs, -1)] = NULL;
  ok = ok && klass->run (plan->work->data, inputs, output, error);
  if (klass->reset != NULL)
    klass->reset (plan->work->data);
  return cls_device_finish (setup->device, ok ? error : NULL) && ok;
}

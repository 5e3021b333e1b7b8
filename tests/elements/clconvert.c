#include "convert-reference.h"
#include "support.h"

#include <gst/base/base.h>
#include <math.h>

static TestPipeline *
converting (const char *before, const char *caps)
{
  TestPipeline *p = test_pipeline_new ("appsrc name=in0 format=time ! %s clconvert name=e ! "
                                       "%s ! appsink name=out sync=false",
      before, caps);

  test_pipeline_play (p);
  return p;
}

static void
assert_converts (TestPipeline *p, const ClsVideo *from, const ClsVideo *to, guint frame)
{
  g_autoptr (TestPicture) in = test_picture_new_random (from);

  test_pipeline_push (p, 0, in, frame);

  g_autoptr (TestPicture) out = test_pipeline_pull (p);

  fail_unless (out->video.format == to->format);
  fail_unless_equals_uint64 (test_pipeline_pts (p), TEST_FRAME_TIME (frame));
  for (guint c = 0; c < test_picture_components (out); c++)
    for (guint y = 0; y < cls_video_component_height (to, c); y++)
      for (guint x = 0; x < cls_video_component_width (to, c); x++)
        if (fabs (test_picture_get (out, c, x, y) - convert_reference (in, to, c, x, y)) >= 1)
          ck_abort_msg ("component %u is wrong at %u,%u", c, x, y);
}

GST_START_TEST (converts_as_the_size_changes)
{
  g_autoptr (TestPipeline) p = converting (__i__ ? "clupload !" : "", "video/x-raw,format=RGBA");

  for (guint frame = 0; frame < 3; frame++) {
    ClsVideo from = test_video ("NV12", 71 + 25 * frame, 9 + frame);
    ClsVideo to = test_video ("RGBA", from.width, from.height);

    assert_converts (p, &from, &to, frame);
  }
}
GST_END_TEST

GST_START_TEST (matrix_range_and_siting_follow_the_caps)
{
  g_autoptr (TestPipeline) p =
      converting ("", "video/x-raw,format=P010_10LE,colorimetry=bt2020-10,chroma-site=cosited");
  ClsVideo from = {cls_format_find ("YV12"), 45, 7, CLS_MATRIX_BT601, TRUE, FALSE, FALSE};
  ClsVideo to = {cls_format_find ("P010_10LE"), 45, 7, CLS_MATRIX_BT2020, FALSE, TRUE, TRUE};

  assert_converts (p, &from, &to, 0);
}
GST_END_TEST

GST_START_TEST (equal_caps_pass_the_buffer_through)
{
  g_autoptr (TestPipeline) p = converting ("", "video/x-raw,format={RGBA,I420,NV12}");
  ClsVideo video = test_video ("NV12", 33, 9);
  g_autoptr (TestPicture) in = test_picture_new_random (&video);
  g_autoptr (GstBuffer) buffer = test_picture_buffer (in, 0);

  test_pipeline_push_buffer (p, 0, test_picture_caps (in), gst_buffer_ref (buffer));
  test_picture_free (test_pipeline_pull (p));
  fail_unless (gst_buffer_peek_memory (gst_sample_get_buffer (p->sample), 0) ==
               gst_buffer_peek_memory (buffer, 0));
}
GST_END_TEST

/* Asks the element for its choice, which needs no program. */
GST_START_TEST (what_is_left_open_loses_the_least)
{
  static const char *const cases[][3] = {
      {"format=NV12,colorimetry=bt601,chroma-site=jpeg", "format={GRAY8,BGRx,Y444,I420}",
          "format=I420,colorimetry=bt601,chroma-site=jpeg"},
      {"format=NV12", "format={I420,NV12}", "format=NV12"},
      {"format=P010_10LE", "format={NV12,RGBA,I420_10LE}", "format=I420_10LE"},
      {"format=RGBA", "format={RGBx,NV12,ABGR}", "format=ABGR"},
      {"format=YUY2", "format={NV12,GRAY8,Y444}", "format=Y444"},
      {"format=GRAY8", "format={RGB,GRAY16_LE}", "format=GRAY16_LE"},
      {"format=NV12,colorimetry=bt709", "format=NV12,colorimetry={bt601,bt709}",
          "colorimetry=bt709"},
      {"format=NV12,colorimetry=bt709", "format=GRAY8", "colorimetry=(string)1:3:5:1"},
      {"format=P010_10LE,colorimetry=bt2100-pq", "format=RGBA", "colorimetry=(string)1:1:14:7"},
      {"format=RGBA,colorimetry=(string)1:1:14:7", "format=P010_10LE", "colorimetry=bt2100-pq"},
  };
  g_autoptr (GstElement) element =
      gst_object_ref_sink (gst_element_factory_make ("clconvert", NULL));

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    GstCaps *caps[3];

    for (guint k = 0; k < 3; k++) {
      g_autofree char *text = g_strconcat ("video/x-raw,width=1280,height=720,", cases[i][k], NULL);

      caps[k] = gst_caps_from_string (text);
    }
    caps[1] = GST_BASE_TRANSFORM_GET_CLASS (element)->fixate_caps (
        GST_BASE_TRANSFORM (element), GST_PAD_SINK, caps[0], caps[1]);
    fail_unless (gst_caps_is_subset (caps[1], caps[2]), "%s to %s", cases[i][0], cases[i][1]);
    fail_unless (gst_caps_is_equal (caps[1], caps[0]) == gst_caps_is_subset (caps[0], caps[2]));
    for (guint k = 0; k < 3; k++)
      gst_caps_unref (caps[k]);
  }
}
GST_END_TEST

static void
add_tests (TCase *tests)
{
  tcase_add_loop_test (tests, converts_as_the_size_changes, 0, 2);
  tcase_add_test (tests, matrix_range_and_siting_follow_the_caps);
  tcase_add_test (tests, equal_caps_pass_the_buffer_through);
  tcase_add_test (tests, what_is_left_open_loses_the_least);
}

int
main (int argc, char **argv)
{
  return test_main (argc, argv, add_tests);
}

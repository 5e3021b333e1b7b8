/* CLMemory, pools, the shared device, and what an application can reach. */
#include "scene.h"

#include <gst/app/app.h>
#include <gst/check/gstharness.h>
#include <gst/clstitch/clstitch.h>

#define IN "appsrc name=in0 format=time "
#define OUT " ! appsink name=out sync=false "
#define ON_DEVICE " ! video/x-raw(memory:CLMemory)"
/* Conversions that lose nothing. */
#define TO_NV21 \
  " ! capsfilter caps=\"video/x-raw(memory:CLMemory),format=NV21;video/x-raw,format=NV21\""
#define TO_NV12 " ! video/x-raw,format=NV12"

static void
assert_transfers (TestPipeline *p, guint frames_up, guint frames_down)
{
  g_autoptr (GstStructure) stats = NULL;
  g_autoptr (ClsDevice) device = cls_device_open (NULL, NULL);
  guint uploads = 0, downloads = 0;

  g_object_get (test_pipeline_get (p, "e"), "stats", &stats, NULL);
  gst_structure_get (
      stats, "uploads", G_TYPE_UINT, &uploads, "downloads", G_TYPE_UINT, &downloads, NULL);
  ck_assert_int_eq (uploads, device->is_cpu ? 0 : frames_up);
  ck_assert_int_eq (downloads, device->is_cpu ? 0 : frames_down);
}

/* After a filter's error, its source adds that the stream has stopped. */
static void
assert_first_error (TestPipeline *p, const char *text)
{
  g_autoptr (GError) error = NULL;

  test_pipeline_play (p);

  GstMessage *message = test_pipeline_pop (p, p->ends);

  gst_element_set_state (p->pipeline, GST_STATE_NULL);
  gst_message_parse_error (message, &error, NULL);
  ck_assert_str_eq (GST_MESSAGE_SRC_NAME (message), "e");
  fail_unless (strstr (error->message, text), "%s", error->message);
  gst_message_unref (message);
  while ((message = g_async_queue_try_pop (p->ends))) {
    ck_assert_str_ne (GST_MESSAGE_SRC_NAME (message), "e");
    gst_message_unref (message);
  }
  while ((message = g_async_queue_try_pop (p->warnings)))
    gst_message_unref (message);
}

static const char *const routes[] = {
    "clupload ! cldownload",
    "clupload storage=image ! queue ! cldownload",
    "clconvert" TO_NV21 " ! clconvert",
    "clconvert storage=image" TO_NV21 " ! queue ! clconvert storage=buffer",
    "clupload storage=buffer ! clconvert storage=image" TO_NV21 " ! clconvert storage=image",
    "clconvert ! video/x-raw,format=NV21 ! identity drop-allocation=true ! clconvert",
};

/* More frames than any pool holds, all on their way at once, with a change of size. */
GST_START_TEST (frames_survive_every_route)
{
  g_autoptr (TestPipeline) p =
      test_pipeline_new (IN "! %s" TO_NV12 OUT "max-buffers=2", routes[__i__]);
  TestPicture *pictures[24];

  test_pipeline_play (p);
  for (guint i = 0; i < G_N_ELEMENTS (pictures); i++) {
    pictures[i] = i < 12 ? scene_random ("NV12", 128, 32) : scene_random ("NV12", 77, 31);
    test_pipeline_push (p, 0, pictures[i], i);
  }
  for (guint i = 0; i < G_N_ELEMENTS (pictures); i++) {
    g_autoptr (TestPicture) out = test_pipeline_pull (p);

    test_picture_assert_near (out, pictures[i], 0);
    test_picture_free (pictures[i]);
  }
}
GST_END_TEST

#define BALL \
  "videotestsrc pattern=ball num-buffers=12 ! video/x-raw,format=NV12,width=128,height=32"

GST_START_TEST (upstream_may_write_into_our_pool)
{
  g_autoptr (TestPipeline) plain = test_pipeline_new (BALL OUT);
  g_autoptr (TestPipeline) p = test_pipeline_new (BALL " ! %s" TO_NV12 OUT, routes[__i__]);

  test_pipeline_play (plain);
  test_pipeline_play (p);
  for (guint i = 0; i < 12; i++) {
    g_autoptr (TestPicture) expected = test_pipeline_pull (plain);
    g_autoptr (TestPicture) out = test_pipeline_pull (p);

    test_picture_assert_near (out, expected, 0);
  }
}
GST_END_TEST

GST_START_TEST (a_chain_moves_each_frame_once)
{
  const char *camera =
      "videotestsrc num-buffers=10 ! video/x-raw,format=YUY2,width=128,height=64 ! "
      "clupload ! clconvert" ON_DEVICE ",format=NV12";
  g_autoptr (TestPipeline) p = test_pipeline_new (
      "clblend name=e overlap=32 ! clpyramid name=p p.src_1 ! cldownload" OUT
      "wait-on-eos=false %s ! e.sink_0 %s ! identity drop-allocation=true ! e.sink_1",
      camera, camera);

  test_pipeline_play (p);
  for (guint i = 0; i < 10; i++)
    test_picture_free (test_pipeline_pull (p));
  assert_transfers (p, 20, 10);
}
GST_END_TEST

GST_START_TEST (a_sink_that_takes_anything_gets_system_memory)
{
  g_autoptr (TestPipeline) p = test_pipeline_new (BALL " ! clupload ! clconvert name=e" OUT);

  test_pipeline_play (p);
  test_picture_free (test_pipeline_pull (p));
  fail_if (gst_caps_features_contains (
      gst_caps_get_features (gst_sample_get_caps (p->sample), 0), GST_CAPS_FEATURE_MEMORY_CL));
}
GST_END_TEST

static GstBufferPool *
activate (GstBufferPool *pool, GstCaps *caps, guint max, GstVideoAlignment *alignment)
{
  GstStructure *config = gst_buffer_pool_get_config (pool);
  GstVideoInfo info;

  fail_unless (gst_video_info_from_caps (&info, caps));
  gst_buffer_pool_config_set_params (config, caps, info.size, 0, max);
  gst_buffer_pool_config_add_option (config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  gst_buffer_pool_config_add_option (config, GST_BUFFER_POOL_OPTION_VIDEO_ALIGNMENT);
  gst_buffer_pool_config_set_video_alignment (config, alignment);
  fail_unless (gst_buffer_pool_set_config (pool, config));
  fail_unless (gst_buffer_pool_set_active (pool, TRUE));
  return pool;
}

static GstBuffer *
draw (GstBufferPool *pool, GstCaps *caps, const TestPicture *picture)
{
  GstBufferPoolAcquireParams at_once = {.flags = GST_BUFFER_POOL_ACQUIRE_FLAG_DONTWAIT};
  GstVideoInfo info;
  GstVideoFrame frame;
  GstBuffer *buffer;

  ck_assert_int_eq (gst_buffer_pool_acquire_buffer (pool, &buffer, &at_once), GST_FLOW_OK);
  fail_unless (gst_video_info_from_caps (&info, caps));
  fail_unless (gst_video_frame_map (&frame, &info, buffer, GST_MAP_WRITE));

  ClsHostFrame host = test_host_frame (&frame);

  cls_host_frame_copy (&picture->video, &picture->host, &host);
  gst_video_frame_unmap (&frame);
  return buffer;
}

/* As a decoder with borders around its picture: in its own pool, and then in ours. */
GST_START_TEST (a_pool_of_one_buffer_is_enough)
{
  GstVideoAlignment borders = {3, 2, 6, 9, {15, 15}};
  GstHarness *h = gst_harness_new ("clconvert");
  g_autoptr (TestPicture) first = scene_random ("NV12", 77, 31);
  g_autoptr (GstCaps) caps = test_picture_caps (first);
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);
  g_autoptr (GstBufferPool) pool = NULL;

  gst_harness_set_sink_caps_str (h, "video/x-raw,format=I420");
  gst_harness_set_src_caps (h, gst_caps_ref (caps));
  fail_unless (gst_pad_peer_query (h->srcpad, query));
  if (__i__ == 0)
    pool = gst_video_buffer_pool_new ();
  else
    gst_query_parse_nth_allocation_pool (query, 0, &pool, NULL, NULL, NULL);
  activate (pool, caps, 1, &borders);

  for (guint i = 0; i < 5; i++) {
    g_autoptr (TestPicture) in = scene_random ("NV12", 77, 31);
    g_autoptr (GstBuffer) buffer = gst_harness_push_and_pull (h, draw (pool, caps, in));
    g_autoptr (GstCaps) out_caps = gst_pad_get_current_caps (h->sinkpad);
    g_autoptr (TestPicture) out = test_picture_from_buffer (buffer, out_caps);

    for (guint c = 0; c < 3; c++)
      for (guint y = 0; y < 16; y++)
        ck_assert_int_eq (test_picture_get (out, c, 2 * y, y), test_picture_get (in, c, 2 * y, y));
  }
  gst_buffer_pool_set_active (pool, FALSE);
  gst_harness_teardown (h);
}
GST_END_TEST

GST_START_TEST (a_buffer_that_belies_its_caps_is_refused)
{
  g_autoptr (TestPipeline) p = test_pipeline_new (IN "! clconvert name=e" TO_NV21 OUT);
  g_autoptr (TestPicture) picture = scene_random ("NV12", 64, 32);
  GstBuffer *buffer =
      __i__ ? test_picture_buffer (picture, 0) : gst_buffer_new_allocate (NULL, 99, NULL);
  GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);

  if (__i__ == 1)
    meta->stride[1] *= 8;
  if (__i__ == 2)
    meta->width /= 2;
  if (__i__ == 3)
    meta->stride[0] = 0;
  test_pipeline_play (p);
  test_pipeline_push_buffer (p, 0, test_picture_caps (picture), buffer);
  assert_first_error (p, "cannot be mapped as the 64x32 NV12 picture");
}
GST_END_TEST

GST_START_TEST (what_cannot_be_is_named)
{
  static const char *const cases[][3] = {
      {"NV12,width=32770,height=2", "", "a side has 1 to 32768 pixels"},
      {"NV12,width=64,height=64", "device=abacus", "no OpenCL device matches \"abacus\""},
      {"GRAY8,width=32768,height=32768", "", "fits in memory"},
  };
  g_autoptr (TestPipeline) p =
      test_pipeline_new ("fakesrc ! video/x-raw,framerate=1/1,format=%s ! clconvert name=e %s ! "
                         "video/x-raw,format=RGBA" OUT,
          cases[__i__][0], cases[__i__][1]);

  assert_first_error (p, cases[__i__][2]);
}
GST_END_TEST

GST_START_TEST (a_part_of_a_frame_can_be_shared)
{
  g_autoptr (TestPipeline) p = test_pipeline_new (IN "! clconvert" ON_DEVICE ",format=NV21" OUT);
  g_autoptr (TestPicture) picture = scene_random ("NV12", 64, 32);

  test_pipeline_play (p);
  test_pipeline_push (p, 0, picture, 0);

  g_autoptr (GstSample) sample = gst_app_sink_pull_sample (test_pipeline_get (p, "out"));
  g_autoptr (GstBuffer) row =
      gst_buffer_copy_region (gst_sample_get_buffer (sample), GST_BUFFER_COPY_MEMORY, 64, 64);

  ck_assert_int_eq (
      gst_buffer_memcmp (row, 0, picture->host.data[0] + picture->host.stride[0], 64), 0);
}
GST_END_TEST

static GstPadProbeReturn
paint_first_row (GstPad *pad, GstPadProbeInfo *info, gpointer context)
{
  const cl_uchar code = 200;
  GstMapInfo map;

  info->data = gst_buffer_make_writable (info->data);

  const GstClFrame *frame = gst_cl_frame_map (info->data, GST_MAP_WRITE, &map);

  fail_unless (frame && frame->context == context && frame->n_planes == 2);
  ck_assert_int_eq (clEnqueueFillBuffer (frame->queue, frame->planes[0].mem, &code, 1,
                        frame->planes[0].offset, frame->planes[0].row_bytes, 0, NULL, NULL),
      CL_SUCCESS);
  gst_cl_frame_unmap (&map);
  return GST_PAD_PROBE_OK;
}

GST_START_TEST (an_application_draws_in_its_own_context)
{
  g_autoptr (ClsDevice) own = cls_device_open (NULL, NULL);
  g_autoptr (GstContext) context = gst_cl_context_new (own->context, NULL);
  g_autoptr (TestPipeline) p = test_pipeline_new (IN
      "! clupload name=e storage=%s ! clconvert" TO_NV21 " ! clconvert" TO_NV12 OUT,
      __i__ ? "image" : "buffer");
  g_autoptr (TestPicture) in = scene_random ("NV12", 77, 31);

  gst_element_set_context (p->pipeline, context);
  gst_pad_add_probe (test_pipeline_get (p, "e.src"), GST_PAD_PROBE_TYPE_BUFFER, paint_first_row,
      own->context, NULL);
  test_pipeline_play (p);
  test_pipeline_push (p, 0, in, 0);

  g_autoptr (TestPicture) out = test_pipeline_pull (p);

  for (guint x = 0; x < in->video.width; x++)
    test_picture_set (in, 0, x, 0, 200);
  test_picture_assert_near (out, in, 0);
}
GST_END_TEST

GST_START_TEST (a_frame_from_another_pipeline_is_copied)
{
  g_autoptr (TestPipeline) first =
      test_pipeline_new (IN "! clconvert" ON_DEVICE ",format=NV21" OUT);
  g_autoptr (TestPipeline) second = test_pipeline_new (IN "! clconvert" TO_NV12 OUT);
  g_autoptr (TestPicture) in = scene_random ("NV12", 77, 31);

  test_pipeline_play (first);
  test_pipeline_play (second);
  test_pipeline_push (first, 0, in, 0);

  g_autoptr (GstSample) sample = gst_app_sink_pull_sample (test_pipeline_get (first, "out"));

  gst_element_set_state (first->pipeline, GST_STATE_NULL);
  ck_assert_int_eq (
      gst_app_src_push_sample (test_pipeline_get (second, "in0"), sample), GST_FLOW_OK);

  g_autoptr (TestPicture) out = test_pipeline_pull (second);

  test_picture_assert_near (out, in, 0);
}
GST_END_TEST

static void
add_tests (TCase *tests)
{
  tcase_add_loop_test (tests, frames_survive_every_route, 0, G_N_ELEMENTS (routes));
  tcase_add_loop_test (tests, upstream_may_write_into_our_pool, 0, G_N_ELEMENTS (routes));
  tcase_add_test (tests, a_chain_moves_each_frame_once);
  tcase_add_test (tests, a_sink_that_takes_anything_gets_system_memory);
  tcase_add_loop_test (tests, a_pool_of_one_buffer_is_enough, 0, 2);
  tcase_add_loop_test (tests, a_buffer_that_belies_its_caps_is_refused, 0, 4);
  tcase_add_loop_test (tests, what_cannot_be_is_named, 0, 3);
  tcase_add_test (tests, a_part_of_a_frame_can_be_shared);
  tcase_add_loop_test (tests, an_application_draws_in_its_own_context, 0, 2);
  tcase_add_test (tests, a_frame_from_another_pipeline_is_copied);
}

int
main (int argc, char **argv)
{
  return test_main (argc, argv, add_tests);
}

#include "picture-gst.h"

GstVideoInfo
test_video_info (const ClsVideo *video)
{
  static const GstVideoColorMatrix matrices[] = {[CLS_MATRIX_BT709] = GST_VIDEO_COLOR_MATRIX_BT709,
      [CLS_MATRIX_BT601] = GST_VIDEO_COLOR_MATRIX_BT601,
      [CLS_MATRIX_BT2020] = GST_VIDEO_COLOR_MATRIX_BT2020};
  GstVideoInfo info;

  gst_video_info_set_format (
      &info, gst_video_format_from_string (video->format->name), video->width, video->height);
  info.fps_n = TEST_FPS;
  info.colorimetry.range =
      video->full_range ? GST_VIDEO_COLOR_RANGE_0_255 : GST_VIDEO_COLOR_RANGE_16_235;
  if (video->format->model == CLS_MODEL_YUV) {
    info.colorimetry.matrix = matrices[video->matrix];
    info.colorimetry.transfer = GST_VIDEO_TRANSFER_BT709;
    info.colorimetry.primaries = GST_VIDEO_COLOR_PRIMARIES_BT709;
    info.chroma_site = (video->cosited_x ? GST_VIDEO_CHROMA_SITE_H_COSITED : 0) |
                       (video->cosited_y ? GST_VIDEO_CHROMA_SITE_V_COSITED : 0);
    if (info.chroma_site == 0)
      info.chroma_site = GST_VIDEO_CHROMA_SITE_NONE;
  }
  return info;
}

GstCaps *
test_picture_caps (const TestPicture *picture)
{
  GstVideoInfo info = test_video_info (&picture->video);

  return gst_video_info_to_caps (&info);
}

ClsHostFrame
test_host_frame (const GstVideoFrame *frame)
{
  ClsHostFrame host = {0};

  for (guint p = 0; p < GST_VIDEO_FRAME_N_PLANES (frame); p++) {
    host.data[p] = GST_VIDEO_FRAME_PLANE_DATA (frame, p);
    host.stride[p] = GST_VIDEO_FRAME_PLANE_STRIDE (frame, p);
  }
  return host;
}

TestPicture *
test_picture_from_buffer (GstBuffer *buffer, const GstCaps *caps)
{
  GstVideoInfo info;
  GstVideoFrame frame;

  g_assert_true (gst_video_info_from_caps (&info, caps));
  g_assert_true (gst_video_frame_map (&frame, &info, buffer, GST_MAP_READ));

  ClsVideo video = test_video (GST_VIDEO_INFO_NAME (&info), info.width, info.height);
  TestPicture *picture = test_picture_new (&video);
  ClsHostFrame host = test_host_frame (&frame);

  cls_host_frame_copy (&video, &host, &picture->host);
  gst_video_frame_unmap (&frame);
  return picture;
}

TestPicture *
test_picture_from_sample (GstSample *sample)
{
  return test_picture_from_buffer (gst_sample_get_buffer (sample), gst_sample_get_caps (sample));
}

#include "filter-peers.h"

#include <libyuv/convert_argb.h>
#include <opencv2/imgproc.hpp>

static cv::Mat
plane (const TestPicture *picture, guint p)
{
  const ClsVideo *video = &picture->video;
  int type =
      CV_MAKETYPE (video->format->bytes == 2 ? CV_16U : CV_8U, video->format->components[p].step);

  return cv::Mat (cls_video_component_height (video, p), cls_video_component_width (video, p), type,
      picture->host.data[p], picture->host.stride[p]);
}

void
convert_with_libyuv (gpointer data)
{
  const ConvertJob *job = static_cast<ConvertJob *> (data);
  const ClsHostFrame *from = &job->from->host, *to = &job->to->host;

  libyuv::NV12ToABGR (from->data[0], from->stride[0], from->data[1], from->stride[1], to->data[0],
      to->stride[0], job->to->video.width, job->to->video.height);
}

void
convert_with_opencv (gpointer data)
{
  const ConvertJob *job = static_cast<ConvertJob *> (data);

  cv::cvtColorTwoPlane (
      plane (job->from, 0), plane (job->from, 1), plane (job->to, 0), cv::COLOR_YUV2RGBA_NV12);
}

static void
reduce (const cv::Mat &from, const cv::Mat &to, const ClsPyramidParams *params, guint outside)
{
  int border = params->border == CLS_BORDER_REFLECT ? cv::BORDER_REFLECT_101 : cv::BORDER_REPLICATE;
  static cv::Mat between, padded;

  if (params->scale == CLS_PYRAMID_ORB) {
    if (between.type () != from.type () || between.cols < from.cols || between.rows < from.rows)
      between.create (from.size (), from.type ());

    cv::Mat blurred = between (cv::Rect (0, 0, from.cols, from.rows));

    cv::GaussianBlur (from, blurred, cv::Size (5, 5), 0, 0, border);
    cv::resize (blurred, to, to.size ());
  } else if (params->border == CLS_BORDER_CONSTANT) {
    /* pyrDown has no such border of its own. */
    cv::copyMakeBorder (from, padded, 2, 2, 2, 2, cv::BORDER_CONSTANT, cv::Scalar::all (outside));
    cv::pyrDown (padded, between);
    between (cv::Rect (1, 1, to.cols, to.rows)).copyTo (to);
  } else {
    cv::pyrDown (from, to, to.size (), border);
  }
}

void
pyramid_with_opencv (gpointer data)
{
  const PyramidJob *job = static_cast<PyramidJob *> (data);

  for (guint level = 1; level < PYRAMID_JOB_LEVELS; level++)
    for (guint p = 0; p < job->levels[0]->video.format->n_planes; p++)
      reduce (plane (job->levels[level - 1], p), plane (job->levels[level], p), &job->params,
          p ? 128 : job->params.border_value);
}

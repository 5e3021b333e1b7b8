#include "blend-peer.h"

#include <opencv2/core/ocl.hpp>
#include <opencv2/imgproc.hpp>
#include <opencv2/stitching/detail/blenders.hpp>

struct BlendPeer {
  cv::Mat strips[2], masks[2], result, covered;
  int reductions;
};

BlendPeer *
blend_peer_new (const TestPicture *left, const TestPicture *right, guint overlap, guint levels)
{
  auto *peer = new BlendPeer;
  const int width = (int) overlap, height = (int) left->video.height;

  cv::ocl::setUseOpenCL (false);
  for (int i = 0; i < 2; i++) {
    const TestPicture *picture = i ? right : left;
    const cv::Mat luma (height, width, CV_8U,
        picture->host.data[0] + (i ? 0 : left->video.width - overlap), picture->host.stride[0]);

    cv::cvtColor (luma, peer->strips[i], cv::COLOR_GRAY2BGR);
    peer->masks[i] = cv::Mat::zeros (height, width, CV_8U);
    peer->masks[i].colRange (i ? width / 2 : 0, i ? width : width / 2) = 255;
  }
  peer->reductions = (int) levels - 1;
  return peer;
}

void
blend_peer_run (gpointer data)
{
  auto *peer = static_cast<BlendPeer *> (data);
  cv::detail::MultiBandBlender blender (false, peer->reductions, CV_16S);

  blender.prepare (cv::Rect (cv::Point (), peer->masks[0].size ()));
  for (int i = 0; i < 2; i++)
    blender.feed (peer->strips[i], peer->masks[i], cv::Point ());
  blender.blend (peer->result, peer->covered);
}

void
blend_peer_free (BlendPeer *peer)
{
  delete peer;
}

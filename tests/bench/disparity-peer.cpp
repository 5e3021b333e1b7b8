#include "disparity-peer.h"

#include <opencv2/calib3d.hpp>

namespace
{

struct Job {
  cv::Ptr<cv::StereoBM> matcher;
  cv::Mat left, right, output;
};

cv::Mat
luma (const TestPicture *picture)
{
  return cv::Mat (static_cast<int> (picture->video.height), static_cast<int> (picture->video.width),
      CV_8U, picture->host.data[0], picture->host.stride[0])
      .clone ();
}

void
run (gpointer data)
{
  Job *job = static_cast<Job *> (data);

  job->matcher->compute (job->left, job->right, job->output);
}

} // namespace

void
time_stereo_bm (const TestPicture *left, const TestPicture *right, const ClsDisparityParams *params)
{
  Job job = {cv::StereoBM::create (params->disparities, params->block_size), luma (left),
      luma (right), {}};

  job.matcher->setMinDisparity (params->min_disparity);
  job.matcher->setPreFilterCap (params->prefilter_cap);
  job.matcher->setTextureThreshold (params->texture_threshold);
  job.matcher->setUniquenessRatio (params->uniqueness);
  bench_time_peer ("OpenCV StereoBM", run, &job);
}

/* Prints the milliseconds that OpenCV's MultiBandBlender takes for an overlap.
 *
 *   blend-peer WIDTH HEIGHT LEVELS
 *
 * It is a program of its own because it allocates its pyramids for each frame, so its time depends
 * on what else the process has done with the heap. */
#include <algorithm>
#include <cstdio>
#include <opencv2/core/ocl.hpp>
#include <opencv2/stitching/detail/blenders.hpp>

int
main (int argc, char **argv)
{
  if (argc != 4)
    return 2;

  const int width = std::stoi (argv[1]), height = std::stoi (argv[2]), levels = std::stoi (argv[3]);
  cv::Mat strips[2], masks[2], result, covered;
  double times[11];

  cv::ocl::setUseOpenCL (false);
  for (int i = 0; i < 2; i++) {
    strips[i].create (height, width, CV_16SC3);
    cv::randu (strips[i], 0, 256);
    masks[i] = cv::Mat::zeros (height, width, CV_8U);
    masks[i].colRange (i ? width / 2 : 0, i ? width : width / 2) = 255;
  }
  for (double &time : times) {
    cv::TickMeter clock;

    clock.start ();

    cv::detail::MultiBandBlender blender (false, levels - 1, CV_16S);

    blender.prepare (cv::Rect (0, 0, width, height));
    for (int i = 0; i < 2; i++)
      blender.feed (strips[i], masks[i], cv::Point ());
    blender.blend (result, covered);
    clock.stop ();
    time = clock.getTimeMilli ();
  }
  std::sort (std::begin (times), std::end (times));
  std::printf ("%f\n", times[std::size (times) / 2]);
  return 0;
}

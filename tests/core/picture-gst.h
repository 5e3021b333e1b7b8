/* Test pictures in GStreamer's terms, for the elements' tests and the benchmark. */
#pragma once

#include "picture.h"

#include <gst/video/video.h>

#define TEST_FPS 30

GstVideoInfo test_video_info (const ClsVideo *video);
GstCaps *test_picture_caps (const TestPicture *picture);

ClsHostFrame test_host_frame (const GstVideoFrame *frame);

/* A copy, with test_video()'s coding whatever @caps say. */
TestPicture *test_picture_from_buffer (GstBuffer *buffer, const GstCaps *caps);
TestPicture *test_picture_from_sample (GstSample *sample);

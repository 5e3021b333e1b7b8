/* What the host tells the disparity kernels. Both sides include it.
 *
 * The prefilter writes three maps of bytes, one after the other, each with `height` rows of
 * `stride` bytes. They start so far outside the pictures that the matchers need no bounds: the
 * block of pixel x starts at column x of the left and the texture map, and its candidate k, which
 * is disparity max_disparity - k, at column x + k of the right map. */
#ifndef DISPARITY_JOB_H
#define DISPARITY_JOB_H

enum { MAP_LEFT, MAP_RIGHT, MAP_TEXTURE, N_MAPS };

/* A luma sample of two bytes, or a byte of luma beside one of chroma, is (word << shift) & mask. */
typedef struct {
  int bytes, shift, mask;
} LumaLayout;

typedef struct {
  int width, height, stride;
  int disparities, max_disparity, block;
  int sobel, cap, texture_threshold, uniqueness;
  int tile, band; /* columns and rows of the output that one work-group makes */
  int output_bytes;
  LumaLayout left, right;
} DisparityJob;

#endif

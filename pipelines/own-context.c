/* An application that brings its own OpenCL context, and runs its own kernel on the frames of a
 * pipeline where they lie. It prints the brightest luma of each frame.
 *
 *   cc own-context.c $(pkg-config --cflags --libs gstreamer-video-1.0 gstreamer-app-1.0 OpenCL)
 */
#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif

#include <gst/app/gstappsink.h>
#include <gst/clstitch/clstitch.h>
#include <stdlib.h>

#define PIPELINE                                                                      \
  "videotestsrc num-buffers=3 pattern=white ! video/x-raw,format=RGBA ! clconvert ! " \
  "appsink name=sink sync=false caps=video/x-raw(memory:CLMemory),format=NV12"

static const char *source =
    "__kernel void brightest (__global const uchar *plane, uint offset, uint stride,\n"
    "    __global uint *result)\n"
    "{\n"
    "  atomic_max (result, plane[offset + get_global_id (1) * stride + get_global_id (0)]);\n"
    "}\n";

static void
check (cl_int status)
{
  if (status != CL_SUCCESS) {
    g_printerr ("OpenCL failed with %d\n", status);
    exit (EXIT_FAILURE);
  }
}

static cl_device_id
first_device (void)
{
  cl_platform_id platforms[16];
  cl_device_id device = NULL;
  cl_uint count = 0;

  check (clGetPlatformIDs (G_N_ELEMENTS (platforms), platforms, &count));
  for (cl_uint i = 0; i < MIN (count, G_N_ELEMENTS (platforms)) && !device; i++)
    clGetDeviceIDs (platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  return device;
}

static cl_uint
brightest (cl_kernel kernel, const GstClFrame *frame)
{
  const GstClPlane *luma = &frame->planes[0];
  const size_t size[2] = {luma->row_bytes, luma->rows};
  cl_uint offset = luma->offset, stride = luma->stride, value = 0;
  cl_int status;
  cl_mem result =
      clCreateBuffer (frame->context, CL_MEM_COPY_HOST_PTR, sizeof value, &value, &status);

  check (status);
  check (clSetKernelArg (kernel, 0, sizeof (cl_mem), &luma->mem));
  check (clSetKernelArg (kernel, 1, sizeof offset, &offset));
  check (clSetKernelArg (kernel, 2, sizeof stride, &stride));
  check (clSetKernelArg (kernel, 3, sizeof (cl_mem), &result));
  /* The frame's queue puts this after the work that makes the frame. */
  check (clEnqueueNDRangeKernel (frame->queue, kernel, 2, NULL, size, NULL, 0, NULL, NULL));
  check (
      clEnqueueReadBuffer (frame->queue, result, CL_TRUE, 0, sizeof value, &value, 0, NULL, NULL));
  clReleaseMemObject (result);
  return value;
}

static gboolean
measure_frames (GstElement *pipeline, cl_kernel kernel)
{
  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (pipeline), "sink");
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);

  while (!gst_app_sink_is_eos (GST_APP_SINK (sink))) {
    g_autoptr (GstSample) sample =
        gst_app_sink_try_pull_sample (GST_APP_SINK (sink), GST_SECOND / 10);
    g_autoptr (GstMessage) failure = gst_bus_pop_filtered (bus, GST_MESSAGE_ERROR);
    GstMapInfo map;

    if (failure) {
      g_autoptr (GError) error = NULL;

      gst_message_parse_error (failure, &error, NULL);
      g_printerr ("%s\n", error->message);
      return FALSE;
    }
    if (!sample)
      continue;

    const GstClFrame *frame = gst_cl_frame_map (gst_sample_get_buffer (sample), GST_MAP_READ, &map);

    if (!frame)
      return FALSE;
    g_print ("brightest luma: %u\n", brightest (kernel, frame));
    gst_cl_frame_unmap (&map);
  }
  return TRUE;
}

int
main (int argc, char **argv)
{
  gst_init (&argc, &argv);

  g_autoptr (GError) error = NULL;
  g_autoptr (GstElement) pipeline = gst_parse_launch (PIPELINE, &error);

  if (error) {
    g_printerr ("%s\n", error->message);
    return EXIT_FAILURE;
  }

  cl_device_id device = first_device ();
  cl_int status;
  cl_context context = clCreateContext (NULL, 1, &device, NULL, NULL, &status);

  check (status);
  cl_program program = clCreateProgramWithSource (context, 1, &source, NULL, NULL);

  check (clBuildProgram (program, 0, NULL, NULL, NULL, NULL));
  cl_kernel kernel = clCreateKernel (program, "brightest", NULL);
  g_autoptr (GstContext) shared = gst_cl_context_new (context, device);

  gst_element_set_context (pipeline, shared);

  gboolean ok = gst_element_set_state (pipeline, GST_STATE_PLAYING) != GST_STATE_CHANGE_FAILURE &&
                measure_frames (pipeline, kernel);

  gst_element_set_state (pipeline, GST_STATE_NULL);
  clReleaseKernel (kernel);
  clReleaseProgram (program);
  clReleaseContext (context);
  return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

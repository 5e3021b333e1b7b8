/* clupload and cldownload: the base class, with one memory on the source pad. */
#include "gstclelements.h"
#include "gstclstransform.h"

static void
add_templates (GstElementClass *klass, gboolean to_device)
{
  g_autoptr (GstCaps) both = gst_cls_caps_new (NULL);
  g_autoptr (GstCaps) one = gst_caps_copy_nth (both, to_device ? 0 : 1);

  gst_cls_add_pad_template (klass, "sink", GST_PAD_SINK, GST_PAD_ALWAYS, NULL);
  gst_element_class_add_pad_template (
      klass, gst_pad_template_new ("src", GST_PAD_SRC, GST_PAD_ALWAYS, one));
}

typedef GstClsTransform GstClUpload;
typedef GstClsTransformClass GstClUploadClass;
GType gst_cl_upload_get_type (void);
G_DEFINE_TYPE (GstClUpload, gst_cl_upload, GST_TYPE_CLS_TRANSFORM)
GST_ELEMENT_REGISTER_DEFINE (clupload, "clupload", GST_RANK_NONE, gst_cl_upload_get_type ());

static void
gst_cl_upload_class_init (GstClUploadClass *klass)
{
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "OpenCL uploader",
      "Filter/Video", "Moves frames to an OpenCL device", "The gst-clstitch project");
  add_templates (GST_ELEMENT_CLASS (klass), TRUE);
}

static void
gst_cl_upload_init (GstClUpload *self)
{
}

typedef GstClsTransform GstClDownload;
typedef GstClsTransformClass GstClDownloadClass;
GType gst_cl_download_get_type (void);
G_DEFINE_TYPE (GstClDownload, gst_cl_download, GST_TYPE_CLS_TRANSFORM)
GST_ELEMENT_REGISTER_DEFINE (cldownload, "cldownload", GST_RANK_NONE, gst_cl_download_get_type ());

static void
gst_cl_download_class_init (GstClDownloadClass *klass)
{
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "OpenCL downloader",
      "Filter/Video", "Moves frames from an OpenCL device", "The gst-clstitch project");
  add_templates (GST_ELEMENT_CLASS (klass), FALSE);
}

static void
gst_cl_download_init (GstClDownload *self)
{
}

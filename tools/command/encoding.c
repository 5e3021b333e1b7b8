#include "command/encoding.h"

#include "base/error.h"
#include "command/say.h"

#include <gst/gst.h>
#include <math.h>
#include <string.h>

#define TRIAL_TIME (10 * GST_SECOND)

/* Left to force mid/side coding, avenc_aac leaks each channel into the other. The switch is a
 * boolean in some versions and a list in others, and both take 0. */
#define LIBAV_AAC "avenc_aac bitrate=192000 aac-ms=0 aac-is=false aac-pns=false", 1024, TRUE
#define VO_AAC "voaacenc bitrate=192000", 1600, FALSE

static const ClsContainer containers[] = {
    {".mp4", "mp4mux", "h264 h265 vp9 av1", {{LIBAV_AAC}, {VO_AAC}}, TRUE},
    {".m4v", "mp4mux", "h264 h265 vp9 av1", {{LIBAV_AAC}, {VO_AAC}}, TRUE},
    /* Uncompressed sound, for editors and for parts that are joined to the sample. */
    {".mov", "qtmux", "h264 h265", {{"audio/x-raw,format=S24LE", 0, FALSE}}, TRUE},
    {".mkv", "matroskamux", "h264 h265 vp9 av1 ffv1", {{LIBAV_AAC}, {VO_AAC}}, FALSE},
    {".webm", "webmmux", "vp9 av1", {{"opusenc bitrate=160000", 0, TRUE}}, FALSE},
    {".jpg", NULL, "jpeg", {{0}}, TRUE},
    {".jpeg", NULL, "jpeg", {{0}}, TRUE},
    {".png", NULL, "png", {{0}}, TRUE},
};

typedef struct {
  const char *name, *parser;
  /* What the decoders in phones, televisions and graphics cards take. */
  guint max_side, max_pixels, max_depth;
} Codec;

#define LEVEL_5 4096, 4096 * 2304
#define LEVEL_6 8192, 8192 * 4352
#define ANY_SIZE CLS_MAX_SIDE, G_MAXUINT

static const Codec codecs[] = {
    {"h264", "h264parse", LEVEL_5, 8},
    {"h265", "h265parse", LEVEL_6, 10},
    {"vp9", "vp9parse", LEVEL_6, 10},
    {"av1", "av1parse", LEVEL_6, 10},
    {"ffv1", NULL, ANY_SIZE, 10},
    {"jpeg", NULL, ANY_SIZE, 8},
    {"png", NULL, ANY_SIZE, 8},
};

typedef struct {
  const char *codec, *element;
  const char *formats[2]; /* for 8 bits and for 10 */
  const char *quality;    /* the properties for constant quality */
  const char *bitrate;    /* those for a bit rate, up to its number; NULL if it has none */
  guint per_kbit;
  gboolean hardware; /* its limits are not all in its caps, so it is tried first */
} Encoder;

#define PLANAR          \
  {                     \
    "I420", "I420_10LE" \
  }
#define NV12     \
  {              \
    "NV12", NULL \
  }
#define P010            \
  {                     \
    "NV12", "P010_10LE" \
  }
#define NVENC "rc-mode=constqp qp-const=22", "rc-mode=vbr bitrate=", 1, TRUE
#define QSV "rate-control=icq icq-quality=22", "rate-control=vbr bitrate=", 1, TRUE
#define VA "rate-control=cqp qpi=21 qpp=23 qpb=25", "rate-control=vbr bitrate=", 1, TRUE
#define VAAPI "rate-control=cqp init-qp=22", "rate-control=vbr bitrate=", 1, TRUE
#define X264 "speed-preset=fast "
#define X265 "speed-preset=faster tune=0 "
#define VP9 "deadline=1000000 cpu-used=4 row-mt=true threads=16 "
#define AOM "cpu-used=5 row-mt=true "

/* The best of each codec first. */
static const Encoder encoders[] = {
    {"h264", "nvh264enc", NV12, NVENC},
    {"h264", "qsvh264enc", NV12, QSV},
    {"h264", "vah264enc", NV12, VA},
    {"h264", "vaapih264enc", NV12, VAAPI},
    /* With a VBV buffer, constant quality is capped at the bit rate's default of 2 Mbit/s. */
    {"h264", "x264enc", PLANAR, X264 "pass=qual quantizer=21 vbv-buf-capacity=0",
        X264 "vbv-buf-capacity=2000 bitrate=", 1, FALSE},
    {"h264", "openh264enc", {"I420", NULL}, "rate-control=off qp-min=22 qp-max=22",
        "rate-control=bitrate bitrate=", 1000, FALSE},
    {"h265", "nvh265enc", P010, NVENC},
    {"h265", "qsvh265enc", P010, QSV},
    {"h265", "vah265enc", P010, VA},
    {"h265", "vaapih265enc", P010, VAAPI},
    /* The bitrate property ends at 100 Mbit/s, and the option does not. */
    {"h265", "x265enc", PLANAR, X265 "option-string=crf=22", X265 "option-string=bitrate=", 1,
        FALSE},
    {"vp9", "vp9enc", PLANAR, VP9 "end-usage=cq cq-level=24 target-bitrate=1000000000",
        VP9 "target-bitrate=", 1000, FALSE},
    {"av1", "svtav1enc", PLANAR, "crf=28", "target-bitrate=", 1, FALSE},
    {"av1", "av1enc", {"I420", NULL}, AOM "end-usage=q min-quantizer=24 max-quantizer=28",
        AOM "end-usage=vbr max-quantizer=63 target-bitrate=", 1, FALSE},
    {"ffv1", "avenc_ffv1", PLANAR, "", NULL, 0, FALSE},

    {"jpeg", "jpegenc", {"RGBx", "RGBx"}, "quality=93", NULL, 0, FALSE},
    {"png", "pngenc", {"RGBA", "RGBA"}, "compression-level=3", NULL, 0, FALSE},
};

static gboolean
holds (const ClsContainer *container, const char *codec)
{
  g_auto (GStrv) names = g_strsplit (container->codecs, " ", -1);
  return g_strv_contains ((const char *const *) names, codec);
}

/* Whether --codec is unset, or names @encoder or its codec. */
static gboolean
is_asked (const Encoder *encoder, const ClsOptions *options)
{
  const char *name = g_strcmp0 (options->codec, "hevc") == 0 ? "h265" : options->codec;
  return !name || g_str_equal (name, encoder->codec) || g_str_equal (name, encoder->element);
}

/* @description starts with an element's name or with caps. */
static gboolean
is_installed (const char *description)
{
  g_autofree char *name = g_strndup (description, strcspn (description, " "));
  g_autoptr (GstElementFactory) factory = gst_element_factory_find (name);
  return factory || strchr (name, '/');
}

static gboolean
check_codec (const ClsContainer *container, const ClsOptions *options, GError **error)
{
  const Encoder *fitting = NULL;
  for (guint i = 0; i < G_N_ELEMENTS (encoders); i++) {
    const Encoder *encoder = &encoders[i];
    if (!holds (container, encoder->codec) || !is_asked (encoder, options))
      continue;
    if (options->bitrate && !encoder->bitrate && !options->preview)
      return cls_fail (
          error, CLS_ERROR_SETTINGS, "%s has no bit rate. Leave --bitrate out.", encoder->codec);
    if (is_installed (encoder->element))
      return TRUE;
    fitting = encoder;
  }
  if (fitting)
    return cls_fail (error, CLS_ERROR_SETTINGS,
        "no encoder for %s is installed. GStreamer's good, bad, ugly and libav plugins have them.",
        options->codec ? options->codec : container->codecs);
  return cls_fail (error, CLS_ERROR_SETTINGS, "--codec %s: a %s file holds one of %s.",
      options->codec, container->extension, container->codecs);
}

const ClsContainer *
cls_container_find (const ClsOptions *options, GError **error)
{
  const char *extension = strrchr (options->output, '.');
  g_autoptr (GString) known = g_string_new (NULL);
  for (guint i = 0; i < G_N_ELEMENTS (containers); i++) {
    if (extension && g_ascii_strcasecmp (extension, containers[i].extension) == 0)
      return check_codec (&containers[i], options, error) ? &containers[i] : NULL;
    g_string_append_printf (known, " %s", containers[i].extension);
  }
  cls_fail (error, CLS_ERROR_SETTINGS, "the output %s has to end in one of%s", options->output,
      known->str);
  return NULL;
}

/* @natural, reduced to what players take of @codec. */
static ClsSize
fit (const Codec *codec, ClsSize natural, gboolean even)
{
  /* Codecs count whole blocks of 16 pixels. */
  double width = GST_ROUND_UP_16 (natural.width), height = GST_ROUND_UP_16 (natural.height);
  double scale = MIN (1, codec->max_side / (double) MAX (natural.width, natural.height));
  if (width * height * scale * scale > codec->max_pixels)
    scale = MIN (scale, sqrt (0.99 * codec->max_pixels / (width * height)));
  if (!even && scale == 1)
    return natural;

  /* A sphere stays twice as wide as high. */
  guint step = natural.width == 2 * natural.height ? 4 : 2;
  guint fitted = MAX ((guint) (natural.width * scale + 1e-6) / step * step, step);
  return (ClsSize){
      fitted, MAX ((guint) ((guint64) natural.height * fitted / natural.width) & ~1u, 2)};
}

static gboolean
trial_passes (const ClsEncoding *self)
{
  g_autofree char *description = g_strdup_printf (
      "videotestsrc num-buffers=1 pattern=black ! video/x-raw,format=%s,width=%u,height=%u ! %s ! "
      "fakesink",
      self->format, self->size.width, self->size.height, self->video);
  g_autoptr (GError) error = NULL;
  g_autoptr (GstElement) pipeline = gst_parse_launch (description, &error);
  if (error)
    return FALSE;
  gboolean started =
      gst_element_set_state (pipeline, GST_STATE_PLAYING) != GST_STATE_CHANGE_FAILURE;
  g_autoptr (GstMessage) end = gst_bus_timed_pop_filtered (
      GST_ELEMENT_BUS (pipeline), started ? TRIAL_TIME : 0, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  return end && GST_MESSAGE_TYPE (end) == GST_MESSAGE_EOS;
}

static gboolean
try_encoder (
    ClsEncoding *self, const Codec *codec, const Encoder *encoder, guint bitrate, gboolean deep)
{
  self->element = encoder->element;
  self->format = encoder->formats[deep];
  if (!self->format || !is_installed (encoder->element))
    return FALSE;

  GString *video = g_string_new (encoder->element);
  if (bitrate && encoder->bitrate)
    g_string_append_printf (video, " %s%u", encoder->bitrate, bitrate * encoder->per_kbit);
  else
    g_string_append_printf (video, " %s", encoder->quality);
  if (codec->parser)
    g_string_append_printf (video, " ! %s", codec->parser);
  g_free (self->video);
  self->video = g_string_free (video, FALSE);

  /* Past what players take, software encoders have limits too. */
  gboolean beyond_level = (guint64) self->size.width * self->size.height > codec->max_pixels;
  return (!encoder->hardware && !beyond_level) || trial_passes (self);
}

typedef enum {
  PLAYS_WHOLE,   /* players take the size and the depth */
  PLAYS_REDUCED, /* they take the depth, at a size that we may reduce */
  KEEPS_DEPTH,
  LOSES_DEPTH,
} Merit;

static gboolean
try_codec (ClsEncoding *self, const Codec *codec, const ClsOptions *options, ClsSize natural,
    guint depth, Merit merit)
{
  ClsSize wanted = options->size.width ? options->size : natural;
  ClsSize fitted = fit (codec, wanted, self->container->muxer != NULL);
  if (!holds (self->container, codec->name) || (merit < KEEPS_DEPTH && depth > codec->max_depth) ||
      (merit == PLAYS_WHOLE && fitted.width + 4 <= wanted.width))
    return FALSE;

  self->size = options->size.width ? wanted : fitted;
  for (guint i = 0; i < G_N_ELEMENTS (encoders); i++)
    if (g_str_equal (encoders[i].codec, codec->name) && is_asked (&encoders[i], options) &&
        try_encoder (self, codec, &encoders[i], options->bitrate, depth > 8 && merit < LOSES_DEPTH))
      return TRUE;
  return FALSE;
}

static gboolean
choose_video (ClsEncoding *self, const ClsOptions *options, ClsSize natural, guint depth)
{
  /* Unasked, only the container's first two codecs are chosen. If neither plays the whole picture,
   * the second plays more of it. */
  g_auto (GStrv) usual = g_strsplit (self->container->codecs, " ", -1);
  guint n = options->codec ? g_strv_length (usual) : MIN (g_strv_length (usual), 2);
  for (Merit merit = PLAYS_WHOLE; merit <= LOSES_DEPTH; merit++)
    for (guint i = 0; i < n; i++)
      for (const Codec *codec = codecs; codec < codecs + G_N_ELEMENTS (codecs); codec++)
        if (g_str_equal (codec->name, usual[merit == PLAYS_REDUCED ? n - 1 - i : i]) &&
            try_codec (self, codec, options, natural, depth, merit)) {
          if (merit == LOSES_DEPTH)
            cls_warn ("%s stores only 8 of the cameras' %u bits.", self->element, depth);
          return TRUE;
        }
  return FALSE;
}

gboolean
cls_encoding_choose (ClsEncoding *self, const ClsContainer *container, const ClsOptions *options,
    ClsSize natural, guint depth, GError **error)
{
  self->container = container;
  if (container->muxer && (options->size.width % 2 || options->size.height % 2))
    return cls_fail (error, CLS_ERROR_SETTINGS, "--size %ux%u: a video's sides have to be even.",
        options->size.width, options->size.height);
  if (!choose_video (self, options, natural, container->muxer ? depth : 8))
    return cls_fail (error, CLS_ERROR_SETTINGS,
        "no installed encoder takes %ux%u pixels. Give a smaller --size, or another --codec.",
        self->size.width, self->size.height);
  if (!options->size.width && self->size.width + 4 <= natural.width)
    cls_say ("Reduced from %ux%u, so that players can open it; --size overrides that.",
        natural.width, natural.height);

  for (guint i = 0; i < G_N_ELEMENTS (container->sound) && !self->sound; i++)
    if (container->sound[i].description && is_installed (container->sound[i].description))
      self->sound = &container->sound[i];
  return TRUE;
}

void
cls_encoding_clear (ClsEncoding *self)
{
  g_free (self->video);
}

/* Properties that a streaming thread reads as one consistent set.
 *
 * A class names the first three functions below as its GObject methods, and needs no fields or
 * switch of its own. What one g_object_set(), or all calls under g_object_freeze_notify(), have set
 * becomes visible at once. Any thread may call anything here, but for the caches. */
#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

/* The values of one object at one moment. It never changes. */
typedef struct GstClsSettings GstClsSettings;

/* The property id of every setting. */
#define GST_CLS_SETTING_ID 1000

#define GST_CLS_SETTING (G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_PLAYING)
#define GST_CLS_CONTROLLED_SETTING (GST_CLS_SETTING | GST_PARAM_CONTROLLABLE)

void gst_cls_settings_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *pspec);
void gst_cls_settings_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec);
/* For dispatch_properties_changed, before it chains up. TRUE if a value has changed. */
gboolean gst_cls_settings_commit (GObject *object, guint n_pspecs, GParamSpec **pspecs);

/* The class has set its set_property and get_property before. */
void gst_cls_settings_install (GObjectClass *klass, GParamSpec *pspec);
/* Installs one that names a file. Setting it to the same name is a change too, so that the file is
 * read again. */
void gst_cls_settings_install_file (
    GObjectClass *klass, const char *name, const char *nick, const char *blurb);

GstClsSettings *gst_cls_settings_current (gpointer object);
GstClsSettings *gst_cls_settings_ref (GstClsSettings *self);
void gst_cls_settings_unref (GstClsSettings *self);

/* Either may be NULL, which equals only NULL. */
gboolean gst_cls_settings_equal (const GstClsSettings *a, const GstClsSettings *b);

/* Takes back the change from @good to @refused, except for what has been set again since, and
 * notifies. A NULL @good is the defaults. */
void gst_cls_settings_revert (gpointer object, GstClsSettings *refused, GstClsSettings *good);
/* Makes every file count as newly set. */
void gst_cls_settings_renew_files (gpointer object);

const GValue *gst_cls_settings_value (const GstClsSettings *self, const char *name);
/* GST_CLS_GET (int, settings, "overlap") */
#define GST_CLS_GET(type, self, name) g_value_get_##type (gst_cls_settings_value (self, name))

/* What has been read from the file that the setting @name is set to. It lasts until the setting is
 * set again, and belongs to the thread that plans. */
gpointer gst_cls_settings_get_cache (const GstClsSettings *self, const char *name);
void gst_cls_settings_set_cache (
    GstClsSettings *self, const char *name, gpointer data, GDestroyNotify destroy);

G_END_DECLS

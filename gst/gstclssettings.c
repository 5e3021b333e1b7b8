#include "gstclssettings.h"

/* One value as it was set. Snapshots share it. */
typedef struct {
  GValue value;
  gpointer cache;
  GDestroyNotify destroy_cache;
} Entry;

struct GstClsSettings {
  GObjectClass *klass;
  GHashTable *entries; /* GParamSpec to Entry; a property that was never set has none */
};

typedef struct {
  GHashTable *pending; /* set, but not yet notified */
  GstClsSettings *current;
} Store;

/* Held only to look values up and swap them. */
G_LOCK_DEFINE_STATIC (stores);

static GQuark store_quark (void);
static GQuark file_quark (void);
G_DEFINE_QUARK (gst_cls_settings_store, store)
G_DEFINE_QUARK (gst_cls_settings_file, file)

static void
entry_clear (gpointer data)
{
  Entry *entry = data;

  g_value_unset (&entry->value);
  if (entry->cache != NULL)
    entry->destroy_cache (entry->cache);
}

static void
entry_unref (gpointer entry)
{
  g_atomic_rc_box_release_full (entry, entry_clear);
}

static Entry *
entry_new (const GValue *value)
{
  Entry *entry = g_atomic_rc_box_new0 (Entry);

  g_value_copy (value, g_value_init (&entry->value, G_VALUE_TYPE (value)));
  return entry;
}

static GHashTable *
entries_new (void)
{
  return g_hash_table_new_full (NULL, NULL, NULL, entry_unref);
}

static const GValue *
value_of (const GstClsSettings *self, GParamSpec *pspec)
{
  const Entry *entry = g_hash_table_lookup (self->entries, pspec);

  return entry != NULL ? &entry->value : g_param_spec_get_default_value (pspec);
}

static gboolean
is_file (GParamSpec *pspec)
{
  return g_param_spec_get_qdata (pspec, file_quark ()) != NULL;
}

/* A file is the same only as long as nobody has set it again. */
static gboolean
same_value (GParamSpec *pspec, const GValue *a, const GValue *b)
{
  return a == b || (!is_file (pspec) && g_param_values_cmp (pspec, a, b) == 0);
}

static GstClsSettings *
settings_new (GObjectClass *klass)
{
  GstClsSettings *self = g_atomic_rc_box_new (GstClsSettings);

  *self = (GstClsSettings){.klass = klass, .entries = entries_new ()};
  return self;
}

static void
settings_clear (gpointer self)
{
  g_hash_table_unref (((GstClsSettings *) self)->entries);
}

GstClsSettings *
gst_cls_settings_ref (GstClsSettings *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
gst_cls_settings_unref (GstClsSettings *self)
{
  g_atomic_rc_box_release_full (self, settings_clear);
}

static void
store_free (gpointer data)
{
  Store *store = data;

  g_hash_table_unref (store->pending);
  gst_cls_settings_unref (store->current);
  g_free (store);
}

static Store *
lock_store (GObject *object)
{
  G_LOCK (stores);

  Store *store = g_object_get_qdata (object, store_quark ());

  if (store == NULL) {
    store = g_new (Store, 1);
    *store = (Store){entries_new (), settings_new (G_OBJECT_GET_CLASS (object))};
    g_object_set_qdata_full (object, store_quark (), store, store_free);
  }
  return store;
}

/* Replaces the current snapshot by one that has @entry, which it takes; NULL is the default. */
static void
store_put (Store *store, GParamSpec *pspec, Entry *entry)
{
  GstClsSettings *next = settings_new (store->current->klass);
  GHashTableIter iter;
  gpointer key, other;

  g_hash_table_iter_init (&iter, store->current->entries);
  while (g_hash_table_iter_next (&iter, &key, &other))
    if (key != pspec)
      g_hash_table_insert (next->entries, key, g_atomic_rc_box_acquire (other));
  if (entry != NULL)
    g_hash_table_insert (next->entries, pspec, entry);

  gst_cls_settings_unref (store->current);
  store->current = next;
}

void
gst_cls_settings_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  g_hash_table_insert (lock_store (object)->pending, pspec, entry_new (value));
  G_UNLOCK (stores);
}

void
gst_cls_settings_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  Store *store = lock_store (object);
  const Entry *pending = g_hash_table_lookup (store->pending, pspec);

  g_value_copy (pending != NULL ? &pending->value : value_of (store->current, pspec), value);
  G_UNLOCK (stores);
}

gboolean
gst_cls_settings_commit (GObject *object, guint n_pspecs, GParamSpec **pspecs)
{
  Store *store = lock_store (object);
  gboolean changed = FALSE;

  for (guint i = 0; i < n_pspecs; i++) {
    GParamSpec *pspec = pspecs[i];
    Entry *entry = g_hash_table_lookup (store->pending, pspec);

    if (entry == NULL)
      continue;
    if (!same_value (pspec, &entry->value, value_of (store->current, pspec))) {
      store_put (store, pspec, g_atomic_rc_box_acquire (entry));
      changed = TRUE;
    }
    g_hash_table_remove (store->pending, pspec);
  }
  G_UNLOCK (stores);
  return changed;
}

void
gst_cls_settings_install (GObjectClass *klass, GParamSpec *pspec)
{
  if (G_IS_PARAM_SPEC_ENUM (pspec))
    gst_type_mark_as_plugin_api (pspec->value_type, 0);
  /* Values are kept by pspec, so one id serves them all. */
  g_object_class_install_property (klass, GST_CLS_SETTING_ID, pspec);
}

void
gst_cls_settings_install_file (
    GObjectClass *klass, const char *name, const char *nick, const char *blurb)
{
  GParamSpec *pspec = g_param_spec_string (name, nick, blurb, NULL, GST_CLS_SETTING);

  g_param_spec_set_qdata (pspec, file_quark (), pspec);
  gst_cls_settings_install (klass, pspec);
}

GstClsSettings *
gst_cls_settings_current (gpointer object)
{
  GstClsSettings *current = gst_cls_settings_ref (lock_store (object)->current);

  G_UNLOCK (stores);
  return current;
}

static gboolean
agrees_with (const GstClsSettings *self, const GstClsSettings *other)
{
  GHashTableIter iter;
  gpointer pspec;

  g_hash_table_iter_init (&iter, self->entries);
  while (g_hash_table_iter_next (&iter, &pspec, NULL))
    if (!same_value (pspec, value_of (self, pspec), value_of (other, pspec)))
      return FALSE;
  return TRUE;
}

gboolean
gst_cls_settings_equal (const GstClsSettings *a, const GstClsSettings *b)
{
  return a == b || (a != NULL && b != NULL && agrees_with (a, b) && agrees_with (b, a));
}

void
gst_cls_settings_revert (gpointer object, GstClsSettings *refused, GstClsSettings *good)
{
  g_autoptr (GList) pspecs = g_hash_table_get_keys (refused->entries), reverted = NULL;
  Store *store = lock_store (object);

  for (GList *item = pspecs; item != NULL; item = item->next) {
    Entry *bad = g_hash_table_lookup (refused->entries, item->data);
    Entry *old = good != NULL ? g_hash_table_lookup (good->entries, item->data) : NULL;

    if (bad != old && g_hash_table_lookup (store->current->entries, item->data) == bad) {
      store_put (store, item->data, old != NULL ? g_atomic_rc_box_acquire (old) : NULL);
      reverted = g_list_prepend (reverted, item->data);
    }
  }
  G_UNLOCK (stores);

  for (GList *item = reverted; item != NULL; item = item->next)
    g_object_notify_by_pspec (object, item->data);
}

void
gst_cls_settings_renew_files (gpointer object)
{
  Store *store = lock_store (object);
  g_autoptr (GList) pspecs = g_hash_table_get_keys (store->current->entries);

  for (GList *item = pspecs; item != NULL; item = item->next)
    if (is_file (item->data))
      store_put (store, item->data, entry_new (value_of (store->current, item->data)));
  G_UNLOCK (stores);
}

const GValue *
gst_cls_settings_value (const GstClsSettings *self, const char *name)
{
  return value_of (self, g_object_class_find_property (self->klass, name));
}

static Entry *
find_entry (const GstClsSettings *self, const char *name)
{
  return g_hash_table_lookup (self->entries, g_object_class_find_property (self->klass, name));
}

gpointer
gst_cls_settings_get_cache (const GstClsSettings *self, const char *name)
{
  return find_entry (self, name)->cache;
}

void
gst_cls_settings_set_cache (
    GstClsSettings *self, const char *name, gpointer data, GDestroyNotify destroy)
{
  Entry *entry = find_entry (self, name);

  if (entry->cache != NULL)
    entry->destroy_cache (entry->cache);
  entry->cache = data;
  entry->destroy_cache = destroy;
}

/* SIFT features, and which of them look alike. */
#pragma once

#include "calibrate/match.h"

#define CLS_DESCRIPTOR_SIZE 128

typedef struct {
  guint8 descriptor[CLS_DESCRIPTOR_SIZE];
  double at[2]; /* stored pixels */
  float size;   /* in spans */
} ClsFeature;

/* About @limit of ClsFeature, spread over the picture and over the scales. A @glance leaves
 * out the finest scale, which is three quarters of the work. */
GArray *cls_features_find (
    const ClsModelCamera *camera, guint moment, guint limit, gboolean glance);

/* Appends to @matches the features that are each other's clear favourite, as copies of @pattern
 * with their positions and size ratio. */
void cls_features_match (
    const GArray *first, const GArray *second, const ClsMatch *pattern, GArray *matches);

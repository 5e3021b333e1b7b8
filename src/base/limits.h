/* The limits that the manual states. */
#pragma once

#define CLS_MAX_CAMERAS 32 /* a set of them fits a guint32 */
#define CLS_MAX_SIDE 32768 /* pixels */

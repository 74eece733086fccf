/* What all of fusionc's libraries share. This header is C. */
#ifndef FUSION_HOST_TYPES_H
#define FUSION_HOST_TYPES_H

/* NOLINTBEGIN */
#include <stdint.h>

/* What calls return. */
enum {
  FUSION_OK = 0,
  FUSION_FAILED = 1, /* The run has stopped, and the instance can only be destroyed. */
  FUSION_REFUSED = 2 /* The call was wrong, and changed nothing. */
};

enum {
  FUSION_REAL = 1,       /* double */
  FUSION_COMPLEX,        /* double _Complex */
  FUSION_INTEGER,        /* int64_t */
  FUSION_SINGLE,         /* float */
  FUSION_SINGLE_COMPLEX, /* float _Complex */
  FUSION_MAX_RANK = 12
};

/* A box of a field's points, in memory. */
typedef struct fusion_array {
  void *data; /* The first point of the box. */
  int type;
  int rank;
  /* The axis of each dimension, as in "y,x". NULL stands for the order in which the field has them.
   */
  const char *axes;
  int64_t begin[FUSION_MAX_RANK]; /* The first point's indices in the whole field, from 0. */
  int64_t count[FUSION_MAX_RANK];
  /* In elements. If all are 0, the box has no gaps, and its last dimension is the fastest. */
  int64_t strides[FUSION_MAX_RANK];
  int64_t
      size[FUSION_MAX_RANK]; /* Of the whole field. Only a view sets it, and nothing reads it. */
} fusion_array;
/* NOLINTEND */

#endif

#include "plate.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition)                                                                          \
  if (!(condition))                                                                                \
  fprintf(stderr, "line %d: %s\n", __LINE__, plate_error(run)), exit(1)

int main(void) {
  plate_instance *run = plate_create(MPI_COMM_WORLD);
  fusion_array own;
  double whole[32][5], total = 0, time = 0, arguments[] = {2, 1};
  fusion_array all = {.data = whole, .type = FUSION_REAL, .rank = 2, .axes = "y,x", .count = {32, 5}};
  fusion_array scalar = {.data = &total, .type = FUSION_REAL};
  int rank = 0;

  EXPECT(plate_start(run) == FUSION_FAILED && strstr(plate_error(run), "MPI_Init"));
  plate_destroy(run);
  MPI_Init(NULL, NULL);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  run = plate_create(MPI_COMM_WORLD);
  EXPECT(!plate_set_param(run, "N", "0"));
  EXPECT(plate_start(run) == FUSION_FAILED && strstr(plate_error(run), "plate.fus:7:"));
  plate_destroy(run);

  run = plate_create(MPI_COMM_WORLD);
  EXPECT(plate_set_number(run, "N", 0.5) == FUSION_REFUSED);
  EXPECT(plate_step(run, 1) == FUSION_REFUSED && plate_view(run, NULL, 0, NULL) == FUSION_REFUSED);
  EXPECT(!plate_set_number(run, "N", 5) && !plate_set_param(run, "rate", "1"));
  EXPECT(!plate_set_option(run, "--prefer", "x") && !plate_start(run));
  EXPECT(!plate_view(run, "u", 1, &own));
  for (int i = 0; i < own.count[0]; ++i)
    for (int j = 0; j < own.count[1]; ++j)
      ((double *)own.data)[i * own.strides[0] + j * own.strides[1]] = (double)(own.begin[0] + i);
  EXPECT(!plate_step(run, 2) && !plate_call(run, "scale", 2, arguments));
  EXPECT(!plate_get(run, "u", &all));
  for (int i = 0; i < 5; ++i)
    EXPECT(fabs(whole[7][i] - 2 * ((i + 2) % 5)) < 1e-13);
  whole[0][0] += 1;
  EXPECT(!plate_put(run, "u", &all) && !plate_call(run, "add_up", 0, NULL));
  EXPECT(!plate_get(run, "total", &scalar) && fabs(total - 2 * (32 * 20 + 1)) < 1e-10);
  EXPECT(plate_get(run, "wave", &all) == FUSION_REFUSED);
  EXPECT(!plate_clock(run, NULL, &time, NULL) && time == 2);
  EXPECT(!plate_finish(run));
  plate_destroy(run);

  run = plate_create(MPI_COMM_WORLD);
  EXPECT(!plate_start(run));
  MPI_Finalize();
  if (plate_destroy(run) == FUSION_REFUSED && rank == 0)
    puts("passed");
  return 0;
}

// Every rank runs every test.
#include "comm/job.h"
#include "support.h"

int main(int argc, char **argv) {
  fusion::hdf5::start();
  const fusion::Job job(argc, argv);
  testing::GTEST_FLAG(brief) = true;
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}

"""`fusionc plot`: pictures, animations, fits and XDMF files of a run's outputs."""

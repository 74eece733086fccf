"""The `fusionc` command: runs the compiler's tools, builds what they print, and launches it."""

VERSION = "0.1.0"

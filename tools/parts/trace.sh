# shellcheck shell=bash

# Applications to trace, with Debian's own Python and ICD loader.
apt_needs test clpeak clblast-tests python3-pyopencl python3-opencv

# shellcheck shell=bash

apt_needs test clpeak clblast-tests python3-pyopencl python3-opencv

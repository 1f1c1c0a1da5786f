# shellcheck shell=bash

apt_needs bench clpeak
pip_needs bench kernel_tuner==1.5.0

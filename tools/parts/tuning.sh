# shellcheck shell=bash

apt_needs bench clpeak

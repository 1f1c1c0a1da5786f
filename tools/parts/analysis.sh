# shellcheck shell=bash

# Oclgrind decides which mutants are really faulty.
apt_needs test oclgrind
# Host code in the tests uses the C++ bindings.
apt_needs test opencl-clhpp-headers

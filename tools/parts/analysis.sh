# shellcheck shell=bash

# Oclgrind decides which mutants are really faulty.
apt_needs test oclgrind
# Of the LLVM in the worker, so that their results can be compared.
apt_needs test clang-19
# Host code in the tests uses the C++ bindings.
apt_needs test opencl-clhpp-headers

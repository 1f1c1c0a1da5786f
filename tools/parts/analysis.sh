# shellcheck shell=bash

# Oclgrind decides which mutants are really faulty.
apt_needs test oclgrind

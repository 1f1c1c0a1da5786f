# shellcheck shell=bash

apt_needs test neovim
# A later pytest-asyncio would bring a later pytest with it.
pip_needs test pytest-lsp==1.0.1 pytest-asyncio==1.1.0
apt_needs bench clangd-22

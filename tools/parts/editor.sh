# shellcheck shell=bash

apt_needs test neovim
pip_needs test pytest-lsp==1.0.1 pytest-asyncio==1.5.0
apt_needs bench clangd-22

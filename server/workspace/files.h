#pragma once

#include "protocol/bytes.h"

#include <initializer_list>
#include <optional>
#include <string>

namespace clscope {

/// Resolves a path or a file: URI against the folder `base`, or else the working folder. Keeps
/// symbolic links, so that results name files as the user does.
std::string absolutePath(const std::string& path, const std::string& base = {});

/// The contents of a source or configuration file, or nothing if there is no such file.
std::optional<std::string> readTextIfPresent(const std::string& path);
std::string readText(const std::string& path);

/// Replaces the file with the pieces, all or nothing.
void writeAtomically(const std::string& path, std::initializer_list<std::string_view> pieces);
/// Fails as writing would, so that a mistyped path is found before the work is done.
void requireWritable(const std::string& path);

Bytes mapFile(const std::string& path);

} // namespace clscope

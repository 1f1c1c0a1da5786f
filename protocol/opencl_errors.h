#pragma once

#include <string>

namespace clscope {

/// Such as "CL_INVALID_VALUE", or the number if it has no name.
std::string openClErrorName(int code);
/// The likely cause and what to do about it.
std::string openClErrorAdvice(int code);

} // namespace clscope

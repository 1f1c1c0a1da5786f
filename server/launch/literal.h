#pragma once

#include "protocol/json.h"
#include "protocol/messages/kernel.h"

namespace clscope {

/// A value is wrong. Whoever knows which argument it was for turns this into a failure.
struct BadValue {
  std::string problem;
  std::string fix;
};

/// Turns the command line's "[1, 2]", "{...}" and "1,2" into JSON. Leaves other values alone.
Json structured(const Json& value);

/// The bytes of one or more elements. Numbers fill the type's scalars in order, however lists nest
/// them; an object gives a struct's members by name, and those that it leaves out are zero.
std::string elementsOf(const Json& list, const ValueType& type);

/// The bytes of one element. A single number goes to every scalar.
std::string valueOf(const Json& value, const ValueType& type);

} // namespace clscope

#pragma once

#include "protocol/messages/host.h"

namespace clscope {

/// Parses C or C++ for what it asks of OpenCL. Its own errors, and headers that are missing, are
/// for the user's compiler to report: they only hide the statements that they touch.
HostCode readHost(const ReadHostRequest& request);

} // namespace clscope

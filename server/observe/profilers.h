#pragma once

#include "protocol/messages/profile.h"
#include "server/observe/observer.h"

namespace clscope {

/// The two rewritings of a kernel that make a profile, with the best clock that builds.
struct Profilers {
  std::shared_ptr<const Observer> counter, tracer;
  Sampling sampling;
};

Profilers buildProfilers(Plan& plan, const ProfileRequest& given,
                         const std::vector<std::string>& moreOptions = {});

} // namespace clscope

#pragma once

#include "server/tune/search.h"
#include "server/tune/trials.h"

namespace clscope::tuning {

/// Checks the fastest variants again and times them in turns, on one agent, so that whatever
/// drifts affects all alike. Fills in the result's variants, best, reference and speed-up.
/// Goes on until they are told apart or `until` has passed, and past that only for a few rounds.
void holdFinals(Session& session, Trials& trials, std::vector<Attempt> attempts,
                Clock::time_point until, TuneResult& result);

} // namespace clscope::tuning

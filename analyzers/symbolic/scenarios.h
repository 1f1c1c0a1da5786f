#pragma once

// The launches to reason about where the real one is not fully known.

#include "analyzers/symbolic/behaviour.h"

namespace clscope::analysis {

/// The work-group sizes that the author may have meant, likeliest first. One, if it is given.
std::vector<Extent> likelyGroupSizes(const Kernel& kernel);

enum class Scale { oneGroup, small, large };
/// The scale matters only if the global size is not given.
Scenario scenarioFor(const Kernel& kernel, const Extent& local, Scale scale);

/// A kernel whose groups extend along only some of its dimensions may mean each to span them.
std::optional<Scenario> withGroupPerRow(const Kernel& kernel, Scenario scenario);

/// The arguments that were not given and that multiply, divide or shift an index, or that end a
/// halving loop. While these are symbolic, the solver can say little of what they feed.
std::set<std::string> pitchesOf(const Behaviour& behaviour);

/// Gives values to all the symbolic arguments that bear on indices and bounds. Alike, they describe
/// a square image that the launch just covers. Apart, no two are equal and each pitch dwarfs the
/// last. A fault that shows both ways does not come from an unlucky choice.
enum class Values { alike, apart };
Scenario withSensibleValues(Scenario scenario, const Behaviour& symbolic, Values values);

/// All that the behaviour takes for granted beyond the facts, in words.
std::vector<std::string> assumptionsOf(const Kernel& kernel, const Behaviour& behaviour);

} // namespace clscope::analysis

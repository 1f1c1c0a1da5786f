#pragma once

#include "protocol/messages/tune.h"
#include "server/launch/plan.h"
#include "server/tune/expression.h"

namespace clscope::tuning {

/// An index into each axis's values.
using Point = std::vector<uint32_t>;

/// The variants that a request describes. The reference is known first; which work-group sizes
/// there are to try is known only once the reference has been planned.
class Space {
public:
  /// `base` is the request's launch, resolved. `macros` are those that it compiles with.
  Space(const TuneRequest& request, Launch base, const std::map<std::string, MacroValue>& macros);

  /// The first variant that the constraints allow.
  Launch referenceLaunch() const;
  /// Lists the points. The reference's comes first, and is empty if it lies on no axis.
  void complete(const Plan& reference);

  const std::vector<TuningAxis>& axes() const { return axes_; }
  const std::vector<Point>& points() const { return points_; }
  uint64_t combinations() const;
  bool sweepsMacros() const { return macroAxes_ > 0; }
  /// Whether the sizes to try were chosen here, and not by the user.
  bool guessesLocal() const { return guessesLocal_; }
  /// Whether the kernel's reqd_work_group_size, which may depend on macros, gives the size.
  bool followsRequiredLocal() const { return followsRequiredLocal_; }

  /// With its macros and sizes, and nothing measured.
  Variant variantAt(const Point& point) const;
  Launch launchOf(const Variant& variant) const;

private:
  void addAxis(const std::string& name, const Json& values);
  void guessLocalAxes(const Plan& reference);
  void forEachPoint(const std::function<bool(const Point&)>& visit) const;
  bool allowed(const Point& point) const;
  Number valueOf(const std::string& name, const Point& point,
                 const std::vector<uint64_t>* local) const;
  std::vector<uint64_t> sizesOf(const std::string& formula, const Point& point,
                                const std::vector<uint64_t>* local) const;
  std::vector<uint64_t> localAt(const Point& point) const;
  Json argumentFor(const Json& given, const Variant& variant) const;

  TuneRequest request_;
  Launch base_;
  std::map<std::string, Number> constants_;
  /// Macros come first, then the dimensions of the work-group.
  std::vector<TuningAxis> axes_;
  size_t macroAxes_ = 0;
  Point reference_;
  std::vector<Point> points_;
  bool guessesLocal_ = false;
  bool followsRequiredLocal_ = false;
  /// The __local arguments whose size follows the work-group's, with their elements for each item.
  std::map<std::string, uint64_t> scaledArguments_;
};

} // namespace clscope::tuning

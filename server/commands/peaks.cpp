#include "protocol/messages/peaks.h"

#include "server/commands/registry.h"
#include "server/roofline/roofline.h"

namespace clscope {
namespace {

PeaksResult peaks(const Context& context, const PeaksRequest& request) {
  Session session(context, request);
  return {{}, session.device(), measurePeaks(session)};
}

const Command<PeaksRequest> peaksCommand(peaks);

} // namespace
} // namespace clscope

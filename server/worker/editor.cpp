#include "analyzers/editor/session.h"
#include "protocol/service.h"

namespace clscope::editor {
namespace {

template <class... Requests> struct ServesEach : Serves<Requests>... {
  ServesEach() : Serves<Requests>([](Requests request) { return answer(request); })... {}
};

const ServesEach<ThoroughRequest, SyncRequest, CompleteRequest, RespellRequest, CallHelpRequest,
                 HoverRequest, TargetRequest, UsesRequest, OutlineRequest, TokensRequest,
                 HintsRequest, LinksRequest, FoldsRequest, FormatRequest>
    servesQuestions;

const Serves<CheckRequest> servesCheck([](CheckRequest request, Channel& channel) {
  return answer(request, [&](const Checked& checked) { channel.send(encode(checked)); });
});

} // namespace
} // namespace clscope::editor

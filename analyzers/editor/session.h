#pragma once

// The editor's requests, as a worker serves them. Clang's headers stay behind this one.

#include "protocol/messages/editor.h"

#include <functional>

namespace clscope::editor {

Effort answer(CheckRequest& request, const std::function<void(const Checked&)>& report);
std::vector<Problem> answer(ThoroughRequest& request);
bool answer(SyncRequest& request);
Completions answer(CompleteRequest& request);
std::vector<std::string> answer(RespellRequest& request);
std::optional<CallHelp> answer(CallHelpRequest& request);
std::optional<Hover> answer(HoverRequest& request);
std::optional<Target> answer(TargetRequest& request);
Uses answer(UsesRequest& request);
std::vector<OutlineEntry> answer(OutlineRequest& request);
std::vector<uint32_t> answer(TokensRequest& request);
std::vector<Label> answer(HintsRequest& request);
std::vector<Label> answer(LinksRequest& request);
std::vector<Label> answer(FoldsRequest& request);
std::vector<Label> answer(FormatRequest& request);

} // namespace clscope::editor

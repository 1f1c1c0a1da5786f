#include "analyzers/editor/format.h"

#include "protocol/failure.h"

#include <clang/Format/Format.h>

namespace clscope::editor {

std::vector<Label> format(const FormatRequest& request, llvm::StringRef text,
                          llvm::vfs::FileSystem& files) {
  namespace cf = clang::format;
  // Under its own name, a header could be taken for Objective-C.
  std::string path = request.path + ".cpp";
  auto style = cf::getStyle("file", path, "none", "", &files, /*AllowUnknownOptions=*/true);
  if (!style)
    fail(Blame::input, "read .clang-format", llvm::toString(style.takeError()),
         "Correct that file.");
  if (*style == cf::getNoStyle()) {
    *style = cf::getLLVMStyle();
    style->IndentWidth = style->TabWidth = std::clamp(request.tabSize, 1U, 16U);
    style->UseTab =
        request.insertSpaces ? cf::FormatStyle::UT_Never : cf::FormatStyle::UT_ForIndentation;
    style->ColumnLimit = 100;
  }
  std::vector<Label> edits;
  clang::tooling::Range selection(request.at.begin, request.at.end - request.at.begin);
  for (const auto& replacement : cf::reformat(*style, text, selection, path))
    edits.push_back({{{replacement.getOffset(), replacement.getOffset() + replacement.getLength()}},
                     replacement.getReplacementText().str()});
  return edits;
}

} // namespace clscope::editor

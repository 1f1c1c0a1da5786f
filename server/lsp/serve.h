#pragma once

namespace clscope {

/// Serves LSP and the opencl/* requests on stdio, and returns the exit status.
int serve();

} // namespace clscope

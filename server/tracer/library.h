#pragma once

// Finds the OpenCL library that the application would have called.

namespace clscope::tracer {

/// The C library's dlsym, which this library replaces. It looks at who its caller is.
using Lookup = void* (*)(void* handle, const char* name);
Lookup systemDlsym();

bool isOwn(const void* function);

/// A handle that keeps the library of this function loaded.
void* pinLibraryOf(const void* function);

/// One that is loaded already or, for the stand-in, the next of its name. Null if there is none.
void* findLibrary();

} // namespace clscope::tracer

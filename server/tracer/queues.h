#pragma once

// Times commands with the driver's events, while hiding from the application that it does.

#include "server/tracer/opencl.h"
#include "server/tracer/writer.h"

namespace clscope::tracer {

/// Starts a thread that takes none of the application's signals.
void startThread(void* (*work)(void*));
/// Starts the thread that collects times while the application is blocked or busy elsewhere.
void startWatching();

// These stand in for the functions of the same names.
cl_command_queue createCommandQueue(cl_context, cl_device_id, cl_command_queue_properties,
                                    cl_int* error);
cl_command_queue createCommandQueueWithProperties(cl_context, cl_device_id,
                                                  const cl_queue_properties*, cl_int* error);
cl_int setCommandQueueProperty(cl_command_queue, cl_command_queue_properties, cl_bool enable,
                               cl_command_queue_properties* old);
cl_int getCommandQueueInfo(cl_command_queue, cl_command_queue_info, size_t, void*, size_t*);
cl_int getEventInfo(cl_event, cl_event_info, size_t, void*, size_t*);
cl_int getEventProfilingInfo(cl_event, cl_profiling_info, size_t, void*, size_t*);

/// Completes the record, which lies in `chunk`, once its command ends. Takes over one reference to
/// the event.
void await(CommandRecord& record, std::shared_ptr<char> chunk, cl_command_queue queue,
           cl_event event);

/// Records the times of commands that have ended, and lets go of their events.
void collect();

} // namespace clscope::tracer

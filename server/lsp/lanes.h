#pragma once

#include "protocol/messages/editor.h"
#include "server/process/peer.h"
#include "server/workspace/documents.h"

#include <condition_variable>
#include <list>

namespace clscope::lsp {

/// All that decides how a document is read.
struct View {
  std::string path;
  Documents::Texts texts;
  CompileOptions options;
  std::optional<std::string> includer;
};

/// The workers that hold documents parsed. One serves them all, unless it has been busy with one
/// file for long: then the others move to a new one. Thread-safe.
class Lanes {
public:
  /// Starts the first worker, so that loading Clang overlaps the client's start.
  Lanes();

  /// `stop` only gives up waiting for a turn, since killing a worker would lose all that it holds.
  template <class Request>
  Request::Result ask(const View& view, Request request, const std::stop_token& stop = {},
                      const std::function<void(const Json&)>& onEvent = {}) {
    Turn turn(*this, view, request, stop);
    return decode<typename Request::Result>(
        turn.exchange(Request::method, encode(request), onEvent), "a reply");
  }

  /// Frees what idle workers hold for files that are no longer open.
  void forgetClosed(const Documents::Texts& open);
  /// Ends the workers. Whatever is asked from now on is cancelled.
  void end() { ending_.request_stop(); }

private:
  struct Lane {
    std::unique_ptr<Peer> peer;
    /// The text that the worker has of each file that it knows. Null for one read from disk.
    Documents::Texts known;
    std::optional<std::string> busyWith;
    Clock::time_point busySince;
  };

  /// What crashed or stalled Clang, so that each question about it does not do so again.
  struct Fatal {
    View view;
    Failure failure;
    Clock::time_point when;
  };

  /// The sole use of the document's lane. Fills in the subject.
  class Turn {
  public:
    Turn(Lanes& lanes, const View& view, editor::Subject& subject, const std::stop_token& stop);
    Turn(const Turn&) = delete;
    ~Turn();
    Json exchange(const char* method, Json params, const std::function<void(const Json&)>& onEvent);

  private:
    Lanes& lanes_;
    const View& view_;
    Lane& lane_;
  };

  Lane& acquire(const View& view, const std::stop_token& stop);
  void release(Lane& lane);

  std::mutex mutex_;
  std::condition_variable_any released_;
  std::list<Lane> lanes_;
  std::map<std::string, Lane*> laneOf_;
  std::map<std::string, Fatal> fatal_;
  std::stop_source ending_;
};

} // namespace clscope::lsp

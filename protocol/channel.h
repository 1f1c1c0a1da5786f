#pragma once

#include "protocol/json.h"

#include <chrono>
#include <functional>
#include <mutex>
#include <optional>
#include <span>

namespace clscope {

using Clock = std::chrono::steady_clock;

/// The other end has gone.
struct Disconnected : std::exception {
  const char* what() const noexcept override { return "the connection closed"; }
};
/// The other end has not been heard for too long.
struct Silent : Disconnected {};
struct DeadlinePassed : std::exception {};

/// Messages in LSP's framing, on a pair of descriptors that it does not own. Between clscope's own
/// processes, a `Data-Length` header announces raw bytes that follow the message.
///
/// One thread receives; any may send. Deadlines hold only on non-blocking descriptors.
class Channel {
public:
  /// MessagePack is faster, and carries source text that is not UTF-8 unchanged.
  enum class Encoding { json, messagePack };
  static constexpr size_t maxMessageBytes = 256 << 20;

  Channel(int input, int output, Encoding encoding)
      : input_(input), output_(output), encoding_(encoding) {}

  void send(const Json& message, std::span<const std::byte> data = {});

  /// Throws Error for a malformed message, after which the next can be received. Discards what
  /// is left of the previous message's data.
  Json receive();
  /// How much of the last message's data is still to be received.
  size_t dataLeft() const { return dataLeft_; }
  void receiveData(std::span<std::byte> data);

  /// Shows the other end that the link holds, by a blank line between messages. Never waits.
  void beat();
  /// While no message is due, reads the beats that have come, and says whether there were any.
  bool takeBeats();

  /// Set on a link that can be cut without notice, where both ends beat ten times in this long.
  std::optional<std::chrono::milliseconds> silenceLimit;
  /// Past this, sending and receiving throw DeadlinePassed.
  Clock::time_point deadline = Clock::time_point::max();

private:
  size_t receiveHeaders();
  std::string receiveLine();
  void receiveExactly(std::span<char> bytes);
  void discard(size_t size);
  size_t readSome(std::span<char> bytes);
  size_t lend(std::span<const std::byte> bytes);
  void writeAll(std::span<const std::byte> bytes);
  void await(int descriptor, short events) const;

  int input_, output_;
  Encoding encoding_;
  std::mutex sending_;
  std::array<char, 1 << 16> buffer_;
  std::span<char> buffered_;
  size_t dataLeft_ = 0;
};

} // namespace clscope

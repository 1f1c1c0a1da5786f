#include "protocol/channel.h"

#include "protocol/failure.h"

#include <charconv>
#include <fcntl.h>
#include <poll.h>
#include <sys/uio.h>
#include <unistd.h>

namespace clscope {
namespace {

[[noreturn]] void badFraming(std::string cause) {
  fail(Blame::input, "read a message", std::move(cause),
       "Send \"Content-Length: N\\r\\n\\r\\n\" and then N bytes of JSON, with N at most 256 MiB.");
}

/// Finds the name anywhere in the line, so that a header is recognised after the remains of a
/// message whose length was wrong.
std::optional<size_t> headerValue(std::string_view line, std::string_view name) {
  auto found = std::ranges::search(line, name, {}, [](unsigned char c) { return std::tolower(c); });
  if (found.empty())
    return std::nullopt;
  std::string_view text(found.end(), line.end());
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  size_t value = 0;
  auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end())
    badFraming("\"" + std::string(line.substr(0, 80)) + "\" does not give a length");
  return value;
}

} // namespace

void Channel::send(const Json& message, std::span<const std::byte> data) {
  std::string body;
  if (encoding_ == Encoding::json)
    body = dumpJson(message);
  else
    Json::to_msgpack(message, body);
  std::string frame = "Content-Length: " + std::to_string(body.size()) + "\r\n";
  if (!data.empty())
    frame += "Data-Length: " + std::to_string(data.size()) + "\r\n";
  frame += "\r\n";
  frame += body;
  std::lock_guard lock(sending_);
  writeAll(std::as_bytes(std::span(frame)));
  writeAll(data.subspan(lend(data)));
  // Slurm holds output back until its line ends.
  if (silenceLimit)
    writeAll(std::as_bytes(std::span("\n", 1)));
}

void Channel::beat() {
  std::unique_lock lock(sending_, std::try_to_lock);
  pollfd room{output_, POLLOUT, 0};
  if (lock && ::poll(&room, 1, 0) > 0)
    std::ignore = ::write(output_, "\n", 1);
}

bool Channel::takeBeats() {
  char beats[256];
  return ::read(input_, beats, sizeof beats) > 0;
}

Json Channel::receive() {
  discard(std::exchange(dataLeft_, 0));
  size_t length = receiveHeaders();
  // Not skipped: the length may be nonsense, and waiting for that much would deafen the channel.
  if (length > maxMessageBytes)
    badFraming("a message of " + std::to_string(length) + " bytes is over the limit");
  std::string body(length, '\0');
  receiveExactly(body);
  return encoding_ == Encoding::json ? parseJson(body, "a message") : parseMessagePack(body);
}

void Channel::receiveData(std::span<std::byte> data) {
  if (data.size() > dataLeft_)
    badFraming("a message has less data than it describes");
  receiveExactly({reinterpret_cast<char*>(data.data()), data.size()});
  dataLeft_ -= data.size();
}

size_t Channel::receiveHeaders() {
  std::optional<size_t> length;
  for (bool started = false;;) {
    std::string line = receiveLine();
    if (line.empty() && length)
      return *length;
    // Before an agent's first message there may be a login banner.
    if (line.empty() && started && encoding_ == Encoding::json)
      badFraming("a message has no Content-Length header");
    if (auto value = headerValue(line, "content-length:"))
      length = value;
    else if (encoding_ == Encoding::messagePack)
      dataLeft_ = headerValue(line, "data-length:").value_or(0);
    started = started || !line.empty();
  }
}

/// Keeps only the end of a very long line, which is where a header would be.
std::string Channel::receiveLine() {
  constexpr size_t longest = 4096;
  std::string line;
  for (char c = 0; receiveExactly({&c, 1}), c != '\n';) {
    if (line.size() == longest)
      line.erase(0, longest / 2);
    line += c;
  }
  line.erase(line.find_last_not_of(" \r") + 1);
  return line;
}

void Channel::receiveExactly(std::span<char> bytes) {
  while (!bytes.empty()) {
    size_t size = 0;
    if (buffered_.empty() && bytes.size() >= buffer_.size()) {
      size = readSome(bytes);
    } else {
      if (buffered_.empty())
        buffered_ = std::span(buffer_).first(readSome(buffer_));
      size = std::min(bytes.size(), buffered_.size());
      std::copy_n(buffered_.begin(), size, bytes.begin());
      buffered_ = buffered_.subspan(size);
    }
    bytes = bytes.subspan(size);
  }
}

void Channel::discard(size_t size) {
  std::string scratch(std::min(size, buffer_.size()), '\0');
  for (; size; size -= scratch.size()) {
    scratch.resize(std::min(size, scratch.size()));
    receiveExactly(scratch);
  }
}

size_t Channel::readSome(std::span<char> bytes) {
  for (;;) {
    ssize_t size = ::read(input_, bytes.data(), bytes.size());
    if (size > 0)
      return size;
    if (size == 0 || (errno != EAGAIN && errno != EINTR))
      throw Disconnected();
    await(input_, POLLIN);
  }
}

/// Lets the reader of a pipe copy straight from these bytes, and says how many it took so. The
/// caller must write the rest, which fills the pipe and so shows that the loan is over.
size_t Channel::lend(std::span<const std::byte> bytes) {
  // A link's client might pass the pages on, unread.
  int capacity =
      silenceLimit || bytes.size() < buffer_.size() ? -1 : ::fcntl(output_, F_GETPIPE_SZ);
  size_t lent = 0;
  while (capacity > 0 && bytes.size() - lent > size_t(capacity)) {
    iovec pages{const_cast<std::byte*>(&bytes[lent]), bytes.size() - lent - capacity};
    if (ssize_t size = ::vmsplice(output_, &pages, 1, SPLICE_F_NONBLOCK); size > 0)
      lent += size;
    else if (errno == EAGAIN)
      await(output_, POLLOUT);
    else
      break;
  }
  return lent;
}

void Channel::writeAll(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    ssize_t size = ::write(output_, bytes.data(), bytes.size());
    if (size >= 0)
      bytes = bytes.subspan(size);
    else if (errno == EAGAIN || errno == EINTR)
      await(output_, POLLOUT);
    else
      throw Disconnected();
  }
}

void Channel::await(int descriptor, short events) const {
  using std::chrono::milliseconds;
  auto left = std::chrono::ceil<milliseconds>(deadline - Clock::now());
  if (left.count() <= 0)
    throw DeadlinePassed();
  left = std::min(left, silenceLimit.value_or(milliseconds(INT32_MAX)));
  pollfd wanted{descriptor, events, 0};
  // Where a deadline passes after several missed beats, the link is at fault and not the work.
  if (::poll(&wanted, 1, int(left.count())) == 0 && silenceLimit && left > *silenceLimit / 4)
    throw Silent();
}

} // namespace clscope

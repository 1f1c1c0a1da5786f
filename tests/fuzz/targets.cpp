#include "tests/fuzz/targets.h"

#include "protocol/channel.h"
#include "protocol/codec.h"
#include "server/launch/images.h"
#include "server/process/descriptor.h"
#include "server/targets/build_log.h"
#include "server/trace/chrome.h"
#include "server/trace/folder.h"
#include "server/trace/summary.h"
#include "server/tune/expression.h"
#include "server/workspace/config.h"
#include "server/workspace/files.h"
#include "server/workspace/run_file.h"

#include <fmt/format.h>

#include <filesystem>
#include <sys/mman.h>

namespace clscope {
namespace {

using namespace std::string_literals;

void require(bool holds, const char* what) {
  if (!holds)
    throw std::logic_error(what);
}

struct Scratch {
  Scratch() { require(::mkdtemp(folder.data()), "there is a temporary folder"); }
  ~Scratch() { std::filesystem::remove_all(folder); }
  std::string folder = std::filesystem::temp_directory_path() / "clscope-fuzz-XXXXXX";
};

/// A path in a folder that goes when the process ends.
std::string scratch(const std::string& name) {
  static const Scratch scratch;
  return scratch.folder + "/" + name;
}

/// Replacing a file would make ext4 write it to the disk.
void save(const std::string& path, const std::string& contents) {
  ::unlink(path.c_str());
  writeAtomically(path, {contents});
}

const ValueType types[] = {
    {"char", 1, {{"", Scalar::int8}}},
    {"ulong", 8, {{"", Scalar::uint64}}},
    {"half", 2, {{"", Scalar::float16}}},
    {"float3", 16, {{"", Scalar::float32, 0, 3}}},
    {"Body",
     24,
     {{".tag", Scalar::int8}, {".at", Scalar::float32, 8, 2}, {".id", Scalar::int64, 16}}}};

/// Data is accepted if it suits any of the types.
void asEachType(const std::function<Data(const ValueType&)>& read) {
  size_t refusals = 0;
  for (const ValueType& type : types) {
    try {
      if (Data data = read(type); data.count <= 4096)
        require(data.load().span.size() == data.count * type.size, "data is as long as it says");
    } catch (const BadValue&) {
      if (++refusals == std::size(types))
        throw;
    }
  }
}

std::string framed(const std::string& body) {
  return fmt::format("Content-Length: {}\r\n\r\n{}", body.size(), body);
}

/// Whatever came before, the channel must come to the end of its input.
void framing(const std::string& input) {
  Descriptor file(::memfd_create("input", 0));
  require(::pwrite(file.get(), input.data(), input.size(), 0) >= 0, "the input is written");
  Channel channel(file.get(), -1, Channel::Encoding::json);
  for (size_t messages = 0; messages <= input.size(); ++messages) {
    try {
      dumpJson(channel.receive());
    } catch (const Error&) {
      continue;
    } catch (const Disconnected&) {
      return;
    }
  }
  require(false, "each message takes some input");
}

void launchValue(const std::string& input) {
  // The files of this machine are no part of the input.
  if (input.contains('@') || input.contains("u0040"))
    return;
  Json value = structured(input);
  Parameter picture{.type = {"float4", 16, {{"", Scalar::float32, 0, 4}}},
                    .image = ImageKind::image2d};
  const std::function<void()> readers[] = {
      [&] { samplerOf(value); }, [&] { imageOf(value, picture, "seed"); },
      [&] { require(valueOf(value, types[4]).size() == types[4].size, "a value is one element"); },
      [&] { asEachType([&](const ValueType& type) { return dataOf(value, type); }); }};
  size_t refusals = 0;
  for (const auto& read : readers) {
    try {
      read();
    } catch (const BadValue&) {
      if (++refusals == std::size(readers))
        throw;
    } catch (const Error& error) {
      if (++refusals == std::size(readers) || error.failure.blame != Blame::input)
        throw;
    }
  }
}

std::string npy(const std::string& dtype, const char* fortran, const char* shape, size_t bytes) {
  std::string header =
      fmt::format("{{'descr': {}, 'fortran_order': {}, 'shape': {}, }}\n", dtype, fortran, shape);
  return "\x93NUMPY\1\0"s + char(header.size()) + '\0' + header + std::string(bytes, '\0');
}

void npyFile(const std::string& input) {
  save(scratch("a.npy"), input);
  asEachType([](const ValueType& type) { return dataOfFile(scratch("a.npy"), type, true); });
}

void buildLog(const std::string& input) {
  PreparedSource source{.lines = {{2, {"/a.cl", 1}}, {10, {"/b.h", 1}}, {20, {"/a.cl", 7}}}};
  auto findings = findingsOfBuild({.log = input}, source);
  require(hasErrors(findings), "a failed build gives an error");
  for (const Finding& finding : findings)
    require(!finding.file.empty() && finding.line > 0 && finding.column > 0, "it has a place");
}

std::string traceSeed() {
  using namespace tracer;
  std::string log;
  auto add = [&](const auto& record, size_t size = 0) {
    log.append(reinterpret_cast<const char*>(&record), size ? size : sizeof record);
  };
  auto note = [&](Topic topic, std::string text) {
    std::ranges::replace(text, ';', '\0');
    add(Record{Kind::note, {}, int16_t(topic), uint32_t(text.size()), 1000});
    log += text.append(noteSize(text.size()) - sizeof(Record) - text.size(), '\0');
  };
  add(ChunkHeader{chunkMagic, chunkUnit, 7, 8, "main"});
  note(Topic::queue, "1;0x10;device;");
  note(Topic::build, "5;source;5.cl;-DN=1;/;1;900;log;");
  note(Topic::kernel, "9;add;5;");
  note(Topic::captured, "add;0;5;device;4;1;0;");
  add(Record{Kind::call, Function::clFinish, 0, 50, 2000});
  add(ObjectRecord{{Kind::object, Function::clCreateBuffer, 0, 50, 3000}, 0x20, 4096});
  CommandRecord command{{Kind::command, Function::clEnqueueReadBuffer, 0, 500, 4000},
                        Progress::timed,
                        1,
                        0,
                        0,
                        1,
                        0x30,
                        4096,
                        100,
                        200,
                        300};
  add(command);
  command = {{Kind::launch, Function::clEnqueueNDRangeKernel, 0, 500, 5000},
             Progress::timed,
             0,
             1,
             1,
             1,
             0x40,
             9,
             1100,
             1200,
             1900};
  add(LaunchRecord{command, 0, {{64, 8}}}, LaunchRecord::sizeFor(1));
  add(Record{Kind::call, Function::clFinish, 0, 0, 6000});
  return log;
}

void traceLog(const std::string& input) {
  static const std::string folder = [] {
    trace::NewLog log(scratch("log"));
    log.describe({{"application"}, "/", 0, "exit status 0"});
    return log.path();
  }();
  save(folder + "/1.calls", input);
  trace::Log log(folder, {});
  trace::summarise(log, {});
  trace::exportChromeTrace(log, "/dev/null", {});
}

void expression(const std::string& input) {
  for (const std::string& part : tuning::splitList(input))
    tuning::evaluate(part, [](const std::string& name) { return int64_t(name.size()); });
}

/// What is saved must read back as the same launch.
void runFile(const std::string& input) {
  Services services;
  std::string path = scratch("a.clrun.json");
  auto reread = [&](const std::string& text) {
    save(path, text);
    return resolveLaunch({services}, {.source = path});
  };
  Launch launch = reread(input);
  require(reread(runFileText(launch, path)).global == launch.global, "a launch survives saving");
}

void configuration(const std::string& input) {
  Settings settings;
  applyConfig(parseConfig(input, "/project/clscope.json"), "kernels/a/b.cl", settings);
}

} // namespace

bool FuzzTarget::accepts(const std::string& input) const try {
  parse(input);
  return true;
} catch (const BadValue& bad) {
  require(!bad.problem.empty() && !bad.fix.empty(), "a refusal has a cause and a fix");
  return false;
} catch (const Error& error) {
  const Failure& failure = error.failure;
  require(failure.blame == Blame::input && !failure.cause.empty() && !failure.fix.empty(),
          "a refusal blames the input, and has a cause and a fix");
  return false;
}

const std::map<std::string, FuzzTarget>& fuzzTargets() {
  static const std::map<std::string, FuzzTarget> targets{
      {"framing",
       {{framed(R"({"id": 1, "params": [1.5, "\u00e9", null]})") + framed("/* */ {}"),
         "Content-Type: text\r\ncontent-length:2\n\n[]"},
        framing}},
      {"value",
       {{"4096:random", "4x2:range", "0x10:-2.5f", "(1, 2, nan)", "[[1, 2, 3], [4, 5, 6]]",
         R"({"tag": 1, "at": [0, "inf"]})", "linear,repeat,normalized",
         R"({"size": [2, 1], "order": "R", "type": "UNORM_INT8", "data": [0, 9]})"},
        launchValue}},
      {"npy",
       {{npy("'>f4'", "True", "(2, 3)", 24), npy("'<c8'", "False", "()", 8),
         npy("[('tag', '|i1'), ('', '|V3'), (('t', 'at'), '>f4', (2,)), ('n', [('id', '<i8')])]",
             "False", "(2,)", 40)},
        npyFile}},
      {"build-log",
       {{"error: /b.h:3:5 <Spelling=/a.cl:1:2>: no\nnote: /a.cl:1:1: here",
         "<source>:12:4: warning: no\r\n  x\n  ^", R"("/tmp/1.cl", line 3: error #20: no)",
         "(11:0) : error : no"},
        buildLog}},
      {"trace-log", {{traceSeed()}, traceLog}},
      {"expression",
       {{"n / WORK, round_up(n, 0x40u)", "!(a << 2 >= -b) && c % 3 ? min(a, 1) : ceil_div(7, b)"},
        expression}},
      {"run-file",
       {{R"({"source": "k.cl", "global": [4, 1e3], "args": {"x": {"data": "@x.npy"}}, // note
             "expect": {"y": "want.npy"}, "save": {"y": "y.npy"}, "target": "board",
             "options": ["-DN=1 -I a -cl-std=CL2.0"], "defines": {"T": true}})"},
        runFile}},
      {"configuration",
       {{R"({"includes": ["../i"], /* note */ "overrides": [
             {"files": ["**/a/*.cl", "./k?/"], "std": "CL1.1", "rules": {"data-race": "off"}}]})"},
        configuration}}};
  return targets;
}

} // namespace clscope

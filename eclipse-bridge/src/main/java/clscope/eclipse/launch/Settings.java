package clscope.eclipse.launch;

import clscope.eclipse.Failure;
import clscope.eclipse.Json;
import clscope.eclipse.Places;
import clscope.eclipse.Plugin;
import com.google.gson.JsonObject;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.eclipse.core.resources.IResource;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.variables.VariablesPlugin;
import org.eclipse.debug.core.DebugPlugin;
import org.eclipse.debug.core.ILaunchConfiguration;
import org.eclipse.debug.core.ILaunchConfigurationWorkingCopy;

/** Reads a launch configuration. Its attributes have the names of the request's fields. */
record Settings(ILaunchConfiguration configuration) {
  private static final String STEP = "read the launch configuration";

  static String key(String field) {
    return Plugin.ID + "." + field;
  }

  static List<ILaunchConfiguration> all(String typeId) throws CoreException {
    var manager = DebugPlugin.getDefault().getLaunchManager();
    var type = manager.getLaunchConfigurationType(typeId);
    return type == null ? List.of() : List.of(manager.getLaunchConfigurations(type));
  }

  static ILaunchConfigurationWorkingCopy create(String typeId, String name) throws CoreException {
    var manager = DebugPlugin.getDefault().getLaunchManager();
    return manager
        .getLaunchConfigurationType(typeId)
        .newInstance(null, manager.generateLaunchConfigurationName(name));
  }

  /** The path in a form that survives moving the project. */
  static String portable(Path path) {
    return Places.fileAt(path)
        .map(file -> "${workspace_loc:" + file.getFullPath() + "}")
        .orElse(path.toString());
  }

  static void setSource(ILaunchConfigurationWorkingCopy copy, Kernel kernel) {
    copy.setAttribute(key("source"), portable(kernel.source()));
    copy.setAttribute(key("kernel"), kernel.name());
    copy.setMappedResources(Places.fileAt(kernel.source()).stream().toArray(IResource[]::new));
  }

  static String expand(String text) throws Failure {
    try {
      return VariablesPlugin.getDefault()
          .getStringVariableManager()
          .performStringSubstitution(text);
    } catch (CoreException e) {
      throw new Failure(STEP, e.getMessage(), "Correct it in the launch configuration.");
    }
  }

  String text(String field) throws CoreException {
    return configuration.getAttribute(key(field), "").strip();
  }

  Map<String, String> arguments() throws CoreException {
    return new TreeMap<>(configuration.getAttribute(key("args"), Map.of()));
  }

  Path source() throws Failure, CoreException {
    Path source = Path.of(expand(text("source")));
    if (!source.isAbsolute()) {
      throw new Failure(STEP, "it has no full path to a file", "Choose a .cl file or a run file.");
    }
    return source;
  }

  /** A shared configuration may come from a stranger's repository, and is run with one click. */
  String target() throws Failure, CoreException {
    String target = text("target");
    if (!configuration.isLocal() && target.contains(":")) {
      throw new Failure(
          STEP,
          "it is a file in the workspace, so it may only name a target, not give " + target,
          "Give the target a name with Edit Targets in the OpenCL Devices view, and use that.");
    }
    return target;
  }

  JsonObject build() throws Failure, CoreException {
    return Json.of("source", source().toString(), "device", text("device"), "target", target());
  }

  JsonObject launch() throws Failure, CoreException {
    Map<String, String> arguments = arguments();
    Path source = source();
    arguments.replaceAll((name, value) ->
        value.startsWith("@") ? "@" + source.resolveSibling(value.substring(1)) : value);
    return Json.with(
        build(),
        "kernel",
        text("kernel"),
        "global",
        sizes("global"),
        "local",
        sizes("local"),
        "args",
        arguments);
  }

  Map<String, String> sweep() throws Failure, CoreException {
    Map<String, String> sweep = new TreeMap<>();
    for (String axis : DebugPlugin.parseArguments(text("sweep"))) {
      String[] parts = axis.split("=", 2);
      if (parts.length < 2) {
        throw new Failure(STEP, "the sweep " + axis + " has no values", "Write it as TILE=8,16.");
      }
      sweep.put(parts[0], parts[1]);
    }
    return sweep;
  }

  private long[] sizes(String field) throws Failure, CoreException {
    String text = text(field);
    if (!text.matches("(\\d{1,18}(\\s*,\\s*\\d{1,18})*)?")) {
      throw new Failure(
          STEP,
          "the " + field + " size \"" + text + "\" is not a list of numbers",
          "Write it as 4096 or as 512,512.");
    }
    return text.isEmpty()
        ? null
        : Arrays.stream(text.split(",")).map(String::strip).mapToLong(Long::parseLong).toArray();
  }
}

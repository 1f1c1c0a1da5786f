package clscope.eclipse.launch;

import clscope.eclipse.Failure;
import clscope.eclipse.Json;
import clscope.eclipse.Plugin;
import com.google.gson.JsonObject;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.eclipse.core.resources.IProject;
import org.eclipse.core.resources.IResource;
import org.eclipse.core.resources.ResourcesPlugin;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.debug.core.DebugPlugin;
import org.eclipse.debug.core.ILaunchConfiguration;
import org.eclipse.debug.core.ILaunchManager;

/** What an OpenCL Application launch runs: its own program, or a C/C++ Application launch's. */
final class Application {
  static final String TYPE = Plugin.ID + ".application";

  /** Only the names of CDT's are used, so the plug-in loads without it. */
  static final String CDT_TYPE = "org.eclipse.cdt.launch.applicationLaunchType";

  private static final String STEP = "find the application";

  private Application() {}

  /** The parameters of opencl/trace. An imported launch is read anew each time. */
  static JsonObject request(ILaunchConfiguration configuration) throws Failure, CoreException {
    Settings own = new Settings(configuration);
    String program = own.text("program");
    String arguments = own.text("arguments");
    String folder = own.text("folder");
    Map<String, String> environment = new TreeMap<>();
    Path base = null;
    if (!own.text("imported").isEmpty()) {
      ILaunchConfiguration imported = named(own.text("imported"));
      program = cdt(imported, "PROGRAM_NAME");
      arguments = cdt(imported, "PROGRAM_ARGUMENTS");
      folder = cdt(imported, "WORKING_DIRECTORY");
      base = projectFolder(imported);
      addEnvironment(imported, environment);
    }
    addEnvironment(configuration, environment);
    if (program.isEmpty()) {
      throw new Failure(STEP, "the launch names no program", "Give one in its configuration.");
    }

    program = Settings.expand(program);
    folder = Settings.expand(folder);
    if (base != null) {
      // As in CDT, the program is relative to the project, which is also the default folder.
      program = base.resolve(program).toString();
      folder = base.resolve(folder).toString();
    } else if (folder.isEmpty() && own.target().isEmpty()) {
      // Not the program's folder, which may be /usr/bin, since captures are written there.
      IResource[] mapped = configuration.getMappedResources();
      folder = folderOf(mapped == null ? null : mapped[0].getProject()).toString();
    }
    List<String> command = new ArrayList<>(List.of(program));
    command.addAll(List.of(DebugPlugin.parseArguments(Settings.expand(arguments))));
    return Json.of(
        "command", command, "folder", folder, "environment", environment, "target", own.target());
  }

  static String cdt(ILaunchConfiguration launch, String attribute) throws CoreException {
    return launch.getAttribute("org.eclipse.cdt.launch." + attribute, "").strip();
  }

  private static ILaunchConfiguration named(String name) throws Failure, CoreException {
    for (ILaunchConfiguration each : Settings.all(CDT_TYPE)) {
      if (each.getName().equals(name)) {
        return each;
      }
    }
    throw new Failure(
        STEP,
        "there is no C/C++ Application launch \"" + name + "\"",
        "Choose another in Run > Profile Configurations.");
  }

  private static Path projectFolder(ILaunchConfiguration launch) throws CoreException {
    String name = cdt(launch, "PROJECT_ATTR");
    return folderOf(
        name.isEmpty() ? null : ResourcesPlugin.getWorkspace().getRoot().getProject(name));
  }

  /** Without a project, the workspace's. */
  private static Path folderOf(IProject project) {
    var root = ResourcesPlugin.getWorkspace().getRoot();
    return (project == null || project.getLocation() == null ? root : project)
        .getLocation()
        .toFile()
        .toPath();
  }

  private static void addEnvironment(ILaunchConfiguration launch, Map<String, String> environment)
      throws Failure, CoreException {
    for (var variable :
        launch.getAttribute(ILaunchManager.ATTR_ENVIRONMENT_VARIABLES, Map.of()).entrySet()) {
      environment.put(variable.getKey(), Settings.expand(variable.getValue()));
    }
  }
}

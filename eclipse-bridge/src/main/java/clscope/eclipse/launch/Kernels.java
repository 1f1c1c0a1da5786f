package clscope.eclipse.launch;

import clscope.eclipse.Failure;
import clscope.eclipse.Json;
import clscope.eclipse.Plugin;
import clscope.eclipse.Results;
import clscope.eclipse.Work;
import com.google.gson.JsonObject;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.debug.core.ILaunchConfiguration;
import org.eclipse.debug.core.ILaunchConfigurationWorkingCopy;
import org.eclipse.debug.ui.DebugUITools;
import org.eclipse.debug.ui.IDebugUIConstants;
import org.eclipse.jface.viewers.LabelProvider;
import org.eclipse.jface.viewers.StructuredSelection;
import org.eclipse.jface.window.Window;
import org.eclipse.ui.dialogs.ElementListSelectionDialog;

/** Finds the kernel and the launch configuration that a command means, and starts it. */
public final class Kernels {
  static final String TYPE = Plugin.ID + ".kernel";

  private Kernels() {}

  /** The command is run, profile, sanitize or tune. */
  public static void launch(String command, Kernel kernel) {
    Work.start(
        Results.title(command, kernel.label()),
        monitor -> {
          ILaunchConfiguration configuration = configurationOf(kernel);
          if (command.equals("run") || command.equals("profile")) {
            // Through Eclipse, so that it enters the history of the Run button.
            ILaunchConfiguration saved = saved(configuration);
            Plugin.onUi(() -> DebugUITools.launch(saved, command));
          } else {
            start(command, configuration);
          }
        });
  }

  static void start(String command, ILaunchConfiguration configuration) {
    String title = Results.title(command, configuration.getName());
    Work.start(
        title,
        monitor -> {
          Settings settings = new Settings(configuration);
          JsonObject params =
              command.equals("tune")
                  ? Json.with(settings.launch(), "sweep", settings.sweep())
                  : Json.with(settings.launch(), "pictures", true);
          Results.perform(title, command, params, monitor);
        });
  }

  static void edit(Kernel kernel) {
    Work.start(
        "Edit the launch of " + kernel.label(),
        monitor ->
            openDialog(saved(configurationOf(kernel)), IDebugUIConstants.ID_RUN_LAUNCH_GROUP));
  }

  static void openDialog(ILaunchConfiguration configuration, String group) {
    Plugin.onUi(() ->
        DebugUITools.openLaunchConfigurationDialogOnGroup(
            Plugin.page().getWorkbenchWindow().getShell(),
            new StructuredSelection(configuration),
            group));
  }

  private static ILaunchConfiguration saved(ILaunchConfiguration configuration)
      throws CoreException {
    return configuration instanceof ILaunchConfigurationWorkingCopy fresh
        ? fresh.doSave()
        : configuration;
  }

  /** Builds for the device that the file's first kernel is launched on. */
  static void build(Path file) {
    String title = Results.title("build", file.getFileName().toString());
    Work.start(
        title,
        monitor -> {
          Kernel first =
              Kernel.in(file, monitor).values().stream().findFirst().orElse(new Kernel(file, ""));
          Results.perform(title, "build", new Settings(configurationOf(first)).build(), monitor);
        });
  }

  /** Passes on the file's only kernel, the one at a line, or else the one that the user picks. */
  static void choose(Path file, int line, Consumer<Kernel> then) {
    Work.start(
        "Find the kernels of " + file.getFileName(),
        monitor -> {
          NavigableMap<Integer, Kernel> kernels = Kernel.in(file, monitor);
          if (kernels.isEmpty()) {
            then.accept(new Kernel(file, ""));
          } else if (kernels.floorKey(line) != null) {
            then.accept(kernels.floorEntry(line).getValue());
          } else {
            pick("Which kernel?", kernels.values(), Kernel::name, then);
          }
        });
  }

  /** Asks only if there are several. */
  static <T> void pick(
      String question, Collection<T> choices, Function<T, String> label, Consumer<T> then) {
    List<T> all = List.copyOf(choices);
    Plugin.onUi(() -> {
      if (all.size() == 1) {
        then.accept(all.get(0));
        return;
      }
      var dialog =
          new ElementListSelectionDialog(
              Plugin.page().getWorkbenchWindow().getShell(),
              LabelProvider.createTextProvider(item -> label.apply(all.get(all.indexOf(item)))));
      dialog.setTitle("OpenCL");
      dialog.setMessage(question);
      dialog.setElements(all.toArray());
      if (dialog.open() == Window.OK) {
        then.accept(all.get(all.indexOf(dialog.getFirstResult())));
      }
    });
  }

  /** The saved one, or else a new one that is not saved yet. */
  static ILaunchConfiguration configurationOf(Kernel kernel) throws CoreException {
    for (ILaunchConfiguration each : Settings.all(TYPE)) {
      if (launches(new Settings(each), kernel)) {
        return each;
      }
    }
    var fresh = Settings.create(TYPE, kernel.label());
    Settings.setSource(fresh, kernel);
    return fresh;
  }

  private static boolean launches(Settings settings, Kernel kernel) {
    try {
      String name = settings.text("kernel");
      boolean implied = name.isEmpty() || kernel.name().isEmpty();
      return settings.source().equals(kernel.source()) && (implied || name.equals(kernel.name()));
    } catch (Failure | CoreException brokenConfiguration) {
      return false;
    }
  }
}

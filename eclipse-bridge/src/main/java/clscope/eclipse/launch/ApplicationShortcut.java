package clscope.eclipse.launch;

import clscope.eclipse.Places;
import clscope.eclipse.Plugin;
import clscope.eclipse.Work;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.eclipse.core.resources.IResource;
import org.eclipse.core.runtime.Adapters;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.debug.core.ILaunchConfiguration;
import org.eclipse.debug.ui.DebugUITools;
import org.eclipse.debug.ui.IDebugUIConstants;
import org.eclipse.debug.ui.ILaunchShortcut;
import org.eclipse.jface.viewers.ISelection;
import org.eclipse.jface.viewers.IStructuredSelection;
import org.eclipse.ui.IEditorPart;

/** Profile As > OpenCL Application. */
public final class ApplicationShortcut implements ILaunchShortcut {
  @Override
  public void launch(ISelection selection, String mode) {
    launch(((IStructuredSelection) selection).getFirstElement());
  }

  @Override
  public void launch(IEditorPart editor, String mode) {
    launch(editor.getEditorInput());
  }

  private static void launch(Object selected) {
    IResource resource = Adapters.adapt(selected, IResource.class);
    Work.start("Find the application", monitor -> find(resource));
  }

  /** A selected program, or else the project's C/C++ launches, or else the dialog. */
  private static void find(IResource resource) throws CoreException {
    Path path = Places.behind(resource).orElseThrow();
    boolean isProgram = Files.isRegularFile(path) && Files.isExecutable(path);
    List<ILaunchConfiguration> launches = new ArrayList<>();
    for (ILaunchConfiguration each : Settings.all(Application.CDT_TYPE)) {
      if (Application.cdt(each, "PROJECT_ATTR").equals(resource.getProject().getName())
          && (!isProgram || path.endsWith(Application.cdt(each, "PROGRAM_NAME")))) {
        launches.add(each);
      }
    }
    if (!launches.isEmpty()) {
      Kernels.pick(
          "Which launch?",
          launches,
          ILaunchConfiguration::getName,
          chosen ->
              Work.start(
                  "Import " + chosen.getName(),
                  monitor ->
                      profile(having("imported", chosen.getName(), chosen.getName(), resource))));
    } else if (isProgram) {
      profile(having("program", Settings.portable(path), resource.getName(), resource));
    } else {
      Kernels.openDialog(
          having(
              "project",
              resource.getProject().getName(),
              resource.getProject().getName(),
              resource),
          IDebugUIConstants.ID_PROFILE_LAUNCH_GROUP);
    }
  }

  private static ILaunchConfiguration having(
      String field, String value, String name, IResource resource) throws CoreException {
    for (ILaunchConfiguration each : Settings.all(Application.TYPE)) {
      if (new Settings(each).text(field).equals(value)) {
        return each;
      }
    }
    var fresh = Settings.create(Application.TYPE, name + " trace");
    fresh.setAttribute(Settings.key(field), value);
    fresh.setMappedResources(new IResource[] {resource.getProject()});
    return fresh.doSave();
  }

  private static void profile(ILaunchConfiguration configuration) {
    Plugin.onUi(() -> DebugUITools.launch(configuration, "profile"));
  }
}

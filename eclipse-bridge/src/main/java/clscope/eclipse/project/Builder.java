package clscope.eclipse.project;

import clscope.eclipse.Documents;
import clscope.eclipse.Failure;
import clscope.eclipse.Json;
import clscope.eclipse.Markers;
import clscope.eclipse.Places;
import clscope.eclipse.Plugin;
import com.google.gson.JsonObject;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.eclipse.core.resources.ICommand;
import org.eclipse.core.resources.IFile;
import org.eclipse.core.resources.IMarker;
import org.eclipse.core.resources.IProject;
import org.eclipse.core.resources.IResource;
import org.eclipse.core.resources.IResourceDelta;
import org.eclipse.core.resources.IncrementalProjectBuilder;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.ICoreRunnable;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.core.runtime.jobs.ISchedulingRule;
import org.eclipse.core.runtime.jobs.Job;
import org.eclipse.ui.PlatformUI;

/** Analyses a project's kernels whenever it is built. That needs no device. */
public final class Builder extends IncrementalProjectBuilder {
  static final String ID = Plugin.ID + ".builder";

  /** A file that is closed loses its live problems, and gets the builder's back. */
  public static void checkAgain(Path path) {
    Optional<IFile> file = Places.fileAt(path);
    if (file.isEmpty()
        || !PlatformUI.isWorkbenchRunning()
        || PlatformUI.getWorkbench().isClosing()) {
      return;
    }
    IProject project = file.get().getProject();
    Job.createSystem(
            "Check OpenCL kernels",
            (ICoreRunnable)
                monitor -> {
                  if (project.isOpen() && isOn(project)) {
                    project.build(FULL_BUILD, ID, null, monitor);
                  }
                })
        .schedule();
  }

  static boolean isOn(IProject project) throws CoreException {
    return Arrays.stream(project.getDescription().getBuildSpec())
        .map(ICommand::getBuilderName)
        .anyMatch(ID::equals);
  }

  @Override
  protected IProject[] build(int kind, Map<String, String> args, IProgressMonitor monitor)
      throws CoreException {
    IResourceDelta changes = kind == FULL_BUILD ? null : getDelta(getProject());
    if (changes != null && !mayAffectKernels(changes)) {
      return null;
    }
    List<String> sources = sources();
    try {
      JsonObject result =
          sources.isEmpty()
              ? Json.of()
              : Plugin.server()
                  .call(
                      "analyze",
                      Json.of(
                          "source", sources.get(0), "sources", sources.subList(1, sources.size())),
                      monitor);
      clean(monitor);
      Markers.addChecked(Json.objects(result, "findings"));
    } catch (Failure failure) {
      clean(monitor);
      String message = "OpenCL kernels were not checked: " + failure.summary();
      getProject()
          .createMarker(
              Markers.CHECKED,
              Map.of(IMarker.SEVERITY, IMarker.SEVERITY_ERROR, IMarker.MESSAGE, message));
      forgetLastBuiltState();
    }
    return null;
  }

  @Override
  protected void clean(IProgressMonitor monitor) throws CoreException {
    getProject().deleteMarkers(Markers.CHECKED, false, IResource.DEPTH_INFINITE);
  }

  /** It changes only markers, so files may be saved while it runs. */
  @Override
  public ISchedulingRule getRule(int kind, Map<String, String> args) {
    return null;
  }

  private List<String> sources() throws CoreException {
    List<String> sources = new ArrayList<>();
    getProject()
        .accept(resource -> {
          if (resource instanceof IFile
              && !resource.isDerived()
              && Documents.isSource(resource.getName())) {
            Places.behind(resource).ifPresent(path -> sources.add(path.toString()));
          }
          return !resource.isDerived();
        });
    return sources;
  }

  /** A kernel may include a file of any name, so only host code and build outputs are ruled out. */
  private static boolean mayAffectKernels(IResourceDelta change) {
    IResource resource = change.getResource();
    if (resource instanceof IFile) {
      return !resource.isDerived() && !resource.getName().matches(".*\\.(c|cc|cpp|cxx|o|d|a|so)");
    }
    return Arrays.stream(change.getAffectedChildren()).anyMatch(Builder::mayAffectKernels);
  }
}

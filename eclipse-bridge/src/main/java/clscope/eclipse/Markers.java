package clscope.eclipse;

import com.google.gson.JsonObject;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.eclipse.core.resources.IFile;
import org.eclipse.core.resources.IMarker;
import org.eclipse.core.resources.IResource;
import org.eclipse.core.resources.IWorkspace;
import org.eclipse.core.resources.ResourcesPlugin;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.ICoreRunnable;
import org.eclipse.core.runtime.jobs.Job;
import org.eclipse.jface.text.IRegion;
import org.eclipse.jface.text.Position;
import org.eclipse.jface.text.Region;
import org.eclipse.jface.text.source.Annotation;
import org.eclipse.jface.text.source.IAnnotationModel;
import org.eclipse.lsp4j.Diagnostic;
import org.eclipse.lsp4j.DiagnosticSeverity;

/** Shows diagnostics and findings as problems. */
public final class Markers {
  /** From the builder, for the files that are not open. */
  public static final String CHECKED = Plugin.ID + ".checked";

  /** From the server, which publishes a build's and the sanitizer's findings with its own. */
  private static final String LIVE = Plugin.ID + ".live";

  // Changing a marker waits for the workspace, which neither the UI nor the connection may do.
  private static final Queue<ICoreRunnable> CHANGES = new ConcurrentLinkedQueue<>();
  private static final Job UPDATE =
      Job.createSystem(
          "Update OpenCL problems",
          (ICoreRunnable)
              monitor -> {
                while (!CHANGES.isEmpty()) {
                  ResourcesPlugin.getWorkspace()
                      .run(CHANGES.remove(), null, IWorkspace.AVOID_UPDATE, null);
                }
              });

  /** Stands in for a marker where the file is outside the workspace. */
  private static final class Problem extends Annotation {
    Problem(int severity, String message) {
      super(
          "org.eclipse.ui.workbench.texteditor."
              + List.of("info", "warning", "error").get(severity),
          false,
          message);
    }
  }

  private Markers() {}

  /** Replaces a file's live problems. */
  static void showLive(Path path, List<Diagnostic> diagnostics) {
    later(monitor -> {
      Optional<Source> source = Plugin.documents().at(path);
      Optional<IFile> file = existing(path);
      if (file.isPresent()) {
        mark(file.get(), source, diagnostics);
      } else if (source.isPresent()) {
        annotate(source.get(), diagnostics);
      }
    });
  }

  /** Adds the builder's findings, but for those in open files, where live ones say the same. */
  public static void addChecked(List<JsonObject> findings) throws CoreException {
    for (JsonObject finding : findings) {
      Optional<IFile> file = existing(fileOf(finding));
      if (file.isPresent() && Plugin.documents().at(fileOf(finding)).isEmpty()) {
        int severity = List.of("hint", "warning", "error").indexOf(Json.text(finding, "severity"));
        String message = describe(Json.text(finding, "message"), Json.text(finding, "rule"));
        file.get()
            .createMarker(CHECKED, attributes(severity, message, finding.get("line").getAsInt()));
      }
    }
  }

  public static Path fileOf(JsonObject located) {
    return Path.of(Json.text(located, "file"));
  }

  private static void mark(IFile file, Optional<Source> source, List<Diagnostic> diagnostics)
      throws CoreException {
    file.deleteMarkers(
        source.isPresent() ? Plugin.ID + ".problem" : LIVE, true, IResource.DEPTH_ZERO);
    for (Diagnostic diagnostic : diagnostics) {
      int line = diagnostic.getRange().getStart().getLine() + 1;
      var attributes = attributes(severityOf(diagnostic), describe(diagnostic), line);
      if (source.isPresent()) {
        IRegion region = underlined(source.get(), diagnostic);
        attributes.put(IMarker.CHAR_START, region.getOffset());
        attributes.put(IMarker.CHAR_END, region.getOffset() + region.getLength());
      }
      file.createMarker(LIVE, attributes);
    }
  }

  private static void annotate(Source source, List<Diagnostic> diagnostics) {
    IAnnotationModel model = source.clearAnnotations(Problem.class);
    for (Diagnostic diagnostic : diagnostics) {
      IRegion region = underlined(source, diagnostic);
      model.addAnnotation(
          new Problem(severityOf(diagnostic), describe(diagnostic)),
          new Position(region.getOffset(), region.getLength()));
    }
  }

  /** An empty range would have no squiggle, so it takes the character before it. */
  private static IRegion underlined(Source source, Diagnostic diagnostic) {
    IRegion region = source.region(diagnostic.getRange());
    return region.getLength() == 0 && diagnostic.getRange().getStart().getCharacter() > 0
        ? new Region(Math.max(0, region.getOffset() - 1), 1)
        : region;
  }

  private static Map<String, Object> attributes(int severity, String message, int line) {
    return new HashMap<>(
        Map.of(IMarker.SEVERITY, severity, IMarker.MESSAGE, message, IMarker.LINE_NUMBER, line));
  }

  private static int severityOf(Diagnostic diagnostic) {
    if (diagnostic.getSeverity() == DiagnosticSeverity.Error) {
      return IMarker.SEVERITY_ERROR;
    }
    return diagnostic.getSeverity() == DiagnosticSeverity.Warning
        ? IMarker.SEVERITY_WARNING
        : IMarker.SEVERITY_INFO;
  }

  private static String describe(Diagnostic diagnostic) {
    Object rule = diagnostic.getCode() == null ? "compile" : diagnostic.getCode().get();
    return describe(diagnostic.getMessage().getLeft(), rule.toString());
  }

  private static String describe(String message, String rule) {
    // A marker refuses an attribute of 64 KiB.
    String text = message.substring(0, Math.min(message.length(), 10_000));
    return rule.equals("compile") ? text : text + " [" + rule + "]";
  }

  private static Optional<IFile> existing(Path path) {
    return Places.fileAt(path).filter(IFile::exists);
  }

  private static void later(ICoreRunnable change) {
    CHANGES.add(change);
    UPDATE.schedule();
  }
}

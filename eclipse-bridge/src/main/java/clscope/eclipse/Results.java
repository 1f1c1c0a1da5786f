package clscope.eclipse;

import clscope.eclipse.editor.Heat;
import clscope.eclipse.views.ReportView;
import com.google.gson.JsonObject;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.core.runtime.OperationCanceledException;

/** Sends a command, and shows its result in the Console, the report view and the rulers. */
public final class Results {
  /** For these the Console says it all, so the report view stays where it is. */
  private static final Set<String> BRIEF = Set.of("build", "run", "doctor");

  /** The last run, and the last profile, of each kernel. */
  private static final Map<List<String>, JsonObject> LAST = new HashMap<>();

  private static volatile JsonObject comparison;

  private Results() {}

  public static String title(String command, String subject) {
    return Character.toUpperCase(command.charAt(0)) + command.substring(1) + " " + subject;
  }

  public static void start(String command, String subject, JsonObject params) {
    String title = title(command, subject);
    Work.start(title, monitor -> perform(title, command, params, monitor));
  }

  /** Sets the last run or profile beside the same kernel's previous one. */
  public static void compare() {
    JsonObject pair = comparison;
    if (pair == null) {
      Console.show(
          new Failure(
              "compare",
              "the last kernel has no previous result",
              "Run or profile it, change it, and do so again."));
    } else {
      start("compare", kernelOf(Json.object(pair, "after")), pair);
    }
  }

  public static void perform(
      String title, String command, JsonObject params, IProgressMonitor monitor)
      throws Failure, CoreException {
    Console.print("\n== " + title + "\n");
    Map<Source, Integer> versions =
        Plugin.documents().all().stream().collect(Collectors.toMap(each -> each, Source::version));
    Map<String, String> texts = new HashMap<>();
    versions.keySet().forEach(each -> texts.put(each.path().toString(), each.document().get()));
    JsonObject result;
    try {
      result = Plugin.server().call(command, params, monitor);
    } catch (OperationCanceledException e) {
      Console.print("Stopped.\n");
      throw e;
    } catch (Failure failure) {
      ReportView.showFailure(title, failure);
      throw failure;
    }
    remember(result);
    Console.print(
        Json.text(Plugin.server().call("text", Json.of("result", result), monitor), "text"));
    if (command.equals("profile")) {
      // The lines of a file that was edited meanwhile are no longer where the profile has them.
      versions.entrySet().removeIf(each -> each.getKey().version() == each.getValue());
      Set<Path> moved = versions.keySet().stream().map(Source::path).collect(Collectors.toSet());
      Heat.set(
          Json.objects(result, "lines").stream()
              .filter(line -> !moved.contains(Markers.fileOf(line)))
              .toList());
    }
    JsonObject page =
        Plugin.server().call("report", Json.of("result", result, "sources", texts), monitor);
    ReportView.show(title, result, Json.text(page, "html"), !BRIEF.contains(command));
    for (JsonObject output : Json.objects(result, "outputs")) {
      if (output.has("savedTo")) {
        Places.refresh(Path.of(Json.text(output, "savedTo")));
      }
    }
  }

  private static synchronized void remember(JsonObject result) {
    if (result.has("time")) {
      String file = Json.text(Json.object(result, "definition"), "file");
      JsonObject before =
          LAST.put(List.of(Json.text(result, "method"), file, kernelOf(result)), result);
      comparison = before == null ? null : Json.of("before", before, "after", result);
    }
  }

  private static String kernelOf(JsonObject result) {
    return Json.text(Json.object(result, "launch"), "kernel");
  }
}

package clscope.eclipse.launch;

import clscope.eclipse.Failure;
import clscope.eclipse.Json;
import clscope.eclipse.Places;
import clscope.eclipse.Plugin;
import clscope.eclipse.Results;
import clscope.eclipse.Work;
import com.google.gson.JsonObject;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.eclipse.core.filesystem.EFS;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.core.runtime.OperationCanceledException;
import org.eclipse.debug.core.ILaunchConfiguration;

/** A run of an application under the tracer. Its log is kept until Eclipse ends. */
public record Trace(String title, JsonObject request, String log) {
  private static final Map<String, Trace> BY_LOG = new ConcurrentHashMap<>();
  private static volatile Trace latest;

  public static void deleteLogs() throws CoreException {
    EFS.getLocalFileSystem().fromLocalFile(logs()).delete(EFS.NONE, null);
  }

  static void start(ILaunchConfiguration configuration) {
    String title = Results.title("trace", configuration.getName().replaceFirst(" trace$", ""));
    Work.start(
        title,
        monitor -> {
          EFS.getLocalFileSystem().fromLocalFile(logs()).mkdir(EFS.NONE, null);
          String log = new File(logs(), UUID.randomUUID().toString()).getPath();
          Trace trace = new Trace(title, Application.request(configuration), log);
          BY_LOG.put(log, trace);
          latest = trace;
          try {
            Results.perform(title, "trace", Json.with(trace.request, "log", log), monitor);
          } catch (OperationCanceledException e) {
            // Stop is how an application that never exits is ended, and its trace is still wanted.
            Work.start(title, trace::readWhenEnded);
          }
        });
  }

  static void snapshot() {
    Work.start(
        "Take a snapshot",
        monitor -> {
          if (latest == null) {
            throw new Failure(
                "take a snapshot",
                "nothing has been traced",
                "Use Profile As > OpenCL Application.");
          }
          latest.read(monitor);
        });
  }

  /** Runs the application again, saves one launch as a run file, and opens that. */
  public static void capture(JsonObject result, String launch) {
    Work.start(
        "Capture " + launch,
        monitor -> {
          JsonObject params =
              Json.with(BY_LOG.get(Json.text(result, "log")).request, "capture", List.of(launch));
          JsonObject capture =
              Json.objects(Plugin.server().call("trace", params, monitor), "captures").get(0);
          if (Json.text(capture, "runFile").isEmpty()) {
            throw new Failure(
                "capture " + launch, Json.text(capture, "refused"), "Choose another launch.");
          }
          Path runFile = Path.of(Json.text(capture, "runFile"));
          Places.refresh(runFile);
          Plugin.onUi(() -> Places.open(runFile));
        });
  }

  /** A cancelled request returns here before the server has ended the application. */
  private void readWhenEnded(IProgressMonitor monitor) throws Failure, CoreException {
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(30);
    do {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(200));
    } while (System.nanoTime() < deadline
        && Plugin.server().call("trace", Json.of("log", log), monitor).get("live").getAsBoolean());
    read(monitor);
  }

  private void read(IProgressMonitor monitor) throws Failure, CoreException {
    Results.perform(title, "trace", Json.of("log", log), monitor);
  }

  private static File logs() {
    return Plugin.get().getStateLocation().append("traces").toFile();
  }
}

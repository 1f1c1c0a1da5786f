package clscope.eclipse;

import com.google.gson.JsonObject;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.lsp4j.jsonrpc.ResponseErrorException;

/** What went wrong, in the server's form: a step, a cause and a fix. */
public final class Failure extends Exception {
  private static final long serialVersionUID = 1;

  private final transient JsonObject data;

  public Failure(String step, String cause, String fix) {
    this(step, cause, fix, "");
  }

  public Failure(String step, String cause, String fix, String log) {
    this(Json.of("blame", "environment", "step", step, "cause", cause, "fix", fix, "log", log));
  }

  public Failure(JsonObject data) {
    super(Json.text(data, "cause"));
    this.data = data;
  }

  /** Finds the failure inside an exception, or else describes the exception as one. */
  public static Failure of(String step, Throwable thrown) {
    for (Throwable cause = thrown; cause != null; cause = cause.getCause()) {
      if (cause instanceof Failure failure) {
        return failure;
      }
      if (cause instanceof ResponseErrorException refusal
          && refusal.getResponseError().getData() instanceof JsonObject given) {
        return new Failure(given);
      }
    }
    Plugin.get().getLog().error("Could not " + step, thrown);
    String cause = thrown instanceof CoreException ? thrown.getMessage() : thrown.toString();
    return new Failure(step, cause, "The Error Log view has the details.");
  }

  public JsonObject data() {
    return data;
  }

  /** The cause and the fix, on one line. */
  public String summary() {
    return getMessage() + ". " + Json.text(data, "fix");
  }

  /** In full, with each finding's place in the form that the Console links. */
  public String text() {
    StringBuilder text = new StringBuilder();
    for (JsonObject finding : Json.objects(data, "findings")) {
      text.append(
          "%s:%s:%s: %s: %s\n"
              .formatted(
                  Json.text(finding, "file"),
                  Json.text(finding, "line"),
                  Json.text(finding, "column"),
                  Json.text(finding, "severity"),
                  Json.text(finding, "message")));
    }
    String log = text.isEmpty() ? Json.text(data, "log") : "";
    return text
        + "error: %s\n  step: %s\n  fix:  %s\n%s"
            .formatted(getMessage(), Json.text(data, "step"), Json.text(data, "fix"), log);
  }
}

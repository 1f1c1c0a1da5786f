package clscope.eclipse.editor;

import clscope.eclipse.Plugin;
import clscope.eclipse.Source;
import java.util.function.Consumer;
import org.eclipse.jface.text.IDocument;
import org.eclipse.swt.widgets.Display;

/** Calls back on the UI thread once a source has changed, or been checked, and typing pauses. */
final class Follower {
  private static final int PAUSE_MS = 120;

  private final Runnable update;
  private final Runnable watcher;
  private Source source;

  Follower(Consumer<Source> callback) {
    update =
        () -> {
          if (source != null) {
            callback.accept(source);
          }
        };
    // Setting a timer again postpones it.
    watcher = () -> Plugin.onUi(() -> Display.getCurrent().timerExec(PAUSE_MS, update));
  }

  /** Null follows nothing. */
  void follow(IDocument document) {
    if (source != null) {
      source.watchers().remove(watcher);
    }
    source = Plugin.documents().of(document).orElse(null);
    if (source != null) {
      source.watchers().add(watcher);
      Plugin.onUi(update);
    }
  }

  /** Runs the task on the UI thread, unless the text is no longer that of this version. */
  void ifCurrent(int version, Runnable task) {
    Plugin.onUi(() -> {
      if (source != null && source.version() == version) {
        task.run();
      }
    });
  }
}

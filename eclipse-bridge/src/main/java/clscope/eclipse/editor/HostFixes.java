package clscope.eclipse.editor;

import clscope.eclipse.Places;
import clscope.eclipse.Plugin;
import clscope.eclipse.Source;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.eclipse.core.resources.IMarker;
import org.eclipse.lsp4j.CodeAction;
import org.eclipse.lsp4j.CodeActionContext;
import org.eclipse.lsp4j.CodeActionParams;
import org.eclipse.ui.IMarkerResolution;
import org.eclipse.ui.IMarkerResolutionGenerator;
import org.eclipse.ui.IStartup;

/** The fixes for problems in C and C++. Those files have other editors, which ask the markers. */
public final class HostFixes implements IMarkerResolutionGenerator, IStartup {
  /** Eclipse asks on the UI thread. The server has the answer ready, unless it is frozen. */
  private static final int PATIENCE_SECONDS = 3;

  /** Loading this class starts the plug-in, which nothing in another editor would do. */
  @Override
  public void earlyStartup() {}

  @Override
  public IMarkerResolution[] getResolutions(IMarker marker) {
    Source source =
        Plugin.documents()
            .at(marker.getResource().getLocation().toFile().toPath())
            .filter(Source::isHost)
            .orElse(null);
    if (source == null) {
      return new IMarkerResolution[0];
    }
    int version = source.version();
    var line = Places.wholeLine(marker.getAttribute(IMarker.LINE_NUMBER, 1) - 1);
    var params = new CodeActionParams(source.id(), line, new CodeActionContext(List.of()));
    return Plugin.server()
        .ask(server -> server.documents().codeAction(params))
        .completeOnTimeout(List.of(), PATIENCE_SECONDS, TimeUnit.SECONDS)
        .exceptionally(failure -> List.of())
        .join()
        .stream()
        .map(found -> new Fix(source, version, found.getRight()))
        .toArray(IMarkerResolution[]::new);
  }

  private record Fix(Source source, int version, CodeAction action) implements IMarkerResolution {
    @Override
    public String getLabel() {
      return action.getTitle();
    }

    @Override
    public void run(IMarker marker) {
      Edits.apply(source, version, action.getEdit().getChanges());
    }
  }
}

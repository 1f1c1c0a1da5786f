package clscope.eclipse.editor;

import clscope.eclipse.Plugin;
import org.eclipse.jface.text.ITextViewer;
import org.eclipse.jface.text.reconciler.IReconciler;
import org.eclipse.jface.text.reconciler.IReconcilingStrategy;
import org.eclipse.jface.text.source.ISourceViewerExtension5;
import org.eclipse.swt.SWT;
import org.eclipse.swt.custom.StyledText;
import org.eclipse.ui.PlatformUI;
import org.eclipse.ui.contexts.IContextActivation;
import org.eclipse.ui.contexts.IContextService;

/**
 * Turns the plug-in's keys on while an OpenCL editor has the focus, and brings its lenses when a
 * server that was missing starts. A reconciler is the Generic Editor's hook for such things.
 */
public final class EditorSetup implements IReconciler {
  private final IContextService contexts =
      PlatformUI.getWorkbench().getService(IContextService.class);
  private IContextActivation keys;
  private Follower follower;

  @Override
  public void install(ITextViewer viewer) {
    StyledText text = viewer.getTextWidget();
    text.addListener(SWT.FocusIn, event -> enableKeys(true));
    text.addListener(SWT.FocusOut, event -> enableKeys(false));
    follower = new Follower(source -> ((ISourceViewerExtension5) viewer).updateCodeMinings());
    Plugin.onUi(() -> follower.follow(text.isDisposed() ? null : viewer.getDocument()));
  }

  @Override
  public void uninstall() {
    enableKeys(false);
    follower.follow(null);
  }

  @Override
  public IReconcilingStrategy getReconcilingStrategy(String contentType) {
    return null;
  }

  private void enableKeys(boolean enable) {
    if (keys != null) {
      contexts.deactivateContext(keys);
    }
    keys = enable ? contexts.activateContext(Plugin.ID + ".editing") : null;
  }
}

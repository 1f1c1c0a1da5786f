package clscope.eclipse.editor;

import clscope.eclipse.Plugin;
import org.eclipse.jface.text.DefaultInformationControl;
import org.eclipse.jface.text.IInformationControlCreator;
import org.eclipse.jface.text.IRegion;
import org.eclipse.jface.text.ITextHover;
import org.eclipse.jface.text.ITextHoverExtension;
import org.eclipse.jface.text.ITextViewer;
import org.eclipse.lsp4j.HoverParams;

/** What the server knows of the name under the mouse. */
public final class Hovers implements ITextHover, ITextHoverExtension {
  /** The usual control reads its text as HTML, and would drop whatever follows a "<". */
  static final IInformationControlCreator PLAIN_TEXT =
      shell ->
          new DefaultInformationControl(
              shell, (DefaultInformationControl.IInformationPresenter) null);

  @Override
  @SuppressWarnings("deprecation") // The interface still requires it.
  public String getHoverInfo(ITextViewer viewer, IRegion region) {
    return Plugin.documents()
        .of(viewer.getDocument())
        .map(source -> new HoverParams(source.id(), source.position(region.getOffset())))
        .flatMap(params -> Answers.to(server -> server.documents().hover(params)))
        .map(hover -> Answers.text(hover.getContents()))
        .orElse(null);
  }

  @Override
  public IRegion getHoverRegion(ITextViewer viewer, int offset) {
    return Definitions.wordAt(viewer.getDocument(), offset);
  }

  @Override
  public IInformationControlCreator getHoverControlCreator() {
    return PLAIN_TEXT;
  }
}

package clscope.eclipse.editor;

import clscope.eclipse.Plugin;
import clscope.eclipse.Source;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import org.eclipse.jface.text.DocumentEvent;
import org.eclipse.jface.text.IDocument;
import org.eclipse.jface.text.IDocumentListener;
import org.eclipse.jface.text.ITextViewer;
import org.eclipse.jface.text.ITextViewerExtension2;
import org.eclipse.jface.text.ITypedRegion;
import org.eclipse.jface.text.TextPresentation;
import org.eclipse.jface.text.presentation.PresentationReconciler;
import org.eclipse.jface.text.rules.DefaultDamagerRepairer;
import org.eclipse.jface.text.rules.RuleBasedScanner;
import org.eclipse.lsp4j.SemanticTokensParams;

/** Paints from a style for each character. Edits move the styles until new ones arrive. */
public final class Highlighter extends PresentationReconciler implements IDocumentListener {
  private final Follower follower = new Follower(this::update);
  private ITextViewer viewer;
  private IDocument document;
  private byte[] styles = {};
  private boolean hasSemantics;

  public Highlighter() {
    DefaultDamagerRepairer painter =
        new DefaultDamagerRepairer(new RuleBasedScanner()) {
          @Override
          public void setDocument(IDocument shown) {
            super.setDocument(shown);
            follow(shown);
          }

          @Override
          public void createPresentation(TextPresentation presentation, ITypedRegion region) {
            paint(presentation, region.getOffset(), region.getOffset() + region.getLength());
          }
        };
    setDamager(painter, IDocument.DEFAULT_CONTENT_TYPE);
    setRepairer(painter, IDocument.DEFAULT_CONTENT_TYPE);
  }

  @Override
  public void install(ITextViewer owner) {
    viewer = owner;
    super.install(owner);
  }

  @Override
  public void uninstall() {
    follow(null);
    super.uninstall();
  }

  @Override
  public void documentAboutToBeChanged(DocumentEvent event) {
    int start = event.getOffset();
    int oldEnd = start + event.getLength();
    int newEnd = start + (event.getText() == null ? 0 : event.getText().length());
    byte[] moved = Arrays.copyOf(styles, styles.length - oldEnd + newEnd);
    Arrays.fill(moved, start, newEnd, start > 0 ? styles[start - 1] : 0);
    System.arraycopy(styles, oldEnd, moved, newEnd, styles.length - oldEnd);
    styles = moved;
  }

  @Override
  public void documentChanged(DocumentEvent event) {}

  private void follow(IDocument shown) {
    if (shown == document) {
      return;
    }
    if (document != null) {
      document.removeDocumentListener(this);
    }
    document = shown;
    hasSemantics = false;
    if (document != null) {
      styles = new byte[document.getLength()];
      document.addDocumentListener(this);
    }
    follower.follow(document);
  }

  private void update(Source source) {
    int version = source.version();
    String text = document.get();
    if (!hasSemantics) {
      CompletableFuture.supplyAsync(() -> Styles.lexical(text))
          .thenAccept(found -> follower.ifCurrent(version, () -> show(found, false)));
    }
    Plugin.server()
        .ask(server ->
            server
                .documents()
                .semanticTokensFull(new SemanticTokensParams(source.id()))
                .thenApplyAsync(tokens ->
                    Styles.semantic(
                        text,
                        server.capabilities().getSemanticTokensProvider().getLegend(),
                        tokens.getData())))
        .thenAccept(found -> follower.ifCurrent(version, () -> show(found, true)));
  }

  /** Repaints only what differs, which in a long file is little. */
  private void show(byte[] found, boolean semantic) {
    int start = Arrays.mismatch(styles, found);
    if (hasSemantics && !semantic) {
      return;
    }
    hasSemantics = semantic;
    if (start >= 0) {
      int end = found.length;
      while (styles[end - 1] == found[end - 1]) {
        end--;
      }
      styles = found;
      ((ITextViewerExtension2) viewer).invalidateTextPresentation(start, end - start);
    }
  }

  private void paint(TextPresentation presentation, int from, int to) {
    boolean dark = viewer.getTextWidget().getBackground().getRGB().getHSB()[2] < 0.5;
    int start = from;
    for (int end = from + 1; end <= Math.min(to, styles.length); end++) {
      if (end == to || end == styles.length || styles[end] != styles[start]) {
        presentation.addStyleRange(Styles.range(start, end, styles[start], dark));
        start = end;
      }
    }
  }
}

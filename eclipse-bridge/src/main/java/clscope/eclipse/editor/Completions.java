package clscope.eclipse.editor;

import clscope.eclipse.Plugin;
import clscope.eclipse.Source;
import java.util.List;
import java.util.Locale;
import org.eclipse.jface.text.BadLocationException;
import org.eclipse.jface.text.DocumentEvent;
import org.eclipse.jface.text.IDocument;
import org.eclipse.jface.text.IInformationControlCreator;
import org.eclipse.jface.text.ITextViewer;
import org.eclipse.jface.text.contentassist.ICompletionProposal;
import org.eclipse.jface.text.contentassist.ICompletionProposalExtension2;
import org.eclipse.jface.text.contentassist.ICompletionProposalExtension3;
import org.eclipse.jface.text.contentassist.IContentAssistProcessor;
import org.eclipse.jface.text.contentassist.IContextInformation;
import org.eclipse.jface.text.contentassist.IContextInformationValidator;
import org.eclipse.lsp4j.CompletionItem;
import org.eclipse.lsp4j.CompletionParams;
import org.eclipse.swt.graphics.Point;

/** The server's completions. The Generic Editor asks for them off the UI thread. */
public final class Completions implements IContentAssistProcessor {
  @Override
  public ICompletionProposal[] computeCompletionProposals(ITextViewer viewer, int offset) {
    Source source = Plugin.documents().of(viewer.getDocument()).orElse(null);
    if (source == null) {
      return new ICompletionProposal[0];
    }
    var params = new CompletionParams(source.id(), source.position(offset));
    return Answers.to(server -> server.documents().completion(params))
        .map(found -> found.isLeft() ? found.getLeft() : found.getRight().getItems())
        .orElse(List.of())
        .stream()
        .map(item -> Proposal.of(source, item, offset))
        .toArray(ICompletionProposal[]::new);
  }

  @Override
  public char[] getCompletionProposalAutoActivationCharacters() {
    return new char[] {'.'};
  }

  @Override
  public IContextInformation[] computeContextInformation(ITextViewer viewer, int offset) {
    return new IContextInformation[0];
  }

  @Override
  public char[] getContextInformationAutoActivationCharacters() {
    return new char[0];
  }

  @Override
  public IContextInformationValidator getContextInformationValidator() {
    return null;
  }

  @Override
  public String getErrorMessage() {
    return null;
  }

  /** Replaces from {@code start} to the cursor, which moves on while the list is open. */
  private record Proposal(CompletionItem item, String text, int start, int asked)
      implements Choice, ICompletionProposalExtension2, ICompletionProposalExtension3 {
    static Proposal of(Source source, CompletionItem item, int offset) {
      if (item.getTextEdit() == null) {
        int start = Definitions.wordAt(source.document(), offset).getOffset();
        return new Proposal(item, item.getLabel(), start, offset);
      }
      var edit = item.getTextEdit().getLeft();
      return new Proposal(
          item, edit.getNewText(), source.region(edit.getRange()).getOffset(), offset);
    }

    @Override
    public String getDisplayString() {
      return item.getLabel() + (item.getDetail() == null ? "" : "  " + item.getDetail());
    }

    @Override
    public String getAdditionalProposalInfo() {
      String documentation = Answers.text(item.getDocumentation());
      return documentation.isEmpty() ? null : documentation;
    }

    @Override
    public IInformationControlCreator getInformationControlCreator() {
      return Hovers.PLAIN_TEXT;
    }

    @Override
    public boolean validate(IDocument document, int offset, DocumentEvent event) {
      try {
        return offset == asked
            || offset > asked
                && lower(item.getLabel()).contains(lower(document.get(start, offset - start)));
      } catch (BadLocationException e) {
        return false;
      }
    }

    @Override
    public void apply(ITextViewer viewer, char trigger, int stateMask, int offset) {
      replace(viewer.getDocument(), offset);
    }

    @Override
    public void apply(IDocument document) {
      replace(document, asked);
    }

    @Override
    public Point getSelection(IDocument document) {
      return new Point(start + text.length(), 0);
    }

    @Override
    public CharSequence getPrefixCompletionText(IDocument document, int offset) {
      return text;
    }

    @Override
    public int getPrefixCompletionStart(IDocument document, int offset) {
      return start;
    }

    @Override
    public void selected(ITextViewer viewer, boolean smartToggle) {}

    @Override
    public void unselected(ITextViewer viewer) {}

    private void replace(IDocument document, int end) {
      try {
        document.replace(start, end - start, text);
      } catch (BadLocationException e) {
        throw new IllegalStateException(e);
      }
    }

    private static String lower(String name) {
      return name.toLowerCase(Locale.ROOT);
    }
  }
}

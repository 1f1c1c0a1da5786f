package clscope.eclipse.editor;

import clscope.eclipse.Places;
import clscope.eclipse.Plugin;
import clscope.eclipse.Source;
import clscope.eclipse.Work;
import java.util.List;
import org.eclipse.core.resources.IResource;
import org.eclipse.jface.text.IDocument;
import org.eclipse.jface.text.contentassist.ICompletionProposal;
import org.eclipse.jface.text.quickassist.IQuickAssistInvocationContext;
import org.eclipse.jface.text.quickassist.IQuickAssistProcessor;
import org.eclipse.jface.text.source.Annotation;
import org.eclipse.jface.text.source.ISourceViewer;
import org.eclipse.jface.text.source.SourceViewer;
import org.eclipse.lsp4j.CodeAction;
import org.eclipse.lsp4j.CodeActionContext;
import org.eclipse.lsp4j.CodeActionParams;
import org.eclipse.lsp4j.Command;
import org.eclipse.lsp4j.Diagnostic;
import org.eclipse.lsp4j.ExecuteCommandParams;

/**
 * The fixes for the cursor's line. Eclipse asks on the UI thread, so the first answer is a
 * placeholder, and the list is opened again when the server has replied.
 */
public final class QuickFixes implements IQuickAssistProcessor {
  private ICompletionProposal[] arrived;

  @Override
  public ICompletionProposal[] computeQuickAssistProposals(IQuickAssistInvocationContext context) {
    ISourceViewer viewer = context.getSourceViewer();
    Source source = Plugin.documents().of(viewer.getDocument()).orElse(null);
    if (arrived != null || source == null) {
      return arrived;
    }
    int line = source.position(context.getOffset()).getLine();
    int version = source.version();
    List<Diagnostic> here =
        source.diagnostics().stream()
            .filter(each -> each.getRange().getStart().getLine() <= line)
            .filter(each -> each.getRange().getEnd().getLine() >= line)
            .toList();
    var range = Places.wholeLine(line);
    var params = new CodeActionParams(source.id(), range, new CodeActionContext(here));
    Work.start(
        "Find quick fixes",
        monitor -> {
          ICompletionProposal[] fixes =
              Plugin.server()
                  .await(server -> server.documents().codeAction(params), monitor)
                  .stream()
                  .map(found -> fix(source, version, found.getRight()))
                  .toArray(ICompletionProposal[]::new);
          Plugin.onUi(() -> reopen(viewer, source.version() == version, fixes));
        });
    return new ICompletionProposal[] {new Fix("Looking for fixes…", () -> {})};
  }

  private void reopen(ISourceViewer viewer, boolean current, ICompletionProposal[] fixes) {
    if (current && viewer.getTextWidget() != null && viewer instanceof SourceViewer editor) {
      arrived = fixes;
      // Reinstalling is the only way that the API offers to close the open list.
      editor.getQuickAssistAssistant().uninstall();
      editor.getQuickAssistAssistant().install(editor);
      editor.doOperation(ISourceViewer.QUICK_ASSIST);
      arrived = null;
    }
  }

  private static Fix fix(Source source, int version, CodeAction action) {
    return new Fix(
        action.getTitle(),
        () -> {
          if (action.getEdit() != null) {
            Edits.apply(source, version, action.getEdit().getChanges());
          }
          if (action.getCommand() != null) {
            execute(source, action.getCommand());
          }
        });
  }

  private static void execute(Source source, Command command) {
    var params = new ExecuteCommandParams(command.getCommand(), command.getArguments());
    Work.start(
        command.getTitle(),
        monitor -> {
          Plugin.server().await(server -> server.workspace().executeCommand(params), monitor);
          var file = Places.fileAt(source.path());
          if (file.isPresent()) {
            // The server may have written clscope.json in any folder above the source.
            for (IResource folder = file.get().getParent();
                folder.getType() != IResource.ROOT;
                folder = folder.getParent()) {
              folder.refreshLocal(IResource.DEPTH_ONE, null);
            }
          }
        });
  }

  @Override
  public boolean canFix(Annotation annotation) {
    return false;
  }

  @Override
  public boolean canAssist(IQuickAssistInvocationContext context) {
    return true;
  }

  @Override
  public String getErrorMessage() {
    return null;
  }

  private record Fix(String title, Runnable effect) implements Choice {
    @Override
    public String getDisplayString() {
      return title;
    }

    @Override
    public void apply(IDocument document) {
      effect.run();
    }
  }
}

package clscope.eclipse.editor;

import clscope.eclipse.Plugin;
import clscope.eclipse.Source;
import clscope.eclipse.launch.Kernel;
import clscope.eclipse.launch.Kernels;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.jface.text.BadLocationException;
import org.eclipse.jface.text.ITextViewer;
import org.eclipse.jface.text.codemining.AbstractCodeMiningProvider;
import org.eclipse.jface.text.codemining.ICodeMining;
import org.eclipse.jface.text.codemining.LineHeaderCodeMining;
import org.eclipse.lsp4j.CodeLens;
import org.eclipse.lsp4j.CodeLensParams;
import org.eclipse.lsp4j.Command;

/** Run, Profile and the rest, above each kernel. */
public final class Lenses extends AbstractCodeMiningProvider {
  @Override
  public CompletableFuture<List<? extends ICodeMining>> provideCodeMinings(
      ITextViewer viewer, IProgressMonitor monitor) {
    Source source = Plugin.documents().of(viewer.getDocument()).orElse(null);
    if (source == null) {
      return CompletableFuture.completedFuture(List.of());
    }
    return Plugin.server()
        .ask(server -> server.documents().codeLens(new CodeLensParams(source.id())))
        .handleAsync((lenses, error) -> lenses == null ? List.of() : minings(source, lenses));
  }

  private List<ICodeMining> minings(Source source, List<? extends CodeLens> lenses) {
    List<ICodeMining> minings = new ArrayList<>();
    for (CodeLens lens : lenses) {
      int line = lens.getRange().getStart().getLine();
      Command command = lens.getCommand();
      try {
        var mining =
            new LineHeaderCodeMining(line, source.document(), this, click -> execute(command)) {};
        mining.setLabel(command.getTitle());
        minings.add(mining);
      } catch (BadLocationException editedMeanwhile) {
        break;
      }
    }
    return minings;
  }

  private static void execute(Command command) {
    Kernels.launch(command.getCommand().replace("clscope.", ""), Kernel.of(command));
  }
}

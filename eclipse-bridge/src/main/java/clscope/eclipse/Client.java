package clscope.eclipse;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.lsp4j.ClientCapabilities;
import org.eclipse.lsp4j.ClientInfo;
import org.eclipse.lsp4j.CodeActionCapabilities;
import org.eclipse.lsp4j.CodeActionKind;
import org.eclipse.lsp4j.CodeActionKindCapabilities;
import org.eclipse.lsp4j.CodeActionLiteralSupportCapabilities;
import org.eclipse.lsp4j.DocumentSymbolCapabilities;
import org.eclipse.lsp4j.HoverCapabilities;
import org.eclipse.lsp4j.InitializeParams;
import org.eclipse.lsp4j.MarkupKind;
import org.eclipse.lsp4j.MessageActionItem;
import org.eclipse.lsp4j.MessageParams;
import org.eclipse.lsp4j.ProgressParams;
import org.eclipse.lsp4j.PublishDiagnosticsParams;
import org.eclipse.lsp4j.SemanticTokensCapabilities;
import org.eclipse.lsp4j.SemanticTokensClientCapabilitiesRequests;
import org.eclipse.lsp4j.ShowMessageRequestParams;
import org.eclipse.lsp4j.TextDocumentClientCapabilities;
import org.eclipse.lsp4j.TokenFormat;
import org.eclipse.lsp4j.WorkDoneProgressBegin;
import org.eclipse.lsp4j.WorkDoneProgressReport;
import org.eclipse.lsp4j.WorkspaceClientCapabilities;
import org.eclipse.lsp4j.jsonrpc.JsonRpcException;
import org.eclipse.lsp4j.services.LanguageClient;

/** Receives what the server sends unasked. */
final class Client implements LanguageClient {
  private final Map<String, IProgressMonitor> monitors;

  Client(Map<String, IProgressMonitor> monitors) {
    this.monitors = monitors;
  }

  static InitializeParams introduction() {
    var text = new TextDocumentClientCapabilities();
    text.setHover(new HoverCapabilities(List.of(MarkupKind.PLAINTEXT), false));
    text.setDocumentSymbol(new DocumentSymbolCapabilities(null, false, true));
    var kinds = new CodeActionKindCapabilities(List.of(CodeActionKind.QuickFix));
    text.setCodeAction(
        new CodeActionCapabilities(new CodeActionLiteralSupportCapabilities(kinds), false));
    text.setSemanticTokens(
        new SemanticTokensCapabilities(
            new SemanticTokensClientCapabilitiesRequests(true),
            List.of(),
            List.of(),
            List.of(TokenFormat.Relative)));
    text.getSemanticTokens().setAugmentsSyntaxTokens(false);
    var workspace = new WorkspaceClientCapabilities();
    workspace.setWorkspaceFolders(true);

    var params = new InitializeParams();
    params.setProcessId((int) ProcessHandle.current().pid());
    params.setClientInfo(new ClientInfo("Eclipse"));
    params.setCapabilities(new ClientCapabilities(workspace, text, null));
    params.setInitializationOptions(Json.of("clientCommands", true));
    return params;
  }

  static boolean isBrokenPipe(Throwable error) {
    return error instanceof JsonRpcException && error.getCause() instanceof IOException;
  }

  @Override
  public void publishDiagnostics(PublishDiagnosticsParams params) {
    Path path = Places.pathOf(params.getUri());
    Plugin.documents()
        .at(path)
        .ifPresentOrElse(
            source -> source.publish(params.getVersion(), params.getDiagnostics()),
            () -> Markers.showLive(path, params.getDiagnostics()));
  }

  @Override
  public void notifyProgress(ProgressParams params) {
    IProgressMonitor monitor = monitors.get(String.valueOf(params.getToken().get()));
    Object progress = params.getValue().get();
    if (monitor != null && progress instanceof WorkDoneProgressBegin begin) {
      monitor.subTask(begin.getMessage());
    } else if (monitor != null && progress instanceof WorkDoneProgressReport report) {
      monitor.subTask(report.getMessage());
    }
  }

  @Override
  public void showMessage(MessageParams message) {
    Console.print(message.getMessage() + "\n");
  }

  @Override
  public CompletableFuture<MessageActionItem> showMessageRequest(ShowMessageRequestParams message) {
    showMessage(message);
    return CompletableFuture.completedFuture(null);
  }

  @Override
  public void logMessage(MessageParams message) {
    Plugin.get().getLog().info(message.getMessage());
  }

  @Override
  public void telemetryEvent(Object event) {
    // The server sends none.
  }
}

package clscope.eclipse;

import com.google.gson.JsonObject;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.eclipse.core.resources.IProject;
import org.eclipse.core.resources.ResourcesPlugin;
import org.eclipse.lsp4j.DidChangeTextDocumentParams;
import org.eclipse.lsp4j.DidChangeWorkspaceFoldersParams;
import org.eclipse.lsp4j.DidCloseTextDocumentParams;
import org.eclipse.lsp4j.DidOpenTextDocumentParams;
import org.eclipse.lsp4j.InitializeParams;
import org.eclipse.lsp4j.InitializeResult;
import org.eclipse.lsp4j.InitializedParams;
import org.eclipse.lsp4j.ServerCapabilities;
import org.eclipse.lsp4j.TextDocumentContentChangeEvent;
import org.eclipse.lsp4j.TextDocumentIdentifier;
import org.eclipse.lsp4j.TextDocumentItem;
import org.eclipse.lsp4j.VersionedTextDocumentIdentifier;
import org.eclipse.lsp4j.WorkspaceFolder;
import org.eclipse.lsp4j.WorkspaceFoldersChangeEvent;
import org.eclipse.lsp4j.jsonrpc.Launcher;
import org.eclipse.lsp4j.jsonrpc.json.JsonRpcMethod;
import org.eclipse.lsp4j.launch.LSPLauncher;
import org.eclipse.lsp4j.services.LanguageServer;
import org.eclipse.lsp4j.services.TextDocumentService;
import org.eclipse.lsp4j.services.WorkspaceService;

/** One server process, and what it has been told. Only {@link Server}'s thread writes to it. */
public final class Connection {
  private static final String COMMANDS =
      "analyze build compare devices doctor plan profile report run sanitize targets text timeline"
          + " trace tune";
  private static final String CHECK_PATH =
      "Give the path of the clscope program in Window > Preferences > OpenCL (clscope).";

  private final String program;
  private final File log = Plugin.get().getStateLocation().append("server.log").toFile();
  private final Process process;
  private final Launcher<LanguageServer> launcher;
  private final Map<String, Integer> versions = new HashMap<>();
  private List<WorkspaceFolder> folders = projects();
  private ServerCapabilities capabilities;

  /** LSP4J drops the result of a method that it has not been told of. */
  private static final class Builder extends LSPLauncher.Builder<LanguageServer> {
    @Override
    protected Map<String, JsonRpcMethod> getSupportedMethods() {
      Map<String, JsonRpcMethod> methods = new HashMap<>(super.getSupportedMethods());
      for (String command : COMMANDS.split(" ")) {
        String name = "opencl/" + command;
        methods.put(name, JsonRpcMethod.request(name, JsonObject.class, JsonObject.class));
      }
      return methods;
    }
  }

  Connection(String program, Client client) throws Failure {
    this.program = program;
    try {
      // It prints the paths below its working folder as relative ones, which could not be links.
      Path empty = Files.createDirectories(log.toPath().resolveSibling("empty"));
      process =
          new ProcessBuilder(program, "serve").directory(empty.toFile()).redirectError(log).start();
    } catch (IOException e) {
      String reason = (e.getCause() != null ? e.getCause() : e).getMessage();
      throw new Failure("start the server", "cannot run " + program + ": " + reason, CHECK_PATH);
    }
    ExecutorService reader = Executors.newSingleThreadExecutor();
    launcher =
        new Builder()
            .setLocalService(client)
            .setRemoteInterface(LanguageServer.class)
            .setInput(process.getInputStream())
            .setOutput(process.getOutputStream())
            .setExecutorService(reader)
            .create();
    launcher.startListening();
    reader.shutdown();
  }

  public TextDocumentService documents() {
    return launcher.getRemoteProxy().getTextDocumentService();
  }

  public WorkspaceService workspace() {
    return launcher.getRemoteProxy().getWorkspaceService();
  }

  public ServerCapabilities capabilities() {
    return capabilities;
  }

  CompletableFuture<Object> request(String method, Object params) {
    return launcher.getRemoteEndpoint().request(method, params);
  }

  void initialize() throws Failure {
    InitializeParams params = Client.introduction();
    params.setWorkspaceFolders(folders);
    CompletableFuture<InitializeResult> reply = launcher.getRemoteProxy().initialize(params);
    process.onExit().thenRun(() -> reply.completeExceptionally(new IOException("it ended")));
    try {
      capabilities = reply.get(1, TimeUnit.MINUTES).getCapabilities();
    } catch (ExecutionException | InterruptedException | TimeoutException e) {
      process.destroyForcibly();
      throw new Failure(
          "start the server", program + " did not answer as clscope does", CHECK_PATH, logTail());
    }
    launcher.getRemoteProxy().initialized(new InitializedParams());
  }

  /** Sends whatever has changed among the projects and the open documents. */
  void synchronize() {
    List<WorkspaceFolder> before = folders;
    folders = projects();
    if (!folders.equals(before)) {
      var change =
          new WorkspaceFoldersChangeEvent(without(folders, before), without(before, folders));
      workspace().didChangeWorkspaceFolders(new DidChangeWorkspaceFoldersParams(change));
    }

    List<String> closed = new ArrayList<>(versions.keySet());
    for (Source source : Plugin.documents().all()) {
      String uri = source.uri();
      int version = source.version();
      closed.remove(uri);
      Integer told = versions.put(uri, version);
      if (told == null) {
        var item = new TextDocumentItem(uri, source.language(), version, source.document().get());
        documents().didOpen(new DidOpenTextDocumentParams(item));
      } else if (told != version) {
        documents()
            .didChange(
                new DidChangeTextDocumentParams(
                    new VersionedTextDocumentIdentifier(uri, version),
                    List.of(new TextDocumentContentChangeEvent(source.document().get()))));
      }
    }
    for (String uri : closed) {
      versions.remove(uri);
      documents().didClose(new DidCloseTextDocumentParams(new TextDocumentIdentifier(uri)));
    }
  }

  /** Completes when the process has ended, for whatever reason. */
  CompletableFuture<Failure> death() {
    return process
        .onExit()
        .thenApply(ended ->
            new Failure(
                "talk to the server",
                "the server ended with status " + ended.exitValue(),
                "Try again, which starts a new one. If that ends too, run `clscope doctor`.",
                logTail()));
  }

  /** Does not wait. At the end of its input the server stops its work and its children. */
  void end() {
    CompletableFuture.delayedExecutor(5, TimeUnit.SECONDS)
        .execute(process.toHandle()::destroyForcibly);
    CompletableFuture.runAsync(() -> {
      try {
        process.getOutputStream().close();
      } catch (IOException endedAlready) {
        return;
      }
    });
  }

  private String logTail() {
    try {
      String text = new String(Files.readAllBytes(log.toPath()), StandardCharsets.UTF_8);
      return text.substring(Math.max(0, text.length() - 2000));
    } catch (IOException e) {
      return e.toString();
    }
  }

  private static List<WorkspaceFolder> projects() {
    List<WorkspaceFolder> projects = new ArrayList<>();
    for (IProject project : ResourcesPlugin.getWorkspace().getRoot().getProjects()) {
      if (project.isOpen() && project.getLocation() != null) {
        String uri = project.getLocation().toFile().toPath().toUri().toString();
        projects.add(new WorkspaceFolder(uri, project.getName()));
      }
    }
    return projects;
  }

  private static <T> List<T> without(List<T> all, List<T> unwanted) {
    return all.stream().filter(each -> !unwanted.contains(each)).toList();
  }
}

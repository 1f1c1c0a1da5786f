package clscope.eclipse.launch;

import clscope.eclipse.Documents;
import clscope.eclipse.Failure;
import clscope.eclipse.Json;
import clscope.eclipse.Plugin;
import com.google.gson.JsonObject;
import java.nio.file.Path;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.lsp4j.CodeLensParams;
import org.eclipse.lsp4j.Command;
import org.eclipse.lsp4j.TextDocumentIdentifier;

/**
 * What a command is aimed at.
 *
 * @param source a source file or a run file
 * @param name empty where the file decides
 */
public record Kernel(Path source, String name) {
  /** From a lens, which names the kernel's run file if it has one. */
  public static Kernel of(Command command) {
    JsonObject argument = (JsonObject) command.getArguments().get(0);
    return new Kernel(Path.of(Json.text(argument, "source")), Json.text(argument, "kernel"));
  }

  /** The kernels of a source file, by line. A run file has none. Not for the UI thread. */
  static NavigableMap<Integer, Kernel> in(Path file, IProgressMonitor monitor) throws Failure {
    NavigableMap<Integer, Kernel> kernels = new TreeMap<>();
    if (Documents.isSource(String.valueOf(file.getFileName()))) {
      var params = new CodeLensParams(new TextDocumentIdentifier(file.toUri().toString()));
      for (var lens :
          Plugin.server().await(server -> server.documents().codeLens(params), monitor)) {
        kernels.put(lens.getRange().getStart().getLine(), of(lens.getCommand()));
      }
    }
    return kernels;
  }

  String label() {
    return name.isEmpty() ? source.getFileName().toString().replace(".clrun.json", "") : name;
  }
}

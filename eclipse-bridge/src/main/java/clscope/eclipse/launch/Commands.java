package clscope.eclipse.launch;

import clscope.eclipse.Console;
import clscope.eclipse.Failure;
import clscope.eclipse.Json;
import clscope.eclipse.Places;
import clscope.eclipse.Plugin;
import clscope.eclipse.Results;
import clscope.eclipse.Work;
import clscope.eclipse.editor.Heat;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.eclipse.core.commands.AbstractHandler;
import org.eclipse.core.commands.ExecutionEvent;
import org.eclipse.core.runtime.Adapters;
import org.eclipse.debug.ui.ILaunchShortcut;
import org.eclipse.jface.text.ITextSelection;
import org.eclipse.jface.viewers.ISelection;
import org.eclipse.jface.viewers.IStructuredSelection;
import org.eclipse.ui.IEditorPart;
import org.eclipse.ui.handlers.HandlerUtil;
import org.eclipse.ui.texteditor.ITextEditor;

/** The menus' commands, and Run As and Profile As > OpenCL Kernel. */
public final class Commands extends AbstractHandler implements ILaunchShortcut {
  @Override
  public Object execute(ExecutionEvent event) {
    String command = event.getCommand().getId().substring(Plugin.ID.length() + 1);
    switch (command) {
      case "stop" -> Work.stopAll();
      case "snapshot" -> Trace.snapshot();
      case "compare" -> Results.compare();
      case "clearHeat" -> Heat.set(List.of());
      default -> {
        IStructuredSelection selection = HandlerUtil.getCurrentStructuredSelection(event);
        if (Places.behind(selection.getFirstElement()).isPresent()) {
          launch(selection, command);
        } else {
          launch(HandlerUtil.getActiveEditor(event), command);
        }
      }
    }
    return null;
  }

  @Override
  public void launch(ISelection selection, String command) {
    perform(command, Places.behind(((IStructuredSelection) selection).getFirstElement()), -1);
  }

  @Override
  public void launch(IEditorPart editor, String command) {
    ITextEditor text = Adapters.adapt(editor, ITextEditor.class);
    int line =
        text != null && text.getSelectionProvider().getSelection() instanceof ITextSelection cursor
            ? cursor.getStartLine()
            : -1;
    perform(command, Places.behind(editor == null ? null : editor.getEditorInput()), line);
  }

  private static void perform(String command, Optional<Path> selected, int line) {
    if (selected.isEmpty()) {
      Console.show(
          new Failure("choose a kernel", "no file is selected", "Open a .cl file or a run file."));
      return;
    }
    Path file = selected.get();
    switch (command) {
      case "build" -> Kernels.build(file);
      case "analyze" ->
          Results.start(
              "analyze",
              file.getFileName().toString(),
              Json.of("source", file.toString(), "assembly", true));
      case "editLaunch" -> Kernels.choose(file, line, Kernels::edit);
      default -> Kernels.choose(file, line, kernel -> Kernels.launch(command, kernel));
    }
  }
}

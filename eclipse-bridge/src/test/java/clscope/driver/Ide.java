package clscope.driver;

import static clscope.driver.Screen.act;
import static clscope.driver.Screen.sees;
import static clscope.driver.Screen.ui;
import static clscope.driver.Screen.until;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.eclipse.core.resources.IMarker;
import org.eclipse.core.resources.IProject;
import org.eclipse.core.resources.IResource;
import org.eclipse.core.resources.ResourcesPlugin;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.jobs.Job;
import org.eclipse.jface.text.IDocument;
import org.eclipse.jface.text.ITextSelection;
import org.eclipse.jface.viewers.StructuredSelection;
import org.eclipse.swt.browser.Browser;
import org.eclipse.swt.custom.StyledText;
import org.eclipse.swt.graphics.Point;
import org.eclipse.swt.widgets.Control;
import org.eclipse.ui.IPageLayout;
import org.eclipse.ui.IWorkbenchPage;
import org.eclipse.ui.PlatformUI;
import org.eclipse.ui.console.ConsolePlugin;
import org.eclipse.ui.console.TextConsole;
import org.eclipse.ui.ide.IDE;
import org.eclipse.ui.part.ISetSelectionTarget;
import org.eclipse.ui.texteditor.ITextEditor;

/** The workbench's parts. Those that only look are for the UI thread. */
final class Ide {
  private Ide() {}

  static IWorkbenchPage page() {
    return PlatformUI.getWorkbench().getWorkbenchWindows()[0].getActivePage();
  }

  static IProject project() {
    return ResourcesPlugin.getWorkspace().getRoot().getProject("demo");
  }

  static ITextEditor editor() {
    return page().getActiveEditor().getAdapter(ITextEditor.class);
  }

  static StyledText widget() {
    return (StyledText) editor().getAdapter(Control.class);
  }

  static IDocument document() {
    return editor().getDocumentProvider().getDocument(editor().getEditorInput());
  }

  static String text() {
    return document().get();
  }

  /** Such as "scale.cl:4". */
  static String cursor() {
    var selection = (ITextSelection) editor().getSelectionProvider().getSelection();
    return editor().getEditorInput().getName() + ":" + (selection.getStartLine() + 1);
  }

  static List<String> annotations() {
    var model = editor().getDocumentProvider().getAnnotationModel(editor().getEditorInput());
    List<String> texts = new ArrayList<>();
    model.getAnnotationIterator().forEachRemaining(each -> texts.add(each.getText()));
    return texts;
  }

  static List<String> problems() throws CoreException {
    return Arrays.stream(
            project().findMarkers("clscope.eclipse.problem", true, IResource.DEPTH_INFINITE))
        .map(marker ->
            "%s:%d: %s"
                .formatted(
                    marker.getResource().getName(),
                    marker.getAttribute(IMarker.LINE_NUMBER, 0),
                    marker.getAttribute(IMarker.MESSAGE, "")))
        .toList();
  }

  static String console() {
    return Arrays.stream(ConsolePlugin.getDefault().getConsoleManager().getConsoles())
        .filter(console -> console.getName().equals("OpenCL"))
        .map(console -> ((TextConsole) console).getDocument().get())
        .findAny()
        .orElse("");
  }

  /** Opens the file as it is on disk, with the keyboard's focus. */
  static void open(String path) throws Exception {
    ui(() -> IDE.openEditor(page(), project().getFile(path)));
    act(() -> {
      if (editor().isDirty()) {
        editor().doRevertToSaved();
      }
    });
    focus();
  }

  static void focus() throws Exception {
    until(
        () -> {
          widget().getShell().forceActive();
          return widget().setFocus() && widget().isFocusControl();
        },
        focused -> focused);
  }

  /** Leaves the cursor after the new text. */
  static void replace(String old, String with) throws Exception {
    ui(() -> {
      int at = text().indexOf(old);
      document().replace(at, old.length(), with);
      editor().selectAndReveal(at + with.length(), 0);
      return null;
    });
  }

  static void moveTo(String word) throws Exception {
    act(() -> editor().selectAndReveal(text().indexOf(word) + 1, 0));
  }

  static Point placeOf(String word) {
    Point at = widget().toDisplay(widget().getLocationAtOffset(text().indexOf(word) + 1));
    return new Point(at.x, at.y + widget().getLineHeight() / 2);
  }

  /** Does something, waits until the Console has gained the text, and gives all that it gained. */
  static String prints(Screen.Deed deed, String wanted) throws Exception {
    int before = ui(Ide::console).length();
    deed.perform();
    return sees(() -> console().substring(before), wanted);
  }

  static void menu(String... path) throws Exception {
    act(() -> page().activate(page().getActiveEditor()));
    Screen.choose(ui(Ide::widget), path);
  }

  static void explorerMenu(String name, String... path) throws Exception {
    var file = project().getFile(name);
    var explorer = (ISetSelectionTarget) ui(() -> page().showView(IPageLayout.ID_PROJECT_EXPLORER));
    act(() -> explorer.selectReveal(new StructuredSelection(file)));
    Screen.choose(ui(Screen.row(file.getName())::getParent), path);
  }

  static void idle() throws Exception {
    until(() -> List.of(Job.getJobManager().find("clscope.eclipse")), List::isEmpty);
  }

  /** Evaluates an expression in the report's page. */
  static Object report(String expression) {
    List<Browser> browsers = Screen.all(Browser.class);
    return browsers.isEmpty()
        ? "no page"
        : browsers
            .get(0)
            .evaluate("try { return String(" + expression + ") } catch (e) { return '' + e }");
  }

  static String reportShows(String wanted) throws Exception {
    // The plug-in sets the theme last, when the page's hooks work.
    return sees(
        () -> report("document.documentElement.dataset.theme && document.body.innerText"), wanted);
  }

  static Optional<ProcessHandle> server() {
    return ProcessHandle.current()
        .children()
        .filter(child -> child.info().commandLine().orElse("").endsWith("clscope serve"))
        .findAny();
  }
}

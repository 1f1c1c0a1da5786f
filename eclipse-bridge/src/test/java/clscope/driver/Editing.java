package clscope.driver;

import static clscope.driver.Ide.focus;
import static clscope.driver.Ide.menu;
import static clscope.driver.Ide.moveTo;
import static clscope.driver.Ide.open;
import static clscope.driver.Ide.page;
import static clscope.driver.Ide.placeOf;
import static clscope.driver.Ide.prints;
import static clscope.driver.Ide.problems;
import static clscope.driver.Ide.replace;
import static clscope.driver.Ide.text;
import static clscope.driver.Ide.widget;
import static clscope.driver.Screen.act;
import static clscope.driver.Screen.after;
import static clscope.driver.Screen.all;
import static clscope.driver.Screen.check;
import static clscope.driver.Screen.click;
import static clscope.driver.Screen.find;
import static clscope.driver.Screen.later;
import static clscope.driver.Screen.point;
import static clscope.driver.Screen.press;
import static clscope.driver.Screen.push;
import static clscope.driver.Screen.retry;
import static clscope.driver.Screen.row;
import static clscope.driver.Screen.run;
import static clscope.driver.Screen.sees;
import static clscope.driver.Screen.shoot;
import static clscope.driver.Screen.ui;
import static clscope.driver.Screen.until;

import java.io.ByteArrayInputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import org.eclipse.core.filesystem.EFS;
import org.eclipse.core.resources.IFile;
import org.eclipse.swt.SWT;
import org.eclipse.swt.custom.StyleRange;
import org.eclipse.swt.custom.StyledText;
import org.eclipse.swt.graphics.Point;
import org.eclipse.swt.widgets.Button;
import org.eclipse.swt.widgets.Table;
import org.eclipse.swt.widgets.Text;
import org.eclipse.swt.widgets.TreeItem;
import org.eclipse.ui.IPageLayout;
import org.eclipse.ui.dialogs.PreferencesUtil;
import org.eclipse.ui.ide.IDE;

/** The editor, and the builder. */
final class Editing {
  private Editing() {}

  /** With no other problem, which shows that .cproject's folder and macro reached the kernel. */
  static void markerAndQuickFix() throws Exception {
    open("kernels/scale.cl");
    ui(() -> page().showView(IPageLayout.ID_PROBLEM_VIEW));
    focus();
    replace("* factor;", "* factor");
    until(
        Ide::problems,
        found -> errors(found).equals(List.of("scale.cl:7: expected ';' at end of declaration")));
    retry(() -> press("ctrl+1"), Editing::offered, "';'");
    shoot("marker");
    press("Return");
    sees(Ide::text, "* factor;");
    until(Ide::problems, found -> errors(found).isEmpty());
  }

  /** In whichever editor has C files. */
  static void hostCode() throws Exception {
    ui(() ->
        IDE.openEditor(
            page(), Ide.project().getFile("host.c"), "org.eclipse.ui.DefaultTextEditor"));
    replace("\"scale\"", "\"scal\"");
    until(Ide::problems, found -> found.toString().contains("host.c:5: no kernel is named `scal`"));
    var marker = Ide.project().getFile("host.c").findMarkers(null, true, 0)[0];
    act(() -> IDE.getMarkerHelpRegistry().getResolutions(marker)[0].run(marker));
    sees(Ide::text, "\"scale\"");
    until(Ide::problems, found -> !found.toString().contains("host.c"));
    ui(() -> page().closeEditor(page().getActiveEditor(), false));
  }

  static void highlighting() throws Exception {
    open("kernels/scale.cl");
    until(() -> styleOf("__kernel").fontStyle, font -> font == SWT.BOLD);
    until(
        () ->
            List.of("header's", "\"decay", "sqrt", "STEPS;", "values[i]").stream()
                .map(word -> styleOf(word).foreground)
                .filter(colour -> colour != null)
                .distinct()
                .count(),
        colours -> colours == 5);
    replace("size_t i", "/* size_t i");
    until(() -> styleOf("collide").similarTo(styleOf("header's")), same -> same);
    open("kernels/scale.cl");
    until(() -> styleOf("collide").similarTo(styleOf("sqrt")), same -> same);
  }

  static void completion() throws Exception {
    open("kernels/scale.cl");
    replace("get_global_id", "get_loc");
    press("ctrl+space");
    sees(Editing::offered, "get_local_size");
    shoot("completions");
    run("xdotool", "type", "al_s");
    until(Editing::offered, items -> items.startsWith("[get_local_size"));
    press("Return");
    sees(Ide::text, "i = get_local_size(0);");
  }

  static void hover() throws Exception {
    open("kernels/scale.cl");
    Callable<Object> popups =
        () ->
            all(StyledText.class).stream()
                .filter(each -> each.getShell() != widget().getShell())
                .map(StyledText::getText)
                .toList();
    retry(
        () -> {
          point(ui(() -> placeOf("header's")));
          point(ui(() -> placeOf("decay(value)")));
        },
        popups,
        "Loses a tenth, if 0 < x.");
    shoot("hovering");
    point(new Point(600, 2));
  }

  static void definition() throws Exception {
    open("kernels/scale.cl");
    moveTo("decay(value)");
    press("F3");
    sees(Ide::cursor, "decay.h:2");
    act(() -> page().closeEditor(page().getActiveEditor(), false));
  }

  static void outline() throws Exception {
    open("kernels/scale.cl");
    moveTo("header's");
    TreeItem kernel = row("collide");
    click(
        ui(() ->
            kernel.getParent().toDisplay(kernel.getBounds().x + 20, kernel.getBounds().y + 8)));
    sees(Ide::cursor, "scale.cl:13");
  }

  static void formatAndRename() throws Exception {
    open("kernels/scale.cl");
    replace("values[i] = value;", "values [i]=value ;");
    press("ctrl+shift+f");
    sees(Ide::text, "values[i] = value;");
    press("ctrl+z");
    sees(Ide::text, "values [i]=value ;");
    rename("factor", "gain");
    sees(Ide::text, "values[i] * gain;");
  }

  static void renameInHeader() throws Exception {
    var header =
        ui(() ->
            IDE.openEditor(
                page(),
                Ide.project().getFile("include/decay.h"),
                "org.eclipse.ui.DefaultTextEditor"));
    replace("Loses", "Only loses");
    open("kernels/scale.cl");
    prints(() -> rename("decay(value)", "fade"), "decay.h has unsaved changes");
    check(ui(Ide::text).contains("decay(value)"), "half renamed");
    act(() -> page().closeEditor(header, false));
    rename("decay(value)", "fade");
    sees(Ide::text, "fade(value)");
    act(() -> page().activate(page().findEditor(header.getEditorInput())));
    sees(Ide::text, "float fade(float x)");
    act(() -> page().closeEditor(page().getActiveEditor(), false));
  }

  static void untidyFileOutsideTheWorkspace() throws Exception {
    Path file = Path.of(System.getProperty("out"), "untidy é.cl");
    Files.writeString(
        file, "\uFEFF// 核 😀\r\nkernel void k(global int *x)\r\n{\r\n\t/* 😀 */ *x = 1\r\n}");
    ui(() -> IDE.openEditorOnFileStore(page(), EFS.getLocalFileSystem().getStore(file.toUri())));
    sees(Ide::annotations, "expected ';'");
    focus();
    moveTo("*x = 1");
    retry(() -> press("ctrl+1"), Editing::offered, "';'");
    press("Return");
    sees(Ide::text, "/* 😀 */ *x = 1;\r\n");
    prints(() -> menu("Run As", "OpenCL Kernel"), "Outputs");
    act(() -> page().closeEditor(page().getActiveEditor(), false));
  }

  static void builder() throws Exception {
    IFile file = Ide.project().getFile("kernels/broken.cl");
    byte[] text =
        "kernel void k(global int *x) { *x = STEPS + typo; }".getBytes(StandardCharsets.UTF_8);
    file.create(new ByteArrayInputStream(text), true, null);
    later(() ->
        PreferencesUtil.createPropertyDialogOn(
                null, Ide.project(), "clscope.eclipse.properties", null, null)
            .open());
    Button box = find(Button.class, each -> each.getText().contains("on each build"));
    act(() -> box.setSelection(true));
    push("Apply and Close");
    List<String> wanted = List.of("broken.cl:1: use of undeclared identifier 'typo'");
    Callable<List<String>> broken =
        () -> problems().stream().filter(each -> each.startsWith("broken")).toList();
    until(broken, wanted::equals);
    open("kernels/broken.cl");
    replace("typo", "1");
    until(broken, List::isEmpty);
    act(() -> page().closeEditor(page().getActiveEditor(), false));
    until(broken, wanted::equals);
    file.delete(true, null);
  }

  private static void rename(String word, String to) throws Exception {
    moveTo(word);
    menu("Source", "Rename…");
    Text name = after("New name:", Text.class);
    act(() -> name.setText(to));
    push("OK");
  }

  /** The analysis has its own things to say of the kernel "collide". */
  private static List<String> errors(List<String> problems) {
    return problems.stream().filter(each -> !each.endsWith("]")).toList();
  }

  private static String offered() {
    return all(Table.class).stream()
        .filter(table -> table.getShell() != widget().getShell())
        .flatMap(table -> Arrays.stream(table.getItems()))
        .map(item -> item.getText())
        .toList()
        .toString();
  }

  private static StyleRange styleOf(String word) {
    StyleRange style = widget().getStyleRangeAtOffset(text().indexOf(word) + 1);
    return style == null ? new StyleRange() : style;
  }
}

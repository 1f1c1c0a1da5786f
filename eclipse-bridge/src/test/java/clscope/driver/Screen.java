package clscope.driver;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.eclipse.swt.SWT;
import org.eclipse.swt.graphics.GC;
import org.eclipse.swt.graphics.Image;
import org.eclipse.swt.graphics.ImageData;
import org.eclipse.swt.graphics.ImageLoader;
import org.eclipse.swt.graphics.Point;
import org.eclipse.swt.widgets.Button;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Control;
import org.eclipse.swt.widgets.Display;
import org.eclipse.swt.widgets.Event;
import org.eclipse.swt.widgets.Label;
import org.eclipse.swt.widgets.Menu;
import org.eclipse.swt.widgets.MenuItem;
import org.eclipse.swt.widgets.Shell;
import org.eclipse.swt.widgets.ToolBar;
import org.eclipse.swt.widgets.ToolItem;
import org.eclipse.swt.widgets.Tree;
import org.eclipse.swt.widgets.TreeItem;
import org.eclipse.swt.widgets.Widget;
import org.eclipse.ui.PlatformUI;

/** Finds widgets, works them, and waits. Keys and the mouse go through the X server. */
final class Screen {
  private static final int PATIENCE_S = Integer.getInteger("patience", 180);

  private Screen() {}

  static Display display() {
    return PlatformUI.getWorkbench().getDisplay();
  }

  static void later(Runnable task) {
    display().asyncExec(task);
  }

  /** Fails if the UI thread is blocked. */
  static <T> T ui(Callable<T> task) throws Exception {
    FutureTask<T> result = new FutureTask<>(task);
    display().asyncExec(result);
    return result.get(PATIENCE_S, TimeUnit.SECONDS);
  }

  static void act(Runnable task) throws Exception {
    ui(Executors.callable(task));
  }

  /** Looks on the UI thread until what is seen will do. */
  static <T> T until(Callable<T> look, Predicate<T> good) throws Exception {
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(PATIENCE_S);
    while (true) {
      T seen = ui(look);
      if (good.test(seen)) {
        return seen;
      }
      check(System.nanoTime() < deadline, "gave up waiting, and last saw: " + seen);
      Thread.sleep(100);
    }
  }

  static String sees(Callable<Object> look, String wanted) throws Exception {
    return until(() -> String.valueOf(look.call()), seen -> seen.contains(wanted));
  }

  /** A step that works the UI. */
  interface Deed {
    void perform() throws Exception;
  }

  /** For input that can miss, as when lenses move the text. Each try gets twice the time. */
  static void retry(Deed deed, Callable<Object> look, String wanted) throws Exception {
    for (int seconds = 3; seconds < PATIENCE_S; seconds *= 2) {
      deed.perform();
      for (int i = 0; i < 10 * seconds; i++) {
        if (String.valueOf(ui(look)).contains(wanted)) {
          return;
        }
        Thread.sleep(100);
      }
    }
    throw new AssertionError("gave up, and last saw: " + ui(look));
  }

  static void check(boolean condition, Object evidence) {
    if (!condition) {
      throw new AssertionError(evidence);
    }
  }

  static void run(String... command) throws Exception {
    check(new ProcessBuilder(command).inheritIO().start().waitFor() == 0, List.of(command));
  }

  static void press(String key) throws Exception {
    run("xdotool", "key", key);
  }

  static void point(Point at) throws Exception {
    run("xdotool", "mousemove", "" + (at.x - 2), "" + at.y);
    // A jump alone does not count as the motion that starts a hover.
    run("xdotool", "mousemove_relative", "1", "0", "sleep", "0.05", "mousemove_relative", "1", "0");
  }

  static void click(Point at) throws Exception {
    point(at);
    run("xdotool", "click", "1");
  }

  /** The visible ones, in all windows. */
  static <T extends Control> List<T> all(Class<T> type) {
    return Arrays.stream(display().getShells())
        .flatMap(Screen::within)
        .filter(Control::isVisible)
        .filter(type::isInstance)
        .map(type::cast)
        .toList();
  }

  static <T extends Control> T find(Class<T> type, Predicate<T> wanted) throws Exception {
    return until(() -> all(type).stream().filter(wanted).toList(), found -> !found.isEmpty())
        .get(0);
  }

  static <T extends Control> T after(String label, Class<T> type) throws Exception {
    Label found = find(Label.class, each -> plain(each.getText()).equals(label));
    return ui(() -> {
      List<Control> siblings = List.of(found.getParent().getChildren());
      return type.cast(siblings.get(siblings.indexOf(found) + 1));
    });
  }

  /** Of buttons with one label, that of the newest window. */
  static void push(String label) throws Exception {
    Predicate<Button> wanted = each -> plain(each.getText()).equals(label) && each.isEnabled();
    find(Button.class, wanted);
    select(ui(() -> all(Button.class).stream().filter(wanted).reduce((a, b) -> b).orElseThrow()));
  }

  static void pushTool(String name) throws Exception {
    Callable<List<ToolItem>> look =
        () ->
            all(ToolBar.class).stream()
                .flatMap(bar -> Arrays.stream(bar.getItems()))
                .filter(item -> name.equals(item.getText()) || name.equals(item.getToolTipText()))
                .toList();
    select(until(look, found -> !found.isEmpty()).get(0));
  }

  /** Chooses from a control's context menu, by the ends of the labels on the way. */
  static void choose(Control control, String... path) throws Exception {
    select(
        ui(() -> {
          Menu menu = control.getMenu();
          MenuItem item = null;
          for (String label : path) {
            menu.notifyListeners(SWT.Show, new Event());
            List<MenuItem> items = List.of(menu.getItems());
            item =
                items.stream()
                    .filter(each -> plain(each.getText()).endsWith(label))
                    .findFirst()
                    .orElseThrow(() -> new AssertionError(label + " is not in " + items));
            menu = item.getMenu();
          }
          return item;
        }));
    later(() -> control.getMenu().notifyListeners(SWT.Hide, new Event()));
  }

  /** The rows of all visible trees. */
  static List<TreeItem> rows() {
    List<TreeItem> rows = new ArrayList<>();
    all(Tree.class).forEach(tree -> rows.addAll(List.of(tree.getItems())));
    for (int i = 0; i < rows.size(); i++) {
      rows.addAll(List.of(rows.get(i).getItems()));
    }
    return rows;
  }

  static TreeItem row(String start) throws Exception {
    return until(
            () -> rows().stream().filter(row -> row.getText().startsWith(start)).toList(),
            found -> !found.isEmpty())
        .get(0);
  }

  static void closePopups() throws Exception {
    act(() ->
        all(Shell.class).stream()
            .filter(shell ->
                !shell.isDisposed() && shell.getParent() != null && !shell.getText().isEmpty())
            .forEach(Shell::close));
  }

  static void shoot(String name) throws Exception {
    act(() -> {
      Image image = new Image(display(), display().getBounds().width, display().getBounds().height);
      GC screen = new GC(display());
      screen.copyArea(image, 0, 0);
      screen.dispose();
      ImageLoader saver = new ImageLoader();
      saver.data = new ImageData[] {image.getImageData()};
      saver.save(System.getProperty("out") + "/" + name + ".png", SWT.IMAGE_PNG);
      image.dispose();
    });
  }

  /** Does not wait, since the widget may open a dialog. */
  private static void select(Widget widget) {
    later(() -> widget.notifyListeners(SWT.Selection, new Event()));
  }

  private static String plain(String label) {
    return label.replace("&", "").replaceAll("\t.*", "");
  }

  private static Stream<Control> within(Control control) {
    return control instanceof Composite parent
        ? Stream.concat(
            Stream.of(parent), Arrays.stream(parent.getChildren()).flatMap(Screen::within))
        : Stream.of(control);
  }
}

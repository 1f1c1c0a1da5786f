package clscope.eclipse.views;

import clscope.eclipse.Console;
import clscope.eclipse.Failure;
import clscope.eclipse.Json;
import clscope.eclipse.Places;
import clscope.eclipse.Plugin;
import clscope.eclipse.Work;
import clscope.eclipse.launch.Trace;
import com.google.gson.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.eclipse.core.runtime.jobs.Job;
import org.eclipse.swt.SWT;
import org.eclipse.swt.SWTError;
import org.eclipse.swt.browser.Browser;
import org.eclipse.swt.browser.BrowserFunction;
import org.eclipse.swt.browser.ProgressListener;
import org.eclipse.swt.custom.StackLayout;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.FileDialog;
import org.eclipse.swt.widgets.Text;
import org.eclipse.ui.IWorkbenchPage;
import org.eclipse.ui.PartInitException;
import org.eclipse.ui.PlatformUI;
import org.eclipse.ui.part.ViewPart;

/** The server's page for the last result. */
public final class ReportView extends ViewPart {
  private static final String ID = Plugin.ID + ".report";

  /** With no HTML, the message is shown in its place. Only the UI thread touches the latest. */
  private record Page(String title, JsonObject result, String html, String message) {}

  private static Page latest =
      new Page("", Json.of(), "", "Profile or analyze a kernel to see its report here.");

  private final StackLayout layout = new StackLayout();
  private Composite stack;
  private Text message;
  private Browser browser;
  private String whyNoBrowser;
  private String stubs = "";
  private Job zooming;

  public static void show(String title, JsonObject result, String html, boolean reveal) {
    Plugin.onUi(() -> show(new Page(title, result, html, ""), reveal));
  }

  /** So that an older report is not taken for this command's. */
  public static void showFailure(String title, Failure failure) {
    Plugin.onUi(() -> show(new Page(title, Json.of(), "", failure.text()), false));
  }

  private static void show(Page page, boolean reveal) {
    latest = page;
    var reference = Plugin.page().findViewReference(ID);
    if (reference != null && reference.getView(false) instanceof ReportView existing) {
      existing.update();
    }
    try {
      if (reveal
          && Plugin.page().showView(ID, null, IWorkbenchPage.VIEW_VISIBLE)
              instanceof ReportView view
          && view.browser == null) {
        openExternally();
      }
    } catch (PartInitException e) {
      Console.show(Failure.of("open the report view", e));
    }
  }

  @Override
  public void createPartControl(Composite parent) {
    stack = new Composite(parent, SWT.NONE);
    stack.setLayout(layout);
    message = new Text(stack, SWT.MULTI | SWT.WRAP | SWT.READ_ONLY | SWT.V_SCROLL);
    try {
      browser = new Browser(stack, SWT.NONE);
      addHooks();
    } catch (SWTError e) {
      whyNoBrowser = e.getMessage();
    }
    var menu = getViewSite().getActionBars().getMenuManager();
    menu.add(Actions.of("Open in External Browser", ReportView::openExternally));
    menu.add(Actions.of("Save Page…", () -> save("report.html", latest.html())));
    menu.add(Actions.of("Save Result…", () -> save("result.json", latest.result().toString())));
    update();
  }

  @Override
  public void setFocus() {
    layout.topControl.setFocus();
  }

  private void update() {
    setContentDescription(latest.title());
    layout.topControl = message;
    if (latest.html().isEmpty()) {
      message.setText(latest.message());
    } else if (browser == null) {
      message.setText(
          "Reports open in your web browser, because Eclipse has no browser widget here: "
              + whyNoBrowser
              + "\n\nInstall WebKitGTK to see them in this view.");
    } else {
      layout.topControl = browser;
      // SWT defines the hooks once the page has loaded, but the page looks for them as it draws.
      browser.setText(latest.html().replaceFirst("<head>", "<head><script>" + stubs + "</script>"));
    }
    stack.layout();
  }

  private void addHooks() {
    hook(
        "clscopeOpen",
        at -> Places.open(Path.of((String) at[0]), (int) whole(at[1]), (int) whole(at[2])));
    hook("clscopeSave", file -> save((String) file[0], (String) file[1]));
    hook(
        "clscopeCapture",
        launch -> Trace.capture(latest.result(), launch[0] + ":" + whole(launch[1])));
    hook("clscopeTimeline", window -> zoom(whole(window[0]), whole(window[1])));
    browser.addProgressListener(
        ProgressListener.completedAdapter(event -> {
          boolean dark = message.getBackground().getRGB().getHSB()[2] < 0.5;
          browser.execute(
              "document.documentElement.dataset.theme = '" + (dark ? "dark" : "light") + "'");
        }));
  }

  private void hook(String name, Consumer<Object[]> action) {
    stubs += "window." + name + " = () => {};";
    new BrowserFunction(browser, name) {
      @Override
      public Object function(Object[] arguments) {
        // The page is blocked until this returns.
        Plugin.onUi(() -> action.accept(arguments));
        return null;
      }
    };
  }

  private void zoom(long fromNs, long toNs) {
    Page page = latest;
    JsonObject params =
        Json.of("log", Json.text(page.result(), "log"), "fromNs", fromNs, "toNs", toNs);
    if (zooming != null) {
      zooming.cancel();
    }
    zooming =
        Work.start(
            "Zoom the timeline",
            monitor -> {
              String timeline =
                  Json.text(Plugin.server().call("timeline", params, monitor), "timeline");
              Plugin.onUi(() -> {
                if (page == latest && !browser.isDisposed()) {
                  browser.execute("window.clscopeShowTimeline(" + timeline + ")");
                }
              });
            });
  }

  private void save(String name, String text) {
    FileDialog dialog = new FileDialog(getSite().getShell(), SWT.SAVE);
    dialog.setFileName(name);
    dialog.setOverwrite(true);
    String chosen = dialog.open();
    if (chosen != null) {
      Work.start(
          "Save " + name,
          monitor -> {
            write(Path.of(chosen), text);
            Places.refresh(Path.of(chosen));
          });
    }
  }

  private static void openExternally() {
    String html = latest.html();
    Work.start(
        "Open the report",
        monitor -> {
          if (html.isEmpty()) {
            throw new Failure("open the report", "there is none", "Profile or analyze a kernel.");
          }
          Path file = Plugin.get().getStateLocation().append("report.html").toFile().toPath();
          write(file, html);
          Console.print("The report is in " + file + "\n");
          Plugin.onUi(() -> browse(file));
        });
  }

  private static void browse(Path file) {
    try {
      PlatformUI.getWorkbench()
          .getBrowserSupport()
          .getExternalBrowser()
          .openURL(file.toUri().toURL());
    } catch (PartInitException | IOException e) {
      Console.show(
          new Failure(
              "open the report",
              e.getMessage(),
              "Choose a browser in Window > Preferences > General > Web Browser."));
    }
  }

  private static void write(Path file, String text) throws Failure {
    try {
      Files.writeString(file, text);
    } catch (IOException e) {
      throw new Failure("write " + file, e.toString(), "Check the folder and its permissions.");
    }
  }

  private static long whole(Object number) {
    return ((Number) number).longValue();
  }
}

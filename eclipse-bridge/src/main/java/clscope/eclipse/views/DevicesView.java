package clscope.eclipse.views;

import clscope.eclipse.Failure;
import clscope.eclipse.Json;
import clscope.eclipse.Places;
import clscope.eclipse.Plugin;
import clscope.eclipse.Results;
import clscope.eclipse.Work;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.Function;
import org.eclipse.jface.viewers.ColumnLabelProvider;
import org.eclipse.jface.viewers.TreePath;
import org.eclipse.jface.viewers.TreeViewer;
import org.eclipse.jface.viewers.TreeViewerColumn;
import org.eclipse.swt.SWT;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.ui.part.ViewPart;

/** Targets, their devices, and the devices' properties. A target is contacted when it is opened. */
public final class DevicesView extends ViewPart {
  private TreeViewer tree;

  /** Not a record, since equal rows under different devices must stay apart in the tree. */
  private static final class Row {
    private final String name;
    private final String value;
    private List<Row> children;
    private boolean unopenedTarget;

    Row(String name, String value, List<Row> children) {
      this.name = name;
      this.value = value;
      this.children = children;
    }
  }

  @Override
  public void createPartControl(Composite parent) {
    tree = new TreeViewer(parent, SWT.FULL_SELECTION | SWT.H_SCROLL | SWT.V_SCROLL);
    tree.getTree().setHeaderVisible(true);
    tree.setContentProvider(new Branches<>(Row.class, row -> row.children));
    addColumn("Name", 420, row -> row.name);
    addColumn("Value", 400, row -> row.value);
    tree.getTree().addListener(SWT.Expand, event -> open((Row) event.item.getData()));
    var toolbar = getViewSite().getActionBars().getToolBarManager();
    toolbar.add(Actions.of("Refresh", this::refresh));
    toolbar.add(Actions.of("Diagnose", this::diagnose));
    toolbar.add(Actions.of("Edit Targets", DevicesView::editTargets));
    refresh();
  }

  @Override
  public void setFocus() {
    tree.getTree().setFocus();
  }

  private void refresh() {
    fetch(
        "targets",
        Json.of(),
        found -> Json.objects(found, "targets").stream().map(DevicesView::target).toList(),
        rows -> {
          tree.setInput(rows);
          open(rows.get(0));
        });
  }

  private void open(Row target) {
    if (target.unopenedTarget) {
      target.unopenedTarget = false;
      fetch(
          "devices",
          Json.of("target", target.name),
          DevicesView::devices,
          rows -> {
            target.children = rows;
            tree.refresh(target);
            tree.expandToLevel(target, 1);
          });
    }
  }

  private void fetch(
      String command,
      JsonObject params,
      Function<JsonObject, List<Row>> read,
      Consumer<List<Row>> show) {
    Work.start(
        "List OpenCL " + command,
        monitor -> {
          List<Row> rows = new ArrayList<>();
          try {
            rows.addAll(read.apply(Plugin.server().call(command, params, monitor)));
          } catch (Failure failure) {
            rows.addAll(failure(failure.data()));
          }
          Plugin.onUi(() -> {
            if (!tree.getTree().isDisposed()) {
              show.accept(rows);
            }
          });
        });
  }

  private void diagnose() {
    TreePath[] selected = tree.getStructuredSelection().getPaths();
    String target = selected.length == 0 ? "local" : ((Row) selected[0].getFirstSegment()).name;
    Results.start("doctor", target, Json.of("target", target));
  }

  private static void editTargets() {
    Work.start(
        "Edit targets",
        monitor -> {
          Path file =
              Path.of(Json.text(Plugin.server().call("targets", Json.of(), monitor), "file"));
          try {
            if (!Files.exists(file)) {
              Files.createDirectories(file.getParent());
              Files.writeString(
                  file, "{\n  // \"board\": {\"address\": \"ssh://root@board\"}\n}\n");
            }
          } catch (IOException e) {
            throw new Failure("create " + file, e.toString(), "Check the folder's permissions.");
          }
          Plugin.onUi(() -> Places.open(file));
        });
  }

  private static Row target(JsonObject target) {
    var waiting = List.of(new Row("Connecting…", "", null));
    Row row = new Row(Json.text(target, "name"), Json.text(target, "address"), waiting);
    row.unopenedTarget = true;
    return row;
  }

  private static List<Row> devices(JsonObject found) {
    List<Row> rows = new ArrayList<>();
    for (JsonObject platform : Json.objects(found, "platforms")) {
      for (JsonObject device : Json.objects(platform, "devices")) {
        String kind = Json.text(device, "type") + ", " + Json.text(platform, "name");
        List<Row> properties =
            device.entrySet().stream()
                .map(each -> property(each.getKey(), each.getValue()))
                .toList();
        rows.add(new Row(Json.text(device, "name"), kind, properties));
      }
    }
    Json.objects(found, "problems").forEach(problem -> rows.addAll(failure(problem)));
    return rows;
  }

  private static Row property(String field, JsonElement value) {
    String name = field.replaceAll("([A-Z])", " $1").toLowerCase(Locale.ROOT);
    if (!value.isJsonArray()) {
      return new Row(name, value.getAsString(), null);
    }
    List<String> items =
        value.getAsJsonArray().asList().stream().map(JsonElement::getAsString).toList();
    return items.size() <= 3
        ? new Row(name, String.join(", ", items), null)
        : new Row(name, "", items.stream().map(item -> new Row(item, "", null)).toList());
  }

  private static List<Row> failure(JsonObject failure) {
    return List.of(
        new Row("Could not " + Json.text(failure, "step"), Json.text(failure, "cause"), null),
        new Row("Fix", Json.text(failure, "fix"), null));
  }

  private void addColumn(String title, int width, Function<Row, String> text) {
    TreeViewerColumn column = new TreeViewerColumn(tree, SWT.NONE);
    column.getColumn().setText(title);
    column.getColumn().setWidth(width);
    column.setLabelProvider(ColumnLabelProvider.createTextProvider(row -> text.apply((Row) row)));
  }
}

package clscope.eclipse.launch;

import clscope.eclipse.Json;
import com.google.gson.JsonObject;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.eclipse.jface.layout.GridDataFactory;
import org.eclipse.jface.viewers.ArrayContentProvider;
import org.eclipse.jface.viewers.CellEditor;
import org.eclipse.jface.viewers.ColumnLabelProvider;
import org.eclipse.jface.viewers.EditingSupport;
import org.eclipse.jface.viewers.TableViewer;
import org.eclipse.jface.viewers.TableViewerColumn;
import org.eclipse.jface.viewers.TextCellEditor;
import org.eclipse.swt.SWT;
import org.eclipse.swt.graphics.Color;
import org.eclipse.swt.widgets.Composite;

/** A kernel's arguments: those that the user gave, and in grey those that the server planned. */
final class ArgumentTable {
  private final TableViewer table;
  private final Map<String, String> given = new TreeMap<>();
  private JsonObject planned = new JsonObject();

  ArgumentTable(Composite form, Runnable onEdit) {
    table = new TableViewer(form, SWT.BORDER | SWT.FULL_SELECTION);
    table.getTable().setHeaderVisible(true);
    table.setContentProvider(ArrayContentProvider.getInstance());
    GridDataFactory.fillDefaults()
        .span(4, 1)
        .grab(true, true)
        .hint(400, 90)
        .applyTo(table.getTable());
    addColumn("Argument", 160).setLabelProvider(new ColumnLabelProvider());
    TableViewerColumn values = addColumn("Value: a number, a list, COUNT[:FILL] or @FILE", 360);
    values.setLabelProvider(
        new ColumnLabelProvider() {
          @Override
          public String getText(Object name) {
            return valueOf(name);
          }

          @Override
          public Color getForeground(Object name) {
            return given.containsKey(name) ? null : new Color(128, 128, 128);
          }
        });
    CellEditor editor = new TextCellEditor(table.getTable());
    values.setEditingSupport(
        new EditingSupport(table) {
          @Override
          protected CellEditor getCellEditor(Object name) {
            return editor;
          }

          @Override
          protected boolean canEdit(Object name) {
            return true;
          }

          @Override
          protected Object getValue(Object name) {
            return valueOf(name);
          }

          @Override
          protected void setValue(Object name, Object typed) {
            String value = typed.toString().strip();
            if (!value.equals(valueOf(name))) {
              given.compute(name.toString(), (key, old) -> value.isEmpty() ? null : value);
              table.update(name, null);
              onEdit.run();
            }
          }
        });
  }

  Map<String, String> given() {
    return new TreeMap<>(given);
  }

  void setGiven(Map<String, String> arguments) {
    given.clear();
    given.putAll(arguments);
    refresh();
  }

  void setPlanned(JsonObject arguments) {
    planned = arguments;
    // Refreshing would throw away what is being typed. Finishing that plans again.
    if (!table.isCellEditorActive()) {
      refresh();
    }
  }

  private void refresh() {
    Set<String> names = new TreeSet<>(given.keySet());
    names.addAll(planned.keySet());
    table.setInput(names);
  }

  private String valueOf(Object name) {
    return given.getOrDefault(name, Json.text(planned, name.toString()));
  }

  private TableViewerColumn addColumn(String title, int width) {
    TableViewerColumn column = new TableViewerColumn(table, SWT.NONE);
    column.getColumn().setText(title);
    column.getColumn().setWidth(width);
    return column;
  }
}

package clscope.eclipse.project;

import clscope.eclipse.Markers;
import clscope.eclipse.Work;
import java.util.ArrayList;
import java.util.List;
import org.eclipse.core.resources.ICommand;
import org.eclipse.core.resources.IProject;
import org.eclipse.core.resources.IProjectDescription;
import org.eclipse.core.resources.IResource;
import org.eclipse.core.runtime.Adapters;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.jface.layout.GridLayoutFactory;
import org.eclipse.swt.SWT;
import org.eclipse.swt.widgets.Button;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Control;
import org.eclipse.ui.dialogs.PropertyPage;

/** Turns the builder on and off. */
public final class ProjectPage extends PropertyPage {
  private Button check;

  @Override
  protected Control createContents(Composite parent) {
    noDefaultButton();
    Composite page = new Composite(parent, SWT.NONE);
    GridLayoutFactory.fillDefaults().applyTo(page);
    check = new Button(page, SWT.CHECK);
    check.setText("&Check kernels on each build");
    try {
      check.setSelection(Builder.isOn(project()));
    } catch (CoreException e) {
      setErrorMessage(e.getMessage());
    }
    return page;
  }

  @Override
  public boolean performOk() {
    IProject project = project();
    boolean wanted = check.getSelection();
    Work.start("Set the OpenCL builder", monitor -> turn(project, wanted));
    return true;
  }

  private IProject project() {
    return Adapters.adapt(getElement(), IProject.class);
  }

  private static void turn(IProject project, boolean on) throws CoreException {
    if (on == Builder.isOn(project)) {
      return;
    }
    IProjectDescription description = project.getDescription();
    List<ICommand> builders = new ArrayList<>(List.of(description.getBuildSpec()));
    builders.removeIf(builder -> builder.getBuilderName().equals(Builder.ID));
    if (on) {
      ICommand builder = description.newCommand();
      builder.setBuilderName(Builder.ID);
      builders.add(builder);
    }
    description.setBuildSpec(builders.toArray(ICommand[]::new));
    project.deleteMarkers(Markers.CHECKED, false, IResource.DEPTH_INFINITE);
    project.setDescription(description, null);
  }
}

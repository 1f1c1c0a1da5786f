package clscope.eclipse;

import clscope.eclipse.launch.Trace;
import org.eclipse.core.filebuffers.FileBuffers;
import org.eclipse.jface.resource.ImageDescriptor;
import org.eclipse.swt.widgets.Display;
import org.eclipse.ui.IWorkbenchPage;
import org.eclipse.ui.IWorkbenchWindow;
import org.eclipse.ui.PlatformUI;
import org.eclipse.ui.plugin.AbstractUIPlugin;
import org.osgi.framework.BundleContext;

/** Owns what lives as long as the plug-in: the server, and the documents that it is told of. */
public final class Plugin extends AbstractUIPlugin {
  public static final String ID = "clscope.eclipse";
  public static final String SERVER_PATH = "serverPath";

  private static Plugin instance;
  private final Server server = new Server();
  private final Documents documents = new Documents();

  public static Plugin get() {
    return instance;
  }

  public static Server server() {
    return instance.server;
  }

  public static Documents documents() {
    return instance.documents;
  }

  public static ImageDescriptor icon() {
    return imageDescriptorFromPlugin(ID, "icons/opencl.png");
  }

  /** Runs the task later on the UI thread, unless the workbench has gone by then. */
  public static void onUi(Runnable task) {
    if (PlatformUI.isWorkbenchRunning()) {
      Display display = PlatformUI.getWorkbench().getDisplay();
      if (!display.isDisposed()) {
        display.asyncExec(task);
      }
    }
  }

  public static IWorkbenchPage page() {
    IWorkbenchWindow active = PlatformUI.getWorkbench().getActiveWorkbenchWindow();
    return (active != null ? active : PlatformUI.getWorkbench().getWorkbenchWindows()[0])
        .getActivePage();
  }

  @Override
  public void start(BundleContext context) throws Exception {
    super.start(context);
    instance = this;
    getPreferenceStore().setDefault(SERVER_PATH, "clscope");
    getPreferenceStore().addPropertyChangeListener(event -> server.restart());
    FileBuffers.getTextFileBufferManager().addFileBufferListener(documents);
    documents.adoptOpenBuffers();
  }

  @Override
  public void stop(BundleContext context) throws Exception {
    FileBuffers.getTextFileBufferManager().removeFileBufferListener(documents);
    server.close();
    Trace.deleteLogs();
    super.stop(context);
  }
}

package clscope.eclipse.launch;

import java.util.Arrays;
import org.eclipse.core.resources.IProject;
import org.eclipse.core.resources.IResource;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.debug.core.DebugPlugin;
import org.eclipse.debug.core.ILaunch;
import org.eclipse.debug.core.ILaunchConfiguration;
import org.eclipse.debug.core.model.LaunchConfigurationDelegate;

/** Launches both types. The work is a job of the plug-in's, so Eclipse has no process to track. */
public final class Delegate extends LaunchConfigurationDelegate {
  @Override
  public void launch(
      ILaunchConfiguration configuration, String mode, ILaunch launch, IProgressMonitor monitor)
      throws CoreException {
    if (isKernel(configuration)) {
      Kernels.start(mode, configuration);
    } else {
      Trace.start(configuration);
    }
    DebugPlugin.getDefault().getLaunchManager().removeLaunch(launch);
  }

  /** A kernel is launched from the editor's text, so nothing has to be saved or built first. */
  @Override
  public boolean preLaunchCheck(
      ILaunchConfiguration configuration, String mode, IProgressMonitor monitor)
      throws CoreException {
    return isKernel(configuration) || super.preLaunchCheck(configuration, mode, monitor);
  }

  @Override
  protected IProject[] getBuildOrder(ILaunchConfiguration configuration, String mode)
      throws CoreException {
    IResource[] mapped = configuration.getMappedResources();
    if (isKernel(configuration) || mapped == null) {
      return new IProject[0];
    }
    return computeReferencedBuildOrder(
        Arrays.stream(mapped).map(IResource::getProject).toArray(IProject[]::new));
  }

  private static boolean isKernel(ILaunchConfiguration configuration) throws CoreException {
    return configuration.getType().getIdentifier().equals(Kernels.TYPE);
  }
}

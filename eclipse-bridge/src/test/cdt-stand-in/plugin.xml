<?xml version="1.0" encoding="UTF-8"?>
<?eclipse version="3.4"?>
<!-- CDT is not on Maven Central. This declares the two names of its that need a declaration. -->
<plugin>
  <extension point="org.eclipse.ui.perspectives">
    <perspective id="org.eclipse.cdt.ui.CPerspective" name="C/C++"
        class="org.eclipse.ui.ide.application/org.eclipse.ui.internal.ide.application.ResourcePerspective"/>
  </extension>
  <extension point="org.eclipse.debug.core.launchConfigurationTypes">
    <launchConfigurationType id="org.eclipse.cdt.launch.applicationLaunchType"
        name="C/C++ Application"/>
  </extension>
</plugin>

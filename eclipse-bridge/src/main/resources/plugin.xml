<?xml version="1.0" encoding="UTF-8"?>
<?eclipse version="3.4"?>
<plugin>
  <!-- What counts as OpenCL -->

  <extension point="org.eclipse.core.contenttype.contentTypes">
    <content-type id="source" name="OpenCL Source" base-type="org.eclipse.core.runtime.text"
        file-extensions="cl,clh,clcpp" priority="high"/>
  </extension>
  <extension point="org.eclipse.core.expressions.propertyTesters">
    <propertyTester id="clscope.eclipse.tester" class="clscope.eclipse.editor.SourceTester"
        type="org.eclipse.ui.IEditorInput" namespace="clscope.eclipse"
        properties="isSource,isRunFile"/>
  </extension>
  <extension point="org.eclipse.core.expressions.definitions">
    <definition id="clscope.eclipse.isKernelFile">
      <or>
        <adapt type="org.eclipse.core.resources.IResource">
          <and>
            <instanceof value="org.eclipse.core.resources.IFile"/>
            <or>
              <test property="org.eclipse.core.resources.name" value="*.clrun.json"/>
              <test property="org.eclipse.core.resources.contentTypeId" args="useFilenameOnly"
                  value="clscope.eclipse.source"/>
            </or>
          </and>
        </adapt>
        <and>
          <instanceof value="org.eclipse.ui.ide.FileStoreEditorInput"/>
          <or>
            <test property="clscope.eclipse.isSource"/>
            <test property="clscope.eclipse.isRunFile"/>
          </or>
        </and>
      </or>
    </definition>
  </extension>

  <!-- The editor -->

  <extension point="org.eclipse.ui.editors">
    <editorContentTypeBinding contentTypeId="clscope.eclipse.source"
        editorId="org.eclipse.ui.genericeditor.GenericEditor"/>
  </extension>
  <extension point="org.eclipse.ui.genericeditor.icons">
    <icon contentType="clscope.eclipse.source" icon="icons/opencl.png"/>
  </extension>
  <extension point="org.eclipse.ui.genericeditor.presentationReconcilers">
    <presentationReconciler class="clscope.eclipse.editor.Highlighter"
        contentType="clscope.eclipse.source"/>
  </extension>
  <extension point="org.eclipse.ui.genericeditor.reconcilers">
    <reconciler class="clscope.eclipse.editor.EditorSetup" contentType="clscope.eclipse.source"/>
  </extension>
  <extension point="org.eclipse.ui.genericeditor.hoverProviders">
    <hoverProvider id="clscope.eclipse.hover" class="clscope.eclipse.editor.Hovers"
        contentType="clscope.eclipse.source"/>
  </extension>
  <extension point="org.eclipse.ui.genericeditor.contentAssistProcessors">
    <contentAssistProcessor class="clscope.eclipse.editor.Completions"
        contentType="clscope.eclipse.source"/>
  </extension>
  <extension point="org.eclipse.ui.genericeditor.quickAssistProcessors">
    <quickAssistProcessor class="clscope.eclipse.editor.QuickFixes"
        contentType="clscope.eclipse.source"/>
  </extension>
  <extension point="org.eclipse.ui.workbench.texteditor.hyperlinkDetectors">
    <hyperlinkDetector id="clscope.eclipse.definitions" name="OpenCL Definition"
        class="clscope.eclipse.editor.Definitions"
        targetId="org.eclipse.ui.genericeditor.GenericEditor"/>
  </extension>
  <extension point="org.eclipse.ui.workbench.texteditor.codeMiningProviders">
    <codeMiningProvider id="clscope.eclipse.lenses" label="OpenCL kernels"
        class="clscope.eclipse.editor.Lenses">
      <enabledWhen>
        <with variable="editorInput"><test property="clscope.eclipse.isSource"/></with>
      </enabledWhen>
    </codeMiningProvider>
  </extension>
  <extension point="org.eclipse.core.runtime.adapters">
    <factory adaptableType="org.eclipse.ui.texteditor.ITextEditor"
        class="clscope.eclipse.editor.Outline$Factory">
      <adapter type="org.eclipse.ui.views.contentoutline.IContentOutlinePage"/>
    </factory>
    <!-- Declaring these is all that Run As asks for. No adapter is ever made. -->
    <factory adaptableType="org.eclipse.core.resources.IResource" class="">
      <adapter type="org.eclipse.debug.ui.actions.ILaunchable"/>
    </factory>
    <factory adaptableType="org.eclipse.ui.IURIEditorInput" class="">
      <adapter type="org.eclipse.debug.ui.actions.ILaunchable"/>
    </factory>
  </extension>

  <!-- Problems and heat -->

  <extension point="org.eclipse.core.resources.markers" id="problem" name="OpenCL Problem">
    <super type="org.eclipse.core.resources.problemmarker"/>
    <super type="org.eclipse.core.resources.textmarker"/>
  </extension>
  <extension point="org.eclipse.core.resources.markers" id="live" name="OpenCL Problem">
    <super type="clscope.eclipse.problem"/>
  </extension>
  <extension point="org.eclipse.core.resources.markers" id="checked" name="OpenCL Problem">
    <super type="clscope.eclipse.problem"/>
    <persistent value="true"/>
  </extension>
  <extension point="org.eclipse.ui.ide.markerResolution">
    <markerResolutionGenerator markerType="clscope.eclipse.live"
        class="clscope.eclipse.editor.HostFixes"/>
  </extension>
  <extension point="org.eclipse.ui.startup">
    <startup class="clscope.eclipse.editor.HostFixes"/>
  </extension>
  <extension point="org.eclipse.ui.editors.annotationTypes">
    <type name="clscope.eclipse.heat"/>
  </extension>
  <extension point="org.eclipse.ui.editors.markerAnnotationSpecification">
    <specification annotationType="clscope.eclipse.heat" label="OpenCL Profile"
        icon="icons/opencl.png"
        verticalRulerPreferenceKey="clscopeHeatInRuler" verticalRulerPreferenceValue="true"
        overviewRulerPreferenceKey="clscopeHeatInOverview" overviewRulerPreferenceValue="false"
        textPreferenceKey="clscopeHeatInText" textPreferenceValue="false"
        colorPreferenceKey="clscopeHeatColor" colorPreferenceValue="240,120,50"/>
  </extension>
  <extension point="org.eclipse.core.resources.builders" id="builder" name="OpenCL Kernel Check">
    <builder><run class="clscope.eclipse.project.Builder"/></builder>
  </extension>

  <!-- Launches -->

  <extension point="org.eclipse.debug.core.launchConfigurationTypes">
    <launchConfigurationType id="clscope.eclipse.kernel" name="OpenCL Kernel" modes="run,profile"
        delegate="clscope.eclipse.launch.Delegate"/>
    <launchConfigurationType id="clscope.eclipse.application" name="OpenCL Application"
        modes="profile" delegate="clscope.eclipse.launch.Delegate"/>
  </extension>
  <extension point="org.eclipse.debug.ui.launchConfigurationTypeImages">
    <launchConfigurationTypeImage id="clscope.eclipse.kernel.image" icon="icons/opencl.png"
        configTypeID="clscope.eclipse.kernel"/>
    <launchConfigurationTypeImage id="clscope.eclipse.application.image" icon="icons/opencl.png"
        configTypeID="clscope.eclipse.application"/>
  </extension>
  <extension point="org.eclipse.debug.ui.launchConfigurationTabGroups">
    <launchConfigurationTabGroup id="clscope.eclipse.kernel.tabs" type="clscope.eclipse.kernel"
        class="clscope.eclipse.launch.KernelTabs" description="Run one kernel on a device"/>
    <launchConfigurationTabGroup id="clscope.eclipse.application.tabs"
        type="clscope.eclipse.application" class="clscope.eclipse.launch.ApplicationTabs"
        description="Trace the OpenCL calls and kernels of an unmodified application"/>
  </extension>
  <extension point="org.eclipse.debug.ui.launchShortcuts">
    <shortcut id="clscope.eclipse.kernel.shortcut" label="OpenCL Kernel" modes="run,profile"
        icon="icons/opencl.png" class="clscope.eclipse.launch.Commands">
      <configurationType id="clscope.eclipse.kernel"/>
      <contextualLaunch>
        <enablement>
          <with variable="selection">
            <count value="1"/>
            <iterate><reference definitionId="clscope.eclipse.isKernelFile"/></iterate>
          </with>
        </enablement>
      </contextualLaunch>
    </shortcut>
    <shortcut id="clscope.eclipse.application.shortcut" label="OpenCL Application" modes="profile"
        icon="icons/opencl.png" class="clscope.eclipse.launch.ApplicationShortcut">
      <configurationType id="clscope.eclipse.application"/>
      <contextualLaunch>
        <enablement>
          <with variable="selection">
            <count value="1"/>
            <iterate>
              <adapt type="org.eclipse.core.resources.IResource">
                <test property="org.eclipse.core.resources.projectNature"
                    value="org.eclipse.cdt.core.cnature"/>
              </adapt>
            </iterate>
          </with>
        </enablement>
      </contextualLaunch>
    </shortcut>
  </extension>

  <!-- Commands -->

  <extension point="org.eclipse.ui.commands">
    <category id="clscope.eclipse.commands" name="OpenCL"/>
    <command id="clscope.eclipse.build" name="Build Kernels"
        categoryId="clscope.eclipse.commands" defaultHandler="clscope.eclipse.launch.Commands"/>
    <command id="clscope.eclipse.analyze" name="Analyze Kernels"
        categoryId="clscope.eclipse.commands" defaultHandler="clscope.eclipse.launch.Commands"/>
    <command id="clscope.eclipse.sanitize" name="Sanitize Kernel"
        categoryId="clscope.eclipse.commands" defaultHandler="clscope.eclipse.launch.Commands"/>
    <command id="clscope.eclipse.tune" name="Tune Kernel"
        categoryId="clscope.eclipse.commands" defaultHandler="clscope.eclipse.launch.Commands"/>
    <command id="clscope.eclipse.editLaunch" name="Edit Launch"
        categoryId="clscope.eclipse.commands" defaultHandler="clscope.eclipse.launch.Commands"/>
    <command id="clscope.eclipse.compare" name="Compare with Previous"
        categoryId="clscope.eclipse.commands" defaultHandler="clscope.eclipse.launch.Commands"/>
    <command id="clscope.eclipse.clearHeat" name="Clear Heat"
        categoryId="clscope.eclipse.commands" defaultHandler="clscope.eclipse.launch.Commands"/>
    <command id="clscope.eclipse.snapshot" name="Trace Snapshot"
        categoryId="clscope.eclipse.commands" defaultHandler="clscope.eclipse.launch.Commands"/>
    <command id="clscope.eclipse.stop" name="Stop OpenCL Work"
        categoryId="clscope.eclipse.commands" defaultHandler="clscope.eclipse.launch.Commands"/>
    <command id="clscope.eclipse.format" name="Format"
        categoryId="clscope.eclipse.commands" defaultHandler="clscope.eclipse.editor.SourceCommands"/>
    <command id="clscope.eclipse.rename" name="Rename"
        categoryId="clscope.eclipse.commands" defaultHandler="clscope.eclipse.editor.SourceCommands"/>
  </extension>
  <extension point="org.eclipse.ui.contexts">
    <context id="clscope.eclipse.editing" name="Editing OpenCL"
        parentId="org.eclipse.ui.genericeditor.genericEditorContext"/>
  </extension>
  <extension point="org.eclipse.ui.bindings">
    <key commandId="clscope.eclipse.format" sequence="M1+M2+F" contextId="clscope.eclipse.editing"
        schemeId="org.eclipse.ui.defaultAcceleratorConfiguration"/>
    <key commandId="clscope.eclipse.rename" sequence="M2+M3+R" contextId="clscope.eclipse.editing"
        schemeId="org.eclipse.ui.defaultAcceleratorConfiguration"/>
  </extension>
  <extension point="org.eclipse.ui.menus">
    <menuContribution locationURI="popup:org.eclipse.ui.popup.any?after=additions">
      <menu id="clscope.eclipse.menu" label="OpenCL" icon="icons/opencl.png">
        <visibleWhen>
          <or>
            <with variable="activeMenuSelection">
              <count value="1"/>
              <iterate><reference definitionId="clscope.eclipse.isKernelFile"/></iterate>
            </with>
            <with variable="activeMenuEditorInput">
              <count value="1"/>
              <iterate><reference definitionId="clscope.eclipse.isKernelFile"/></iterate>
            </with>
          </or>
        </visibleWhen>
        <command commandId="clscope.eclipse.build" label="Build"/>
        <command commandId="clscope.eclipse.analyze" label="Analyze"/>
        <command commandId="clscope.eclipse.sanitize" label="Sanitize"/>
        <command commandId="clscope.eclipse.tune" label="Tune"/>
        <command commandId="clscope.eclipse.editLaunch" label="Edit Launch…"/>
        <separator name="results" visible="true"/>
        <command commandId="clscope.eclipse.compare"/>
        <command commandId="clscope.eclipse.clearHeat"/>
      </menu>
    </menuContribution>
    <menuContribution locationURI="popup:org.eclipse.ui.genericeditor.source.menu">
      <command commandId="clscope.eclipse.format">
        <visibleWhen>
          <with variable="activeEditorInput"><test property="clscope.eclipse.isSource"/></with>
        </visibleWhen>
      </command>
      <command commandId="clscope.eclipse.rename" label="Rename…">
        <visibleWhen>
          <with variable="activeEditorInput"><test property="clscope.eclipse.isSource"/></with>
        </visibleWhen>
      </command>
    </menuContribution>
    <menuContribution locationURI="toolbar:clscope.eclipse.report">
      <command commandId="clscope.eclipse.compare"/>
    </menuContribution>
  </extension>

  <!-- Views and pages -->

  <extension point="org.eclipse.ui.views">
    <category id="clscope.eclipse.views" name="OpenCL"/>
    <view id="clscope.eclipse.report" name="OpenCL Report" icon="icons/opencl.png"
        category="clscope.eclipse.views" class="clscope.eclipse.views.ReportView"/>
    <view id="clscope.eclipse.devices" name="OpenCL Devices" icon="icons/opencl.png"
        category="clscope.eclipse.views" class="clscope.eclipse.views.DevicesView"/>
  </extension>
  <extension point="org.eclipse.ui.perspectiveExtensions">
    <perspectiveExtension targetID="*">
      <view id="clscope.eclipse.report" relative="org.eclipse.ui.editorss" relationship="right"
          ratio="0.5" visible="false"/>
    </perspectiveExtension>
    <perspectiveExtension targetID="org.eclipse.cdt.ui.CPerspective">
      <view id="clscope.eclipse.devices" relative="org.eclipse.ui.views.TaskList"
          relationship="stack"/>
      <viewShortcut id="clscope.eclipse.report"/>
      <viewShortcut id="clscope.eclipse.devices"/>
      <actionSet id="org.eclipse.debug.ui.profileActionSet"/>
    </perspectiveExtension>
  </extension>
  <extension point="org.eclipse.ui.console.consolePageParticipants">
    <consolePageParticipant id="clscope.eclipse.buttons" class="clscope.eclipse.Console$Buttons">
      <enablement>
        <test property="org.eclipse.ui.console.consoleTypeTest" value="clscope.eclipse"/>
      </enablement>
    </consolePageParticipant>
  </extension>
  <extension point="org.eclipse.ui.preferencePages">
    <page id="clscope.eclipse.preferences" name="OpenCL (clscope)"
        class="clscope.eclipse.views.Preferences"/>
  </extension>
  <extension point="org.eclipse.ui.propertyPages">
    <page id="clscope.eclipse.properties" name="OpenCL" class="clscope.eclipse.project.ProjectPage">
      <enabledWhen>
        <adapt type="org.eclipse.core.resources.IProject">
          <test property="org.eclipse.core.resources.open"/>
        </adapt>
      </enabledWhen>
    </page>
  </extension>
</plugin>

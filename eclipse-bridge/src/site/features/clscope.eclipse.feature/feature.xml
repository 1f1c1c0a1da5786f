<?xml version="1.0" encoding="UTF-8"?>
<feature id="clscope.eclipse.feature" label="clscope: OpenCL tools" version="${bundle.version}"
    provider-name="The clscope authors">
  <description>Edit, build, analyse, run and profile OpenCL kernels.</description>
  <license>
    clscope is under the MIT License. The plug-in carries Eclipse LSP4J, under the Eclipse Public
    License 2.0 or the Eclipse Distribution License 1.0, and Gson, under the Apache License 2.0.
  </license>
  <plugin id="clscope.eclipse" version="${bundle.version}" unpack="false"/>
</feature>

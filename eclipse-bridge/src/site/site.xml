<?xml version="1.0" encoding="UTF-8"?>
<site>
  <category-def name="clscope" label="clscope"/>
  <feature id="clscope.eclipse.feature" version="${bundle.version}">
    <category name="clscope"/>
  </feature>
</site>

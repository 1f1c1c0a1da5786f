// Writes the protocol's TypeScript types, from its JSON Schemas, to build/types/protocol.d.ts.

import { mkdirSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { compile } from "json-schema-to-typescript";

const folder = "protocol/schema";
const definitions = {};
const methods = {};
for (const file of readdirSync(folder)) {
  const schema = JSON.parse(readFileSync(`${folder}/${file}`, "utf8"));
  // A message that travels both ways takes the form that the server writes, with its required fields.
  for (const [name, definition] of Object.entries(schema.definitions))
    if (!definitions[name]?.required)
      definitions[name] = { ...definition, patternProperties: undefined };
  if (schema.properties?.params) methods[schema.title] = closed(schema.properties);
}

function closed(properties) {
  const required = Object.keys(properties);
  return { type: "object", properties, required, additionalProperties: false };
}

// The round trip drops the undefined values, which the generator would take for keywords.
const root = JSON.parse(JSON.stringify({ ...closed(methods), definitions }));
mkdirSync("build/types", { recursive: true });
writeFileSync("build/types/protocol.d.ts", await compile(root, "Methods", { format: false }));

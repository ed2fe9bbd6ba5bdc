// What a JSON Schema says of one place in a value, as far as a form needs it.
// The server alone judges a value, so a shape may allow too much.

import { parse, stringify, typeOf } from "./json.js";

export class Shape {
  // The schemas all describe the place, and their references lead into the document.
  constructor(document, schemas) {
    this.document = document;
    this.parts = [];
    this.required = new Set();
    for (const schema of schemas) {
      this.#gather(schema, true);
    }
    this.types = new Set(this.parts.flatMap((part) => part.type ?? []));
    this.format = this.#first("format");
    this.title = this.#first("title");
    this.description = this.#first("description");
  }

  // gather adds a schema and those in its place. Only a schema that is sure to apply can require a field.
  #gather(schema, applies) {
    if (typeof schema !== "object" || this.parts.includes(schema)) return;
    this.parts.push(schema);
    for (const name of applies ? (schema.required ?? []) : []) {
      this.required.add(name);
    }
    for (const part of [this.#follow(schema.$ref), ...(schema.allOf ?? [])]) {
      this.#gather(part, applies);
    }
    for (const branch of [...(schema.anyOf ?? []), ...(schema.oneOf ?? []), schema.then, schema.else]) {
      this.#gather(branch, false);
    }
  }

  #follow(reference) {
    if (!reference?.startsWith("#")) return undefined;
    const steps = decodeURIComponent(reference).split("/").slice(1);
    return steps.reduce((schema, step) => schema?.[step.replaceAll("~1", "/").replaceAll("~0", "~")], this.document);
  }

  #first(keyword) {
    return this.parts.find((part) => typeof part[keyword] === "string")?.[keyword];
  }

  allows(type) {
    return this.types.size === 0 || this.types.has(type) || (type === "number" && this.types.has("integer"));
  }

  // kind says how a value is edited: as an "object", an "array" or a "scalar".
  // A value keeps its own kind, even a wrong one, so that none of it is hidden.
  kind(value) {
    const type = typeOf(value);
    if (type === "object" || type === "array") return type;
    if (type !== "null") return "scalar";
    if (this.types.has("object") || this.parts.some((part) => part.properties)) return "object";
    return this.types.has("array") || this.parts.some((part) => part.items) ? "array" : "scalar";
  }

  // choices lists the values to pick from, and is empty where any may be typed.
  choices(value) {
    const listed = this.parts.flatMap(listedBy);
    const isBranch = (part) => this.parts.some((other) => [...(other.anyOf ?? []), ...(other.oneOf ?? [])].includes(part));
    const isOpen = (part) => part.type && !["null", "boolean"].includes(part.type) && listedBy(part).length === 0;
    if (this.parts.some((part) => isBranch(part) && isOpen(part))) return [];
    const isBoolean = this.types.has("boolean") ? [...this.types].every((type) => type === "boolean" || type === "null") : this.types.size === 0 && typeof value === "boolean";
    const all = listed.length === 0 && isBoolean ? [true, false] : listed;
    const distinct = new Set(all.filter((choice) => choice !== null).map((choice) => JSON.stringify(choice)));
    return [...distinct].map(parse);
  }

  // names lists an object's fields: those of the schema in its order, and then the value's others.
  // A branch of a union adds none while the value's tag names another branch.
  names(value) {
    const declared = this.parts.filter((part) => !this.#isRuledOut(part, value)).flatMap((part) => Object.keys(part.properties ?? {}));
    return [...new Set([...declared, ...this.required, ...[...value.keys()].filter((name) => value.get(name) !== undefined)])];
  }

  #isRuledOut(part, value) {
    return Object.entries(part.properties ?? {}).some(([name, schema]) => {
      const tags = listedBy(schema);
      return tags.length === 1 && value.get(name) !== undefined && JSON.stringify(tags[0]) !== stringify(value.get(name));
    });
  }

  // inside returns the shape of a field or an item.
  inside(step) {
    const ofItem = (part) => part.prefixItems?.[step] ?? part.items;
    const ofField = (part) => (Object.hasOwn(part.properties ?? {}, step) ? part.properties[step] : part.additionalProperties);
    return new Shape(this.document, this.parts.map(typeof step === "number" ? ofItem : ofField));
  }
}

function listedBy(schema) {
  return schema.const === undefined ? (schema.enum ?? []) : [schema.const];
}
